"""Whole columns to and from PostgreSQL as text, which polars writes and reads with no Python object for each value."""

from io import BytesIO
from typing import Any

import polars as pl
from django.core.exceptions import EmptyResultSet
from django.db import connection, models


def copied_frame(rows: models.QuerySet[Any], schema: dict[str, Any]) -> pl.DataFrame:
    """The values of a query, which must be numbers, text, bytes, booleans or moments."""
    from django.db.backends.postgresql.psycopg_any import is_psycopg3  # type: ignore[import-untyped]

    try:
        select = connection.ops.compose_sql(*rows.query.sql_with_params())  # type: ignore[attr-defined]
    except EmptyResultSet:
        return pl.DataFrame(schema=schema)
    statement, text = f"COPY ({select}) TO STDOUT (FORMAT csv, HEADER)", BytesIO()
    with connection.cursor() as cursor, connection.wrap_database_errors:
        # A host project may bring either driver.
        if is_psycopg3:
            with cursor.copy(statement) as lines:
                text.writelines(lines)
        else:
            cursor.copy_expert(statement, text)
    parsed = {name: value for name, kind in schema.items() if (value := _parsed(pl.col(name), kind)) is not None}
    as_sent = schema | dict.fromkeys(parsed, pl.String)
    return pl.read_csv(text.getvalue(), schema=as_sent, has_header=False, skip_rows=1).with_columns(**parsed)


def _parsed(text: pl.Expr, kind: Any) -> pl.Expr | None:
    """None for the kinds that polars reads as PostgreSQL writes them."""
    if kind == pl.Boolean:
        return text == "t"
    if kind == pl.Binary:
        return text.str.strip_prefix("\\x").str.decode("hex")
    return text.str.to_datetime("%F %T%.f%#z").cast(kind) if kind == pl.Datetime else None


def as_subquery(values: pl.Series) -> tuple[str, tuple[str, ...]]:
    """The SQL that selects these integers or texts, and its one array."""
    kind = "bigint" if values.dtype.is_integer() else "text"
    return f"SELECT unnest(%s::{kind}[])", values.to_frame("value").select(_array(pl.col("value"), values.dtype)).row(0)


def as_arrays(model: type[models.Model], table: pl.DataFrame) -> tuple[str, tuple[str, ...]]:
    """The SQL that turns one array for each column into the table's rows, and those arrays."""
    fields = {field.attname: field for field in model._meta.fields}
    sources, texts = [], {}
    for name, kind in table.schema.items():
        array = f"{_element_type(fields[name], kind)}[]"
        if isinstance(fields[name], models.JSONField):
            # Escaping its many quotes is slow on both sides. JSON is never empty, and never holds this character.
            sources.append(f"string_to_array(%s, chr(1), '')::{array}")
            texts[name] = pl.col(name).cast(pl.String).fill_null("").str.join("\x01")
        else:
            sources.append(f"%s::{array}")
            texts[name] = _array(pl.col(name), kind)
    return f"unnest({', '.join(sources)})", table.select(**texts).row(0)


def _array(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    return pl.format("{{{}}}", _element(column, kind).fill_null("NULL").str.join(","))


def _element_type(field: "models.Field[Any, Any]", kind: pl.DataType) -> str | None:
    if kind.is_float():
        return "float8"
    # A cast to a limited length would cut a longer text short, where the column refuses it.
    return "text" if isinstance(field, models.CharField) else field.db_type(connection)


def _element(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind.is_numeric() or kind == pl.Boolean:
        return column.cast(pl.String)
    text = "\\x" + column.bin.encode("hex") if kind == pl.Binary else column.cast(pl.String)
    return '"' + text.str.replace_many(["\\", '"'], ["\\\\", '\\"']) + '"'
