"""Moves whole tables between polars and the database, without building a model instance per row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl
from django.db import connection, models
from django.db.models.expressions import RawSQL

from peer_review.db.planner_hints import note_growth
from peer_review.db.postgresql import as_arrays, as_subquery, copied_frame

# Below SQLite's limit of 32,766 values in one statement.
MAX_VALUES = 20_000
# From here on, values go to and from PostgreSQL faster as whole columns.
MANY = 1_000
# More rows in one statement save no time, and long texts would take much memory.
ROWS_IN_ARRAYS = 5_000

Columns = dict[str, tuple[str, Any]]


def _values(rows: models.QuerySet[Any], columns: Columns) -> models.QuerySet[Any]:
    return rows.order_by().values_list(*(lookup for lookup, _ in columns.values()))


def _schema(columns: Columns) -> dict[str, Any]:
    return {name: kind for name, (_, kind) in columns.items()}


def _frame(values: Iterable[Any], columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(list(values), _schema(columns), orient="row")


def read_frame(rows: models.QuerySet[Any], **columns: tuple[str, Any]) -> pl.DataFrame:
    """Read in one query. Each keyword names a column, and gives its lookup and polars type."""
    return _frame(_values(rows, columns), columns)


def stream_frame(rows: models.QuerySet[Any], **columns: tuple[str, Any]) -> pl.DataFrame:
    """`read_frame` for a whole class's numbers, text, bytes, booleans and moments, in less time and memory."""
    if connection.vendor == "postgresql":
        return copied_frame(_values(rows, columns), _schema(columns))
    stream = _values(rows, columns).iterator(MAX_VALUES)
    parts = [_frame(islice(stream, MAX_VALUES), columns)]
    while parts[-1].height == MAX_VALUES:
        parts.append(_frame(islice(stream, MAX_VALUES), columns))
    return pl.concat(parts, rechunk=True)


def in_parts(rows: models.QuerySet[Any], field: str, values: Iterable[Any]) -> Iterator[models.QuerySet[Any]]:
    """The rows whose `field` is among `values`, which are integers or text, in as few queries as can hold them."""
    wanted = values if isinstance(values, pl.Series) else pl.Series(list(values))
    if connection.vendor == "postgresql" and len(wanted) > MANY:
        yield rows.filter(**{f"{field}__in": RawSQL(*as_subquery(wanted))})
        return
    for part in wanted.to_frame().iter_slices(MAX_VALUES):
        # Given a list, Django inspects each value several times, which takes longer than the query.
        yield rows.filter(**{f"{field}__in": RawSQL(", ".join(["%s"] * part.height), part.to_series().to_list())})


def read_matching(
    rows: models.QuerySet[Any], field: str, values: Iterable[Any], /, **columns: tuple[str, Any]
) -> pl.DataFrame:
    """`read_frame` for the rows whose `field` is among `values`, however many."""
    wanted = values if isinstance(values, pl.Series) else list(values)
    read = stream_frame if len(wanted) > MANY else read_frame
    frames = [read(part, **columns) for part in in_parts(rows, field, wanted)]
    return pl.concat([_frame([], columns), *frames], rechunk=True)


def delete_matching(rows: models.QuerySet[Any], keys: pl.Series) -> None:
    """Delete the rows that have one of these keys, however many. Nothing may point at them: none is followed."""
    meta, quote = rows.model._meta, connection.ops.quote_name
    with connection.cursor() as cursor:
        for part in in_parts(rows, "pk", keys):
            chosen, values = part.order_by().values("pk").query.sql_with_params()
            cursor.execute(f"DELETE FROM {quote(meta.db_table)} WHERE {quote(meta.pk.column)} IN ({chosen})", values)


def write_frame(
    model: type[models.Model], table: pl.DataFrame, *, update_on: Sequence[str] = (), **constants: Any
) -> None:
    """Insert the table, whose columns are named as the model's (`review_id`). JSON columns hold JSON text.

    `constants` go into every row, and the model's defaults fill the rest. With `update_on`, the columns of a
    unique constraint, a row that exists already takes the given values instead.
    """
    fields = {field.attname: field for field in model._meta.fields if not field.primary_key}
    fixed = {
        name: field.get_db_prep_save(constants[name] if name in constants else field.get_default(), connection)
        for name, field in fields.items()
        if name not in table.columns and (name in constants or not field.null)
    }
    quote = connection.ops.quote_name
    names = [*table.columns, *fixed]
    head = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, names))})"
    tail = ""
    if update_on:
        changed = [quote(name) for name in (*table.columns, *constants) if name not in update_on]
        action = "UPDATE SET " + ", ".join(f"{name} = EXCLUDED.{name}" for name in changed) if changed else "NOTHING"
        tail = f" ON CONFLICT ({', '.join(map(quote, update_on))}) DO {action}"
    # PostgreSQL is given a whole column as one value.
    per_statement = ROWS_IN_ARRAYS if connection.vendor == "postgresql" else MAX_VALUES // len(names)
    with connection.cursor() as cursor:
        for part in table.iter_slices(per_statement):
            rows, values = _rows_to_insert(model, part, tuple(fixed.values()))
            cursor.execute(f"{head} {rows}{tail}", values)
    note_growth(model, table.height)


def _rows_to_insert(model: type[models.Model], table: pl.DataFrame, fixed: tuple[Any, ...]) -> tuple[str, list[Any]]:
    if connection.vendor == "postgresql":
        source, arrays = as_arrays(model, table)
        return f"SELECT *{', %s' * len(fixed)} FROM {source}", [*fixed, *arrays]
    # As Django stores them, so that they compare as text.
    table = table.with_columns(pl.selectors.datetime().dt.strftime("%F %T%.6f").str.strip_suffix(".000000"))
    placeholders = f"({', '.join(['%s'] * (table.width + len(fixed)))})"
    values = list(chain.from_iterable(row + fixed for row in table.iter_rows()))
    return f"VALUES {', '.join([placeholders] * table.height)}", values
