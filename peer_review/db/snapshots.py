"""Reading in several queries what the database held at one moment, without holding up any writer."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def snapshot() -> Iterator[None]:
    """For code that only reads, and opens no transaction. Within a caller's transaction it adds nothing."""
    if not connection.get_autocommit():
        yield
        return
    # Not `atomic`, which on SQLite would take the one writer's lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else "BEGIN")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
