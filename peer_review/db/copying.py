"""Making one table's rows from another's, inside the database."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, models

from peer_review.db.planner_hints import note_growth


def copy_rows(rows: models.QuerySet[Any], model: type[models.Model], **columns: Any) -> int:
    """Insert one row for each of `rows`. Each keyword names a column, and gives its expression. Returns how many."""
    selected = {f"copied_{name}": expression for name, expression in columns.items()}
    try:
        select, values = rows.order_by("pk").annotate(**selected).values_list(*selected).query.sql_with_params()
    except EmptyResultSet:
        return 0
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) {select}", values)
        count: int = cursor.rowcount
    note_growth(model, count)
    return count
