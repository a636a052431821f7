"""Asking whether there is any such row, among the rows of many large classes."""

from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull


def any_with(rows: QuerySet[Any], column: str, *values: Any) -> Q:
    """Like `Exists`, for rows with one of these `values`. An index must reach `column` after those that `rows` fix.

    Where many rows might match, PostgreSQL answers EXISTS by reading the table from its start, through every earlier
    assignment. Asking for the first in the order of `column` keeps it to the index. An equality would void that order.
    """
    among = {f"{column}__in": values} if len(values) > 1 else {f"{column}__gte": values[0], f"{column}__lte": values[0]}
    return Q(IsNull(Subquery(rows.filter(**among).order_by(column).values(column)[:1]), False))


def has_any(rows: QuerySet[Any]) -> Q:
    """For a query of assignments: one of these rows is its own."""
    return any_with(rows, "assignment_id", OuterRef("pk"))
