"""Figures about a whole class, which take too long to count while a page of a very large course waits.

Each is kept under the `edition` of its course and assignment, which each lock renews. So it is known to be current or
not, provided that it rests only on rows whose writers hold one of those locks. A page keeps what it had to count.
In a very large course a worker counts ahead of it, and that figure outlives its edition, to be shown with its time.
"""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar, get_type_hints

import msgspec
from django.apps import AppConfig
from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.signals import post_migrate
from django.dispatch import receiver
from django.utils import timezone

from peer_review.db import shared
from peer_review.models import Assignment, Course, Rater
from peer_review.models.counts import StoredCount

KEPT_SECONDS = 24 * 60 * 60
MAX_COUNTED_LIVE = 2000  # people in a course

# With more rows than this, a list meets enough of them for a page without walking far.
MAX_KEYS_STORED = 2000
# How old a figure may get that changes as deadlines pass.
BY_CLOCK_FOR = timedelta(minutes=2)
CURRENT = Q(edition=F("assignment__edition"), course_edition=F("assignment__course__edition"))

Figure = TypeVar("Figure")


def is_very_large(course: Course) -> bool:
    return course.raters.all()[MAX_COUNTED_LIVE:].exists()


def very_large_courses() -> QuerySet[Course]:
    return Course.objects.filter(Exists(Rater.objects.filter(course=OuterRef("pk"))[MAX_COUNTED_LIVE:]))


def fresh() -> QuerySet[StoredCount]:
    """Those that need not be counted again."""
    return StoredCount.objects.filter(CURRENT).exclude(expires_at__lte=timezone.now())


@dataclass(frozen=True)
class Counted(Generic[Figure]):
    """`at` is None where the value is current. Otherwise the page must say when it was counted."""

    value: Figure
    at: datetime | None = None


class Remembered(Generic[Figure]):
    """For pages, and never in the middle of a change. A worker counts those in `domain/courses/counting.py`."""

    def __init__(self, count: Callable[[Assignment], Figure], *, named_after: Any = None, by_clock: bool = False):
        source = named_after or count
        self.count_now, self.by_clock, self.name = count, by_clock, f"{source.__module__}.{source.__name__}"
        self._shape: type[Figure] = get_type_hints(count)["return"]

    def __call__(self, assignment: Assignment) -> Figure:
        """Always exact: it counts now if the stored figure is behind."""
        stored = self.stored(assignment)
        return stored.value if stored and not stored.at else self._count_once(assignment)

    def latest(self, assignment: Assignment) -> Counted[Figure]:
        """Waits only where nothing is stored."""
        return self.stored(assignment) or Counted(self._count_once(assignment))

    def _count_once(self, assignment: Assignment) -> Figure:
        if self.by_clock:
            return self.count_now(assignment)
        return _remember(assignment, self.name, lambda: self.count_now(assignment))

    def stored(self, assignment: Assignment) -> Counted[Figure] | None:
        rows = StoredCount.objects.filter(assignment=assignment.pk, name=self.name)
        rows = rows.annotate(current=CURRENT & Q(expires_at=None))
        for value, made_at, current in rows.values_list("value", "made_at", "current"):
            return Counted(msgspec.convert(value, self._shape), None if current else made_at)
        return None

    def store(self, assignment_id: int) -> None:
        # The editions are read first, so a change that commits during the count leaves it behind.
        assignments, began = Assignment.objects.filter(pk=assignment_id), timezone.now()
        assignment = assignments.select_related("course").first()
        if assignment is None:
            return
        row = {
            "edition": assignment.edition,
            "course_edition": assignment.course.edition,
            "made_at": began,
            "expires_at": began + BY_CLOCK_FOR if self.by_clock and assignment.is_open else None,
            "value": msgspec.to_builtins(self.count_now(assignment)),
        }
        with transaction.atomic():
            if assignments.exists():
                StoredCount.objects.update_or_create(assignment=assignment, name=self.name, defaults=row)


def remembered(count: Callable[[Assignment], Figure]) -> Remembered[Figure]:
    """The figure holds nothing about a person but keys, in a type that msgspec can store as JSON."""
    return Remembered(count)


def remembered_by_clock(count: Callable[[Assignment], Figure]) -> Remembered[Figure]:
    """For a figure that also changes with the time while its assignment is open."""
    return Remembered(count, by_clock=True)


@dataclass(frozen=True)
class Totals:
    in_class: int
    by_section: dict[str, int]


@dataclass(frozen=True)
class Found:
    """Each of the `rows` belongs in the list now. With an `at`, some may be missing, and the `totals` are from then."""

    rows: QuerySet[Any]
    totals: Totals | None = None
    at: datetime | None = None

    def count(self) -> int:
        return self.totals.in_class if self.totals else self.rows.count()


class RememberedRows:
    """A worker stores the keys of a short list, and the totals of a long one. `section` is a row's path to its own."""

    def __init__(
        self,
        rows: Callable[[Assignment], QuerySet[Any]],
        *,
        section: str = "section",
        named_after: Any = None,
        by_clock: bool = False,
    ):
        def find(assignment: Assignment) -> list[int] | Totals:
            # A team's work counts once in each of its members' sections.
            placed = set(rows(assignment).order_by().values_list("pk", section))
            keys = sorted({key for key, _name in placed})
            by_section = Counter(name for _key, name in placed if name is not None)
            return keys if len(keys) <= MAX_KEYS_STORED else Totals(len(keys), dict(by_section))

        self._rows, self.figure = rows, Remembered(find, named_after=named_after or rows, by_clock=by_clock)

    def latest(self, assignment: Assignment) -> Found:
        rows, stored = self._rows(assignment), self.figure.stored(assignment)
        if stored is None:
            return Found(rows)
        if isinstance(stored.value, Totals):
            return Found(rows, stored.value, stored.at)
        return Found(rows.filter(pk__in=stored.value), at=stored.at)


def oldest(*figures: Counted[Any] | Found) -> datetime | None:
    """The `counted_at` of a page that shows them all."""
    return min((figure.at for figure in figures if figure.at), default=None)


@receiver(post_migrate)
def forget_after_upgrade(app_config: AppConfig, using: str, **_: Any) -> None:
    """Another version may count differently."""
    is_ours = app_config.label == "peer_review" and using == "default"
    if is_ours and {StoredCount._meta.db_table, shared.TABLE} <= set(connection.introspection.table_names()):
        StoredCount.objects.all().delete()
        shared.forget_figures()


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


def remembered_count(subject: Course | Assignment, rows: QuerySet[Any]) -> int:
    return _remember(subject, _query(rows), rows.count)
