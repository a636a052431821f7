"""Throttles and cached figures that hold across processes, whatever Django's cache is.

On PostgreSQL they are rows of `SharedValue`. SQLite has one writer, and a page that only reads must not wait for a long
release. So there the same table lies in a small file of its own, beside the database.
"""

import os
import pickle
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

from django.db import connection

from peer_review.models.shared import SharedValue

Value = TypeVar("Value")

TABLE = SharedValue._meta.db_table
_one_thread = threading.Lock()


@cache
def _file_beside(database: str, process: int) -> sqlite3.Connection:
    """One for each `process`, since a connection must not cross a fork."""
    file = sqlite3.connect(f"{database}-shared", timeout=30, isolation_level=None, check_same_thread=False)
    file.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; "
        f"CREATE TABLE IF NOT EXISTS {TABLE} (key TEXT PRIMARY KEY, hits, pickled, expires)"
    )
    return file


def _execute(sql: str, *values: object) -> Any:
    """A SELECT's one value or None, or else the number of rows that were written."""

    def outcome(cursor: Any) -> Any:
        return next((value for (value,) in cursor.fetchall()), None) if cursor.description else cursor.rowcount

    if connection.vendor == "sqlite" and not connection.is_in_memory_db():  # type: ignore[attr-defined]
        with _one_thread:
            file = _file_beside(str(connection.settings_dict["NAME"]), os.getpid())
            return outcome(file.execute(sql.replace("%s", "?"), values))
    with connection.cursor() as cursor:
        cursor.execute(sql, cast("Any", values))
        return outcome(cursor)


def take_turn(key: str, limit: int, period: float) -> bool:
    """Count one use of something that is allowed `limit` times in `period` seconds, or say that none is left."""
    now = time.time()
    # One statement checks and counts, so that two processes never both take the last turn.
    return limit > 0 and bool(
        _execute(
            f"INSERT INTO {TABLE} AS kept (key, hits, expires) VALUES (%s, 1, %s) ON CONFLICT (key) DO UPDATE SET "
            "hits = CASE WHEN kept.expires > %s THEN kept.hits + 1 ELSE 1 END, "
            "expires = CASE WHEN kept.expires > %s THEN kept.expires ELSE excluded.expires END "
            "WHERE kept.expires <= %s OR kept.hits < %s",
            *(key, now + period, now, now, now, limit),
        )
    )


def seconds_left(key: str) -> float:
    return max(float(_execute(f"SELECT expires FROM {TABLE} WHERE key = %s", key) or 0) - time.time(), 0)


def get_or_set(key: str, work_out: Callable[[], Value], seconds: float) -> Value:
    if pickled := _execute(f"SELECT pickled FROM {TABLE} WHERE key = %s AND expires > %s", key, time.time()):
        return cast("Value", pickle.loads(pickled))
    value = work_out()
    # Under a host's ATOMIC_REQUESTS, two pages that each waited for the other's row would deadlock.
    unclaimed = "pg_try_advisory_xact_lock(hashtext(key))" if connection.vendor == "postgresql" else "TRUE"
    with suppress(sqlite3.OperationalError):  # Pages can still be read on a full disk.
        _execute(
            f"INSERT INTO {TABLE} (key, pickled, expires) SELECT key, %s, %s FROM (SELECT %s AS key) AS given "
            f"WHERE {unclaimed} ON CONFLICT (key) DO UPDATE SET pickled = excluded.pickled, expires = excluded.expires",
            *(pickle.dumps(value), time.time() + seconds, key),
        )
    return value


def forget_expired() -> None:
    _execute(f"DELETE FROM {TABLE} WHERE expires < %s", time.time())


def forget_all() -> None:
    _execute(f"DELETE FROM {TABLE}")


def forget_figures() -> None:
    _execute(f"DELETE FROM {TABLE} WHERE hits IS NULL")
