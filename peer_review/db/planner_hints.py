"""Telling the database's query planner how large a class can be.

Without statistics it takes "the rows of one assignment" for a handful, and may walk all of them for each student.
"""

from collections.abc import Iterator
from typing import Any

from django.apps import AppConfig
from django.db import connection, connections, models, router
from django.db.backends.utils import CursorWrapper
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from peer_review.models.courses import Rater

# Fewer new rows cannot make a bad plan slow. More always deserve a new look.
MIN_TO_ANALYSE, ALWAYS_ANALYSED = 2_000, 20_000
# Few students have a row in these.
RARE = {"Appeal", "Report", "UnreadableReport", "Extension", "KeptApart", "Override"}
LARGE_TABLE, SMALL_TABLE, ROWS_PER_STUDENT = 1_000_000, 1_000, 3


def note_growth(model: type[models.Model], written: int) -> None:
    """After a bulk write. PostgreSQL would catch up by itself, but only a minute after the commit."""
    if written < MIN_TO_ANALYSE or connection.vendor != "postgresql":
        return
    quote = connection.ops.quote_name
    table = quote(model._meta.db_table)
    # Sorting a sample of JSON takes longer than all the rest, and tells nothing about the keys in it.
    columns = [quote(str(field.column)) for field in model._meta.fields if not isinstance(field, models.JSONField)]
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE oid = %s::regclass", [table])
        if written >= min(cursor.fetchone()[0] / 5, ALWAYS_ANALYSED):
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {table} ({', '.join(columns)})")


@receiver(post_migrate)
def describe_a_large_class(app_config: AppConfig, using: str, **_: Any) -> None:
    """SQLite gathers no statistics by itself. It gets fixed ones, since a large class's plans suit a small one too.

    See "Fixed results of ANALYZE" in SQLite's manual.
    """
    database = connections[using]
    if app_config.label != "peer_review" or database.vendor != "sqlite" or not router.allow_migrate_model(using, Rater):
        return
    with database.cursor() as cursor:
        # This makes the table of statistics, and later has it read again.
        cursor.execute("ANALYZE sqlite_master")
        rows = [row for model in app_config.get_models() for row in _index_statistics(cursor, model)]
        cursor.executemany("DELETE FROM sqlite_stat1 WHERE tbl = %s", list({row[:1] for row in rows}))
        cursor.executemany("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", rows)
        cursor.execute("ANALYZE sqlite_master")


def _grows_with_class(model: type[models.Model]) -> bool:
    parents = (field.related_model for field in model._meta.fields)
    return model.__name__ in ("Rater", "Submission") or any(
        isinstance(parent, type) and parent is not model and _grows_with_class(parent) for parent in parents
    )


def _is_shared(field: "models.Field[Any, Any]") -> bool:
    """Whether much of a class has the same value in this column."""
    parent = field.related_model
    if isinstance(parent, type):
        return parent._meta.app_label == "peer_review" and not _grows_with_class(parent)
    return bool(field.choices) or isinstance(field, models.BooleanField) or field.name in ("source", "reason")


def _index_statistics(cursor: CursorWrapper, model: type[models.Model]) -> Iterator[tuple[str, str, str]]:
    """For each index: its rows, and how many of them share their first column, their first two, and so on."""
    table, shared = model._meta.db_table, {field.column for field in model._meta.fields if _is_shared(field)}
    size = LARGE_TABLE if _grows_with_class(model) and model.__name__ not in RARE else SMALL_TABLE
    cursor.execute('SELECT name, "unique", partial FROM pragma_index_list(%s)', [table])
    for index, unique, partial in cursor.fetchall():
        cursor.execute("SELECT name FROM pragma_index_info(%s) ORDER BY seqno", [index])
        rows = [size // 10 if partial and not unique else size]
        for (column,) in cursor.fetchall():
            rows.append(max(rows[-1] // 4, 1) if column in shared else min(rows[-1], ROWS_PER_STUDENT))
        if unique:
            rows[-1] = 1
        yield table, index, " ".join(map(str, rows))
