"""Figures about a whole class, worked out once for each state of it and not once for each page view.

A figure is kept in Django's cache under the `edition` of its course and assignment, which each lock renews. So none is
ever out of date, provided that it rests only on rows whose writers hold one of those locks.
"""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.core.cache import cache
from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet

from peer_review.models import Assignment, Course

KEPT_SECONDS = 24 * 60 * 60

Figure = TypeVar("Figure")


def _remember(subject: Course | Assignment, name: object, work_out: Callable[[], Figure]) -> Figure:
    # Read first: a change that commits meanwhile leaves the figure under an edition that nobody asks for again.
    editions = ("edition", "course__edition") if isinstance(subject, Assignment) else ("edition",)
    edition = type(subject).objects.filter(pk=subject.pk).values_list("pk", *editions).first()
    key = "peer_review.figure." + hashlib.sha256(repr((edition, name)).encode()).hexdigest()
    return cast("Figure", cache.get_or_set(key, work_out, KEPT_SECONDS))


def remembered(function: Callable[[Assignment], Figure]) -> Callable[[Assignment], Figure]:
    """For pages, and never in the middle of a change. The figure holds only numbers and our own keys."""

    @wraps(function)
    def recall(assignment: Assignment) -> Figure:
        return _remember(assignment, (function.__module__, function.__name__), lambda: function(assignment))

    return recall


def remembered_count(subject: Course | Assignment, rows: QuerySet[Any]) -> int:
    try:
        query = rows.order_by().values("pk").query.sql_with_params()
    except EmptyResultSet:
        return 0
    return _remember(subject, query, rows.count)
