"""Figures about a whole class, worked out once for each state of it and not once for each page view.

A remembered figure is kept for all processes under the `edition` of its course and assignment, which each lock renews.
So it is never out of date, provided that it rests only on rows whose writers hold one of those locks. A recent figure
is for what students change all the time: in a very large course it can be a minute old.
"""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet

from peer_review.db import shared
from peer_review.models import Assignment, Course

KEPT_SECONDS = 24 * 60 * 60
RECENT_SECONDS = 60
MAX_COUNTED_LIVE = 2000  # people in a course

Figure = TypeVar("Figure")


def _key(*parts: object) -> str:
    return "figure." + hashlib.sha256(repr(parts).encode()).hexdigest()


def _query(rows: QuerySet[Any]) -> object:
    try:
        sql, values = rows.order_by().values("pk").query.sql_with_params()
    except EmptyResultSet:
        return None
    # The repr of a JSON value's adapter is its address in memory.
    return sql, [(type(value), str(value)) for value in values]


def _remember(subject: Course | Assignment, name: object, work_out: Callable[[], Figure]) -> Figure:
    # Read first: a change that commits meanwhile leaves the figure under an edition that nobody asks for again.
    editions = ("edition", "course__edition") if isinstance(subject, Assignment) else ("edition",)
    edition = type(subject).objects.filter(pk=subject.pk).values_list("pk", *editions).first()
    return shared.get_or_set(_key(edition, name), work_out, KEPT_SECONDS)


def remembered(function: Callable[[Assignment], Figure]) -> Callable[[Assignment], Figure]:
    """For pages, and never in the middle of a change. The figure holds only numbers and our own keys."""

    @wraps(function)
    def recall(assignment: Assignment) -> Figure:
        return _remember(assignment, (function.__module__, function.__name__), lambda: function(assignment))

    return recall


def remembered_count(subject: Course | Assignment, rows: QuerySet[Any]) -> int:
    return _remember(subject, _query(rows), rows.count)


def is_very_large(course: Course) -> bool:
    return course.raters.all()[MAX_COUNTED_LIVE:].exists()


def recent(course: Course, name: object, work_out: Callable[[], Figure]) -> Figure:
    if not is_very_large(course):
        return work_out()
    return shared.get_or_set(_key(course.pk, name), work_out, RECENT_SECONDS)


def recent_count(course: Course, rows: QuerySet[Any]) -> int:
    return recent(course, _query(rows), rows.count)
