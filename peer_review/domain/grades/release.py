"""Showing grades to students."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Count, F, Q
from django.db.models.functions import Abs, Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peer_review import signals
from peer_review.db.bulk import read_frame, write_frame
from peer_review.db.cached_counts import remembered
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.errors import NeedsConfirmation, Refused
from peer_review.models import SYSTEM, Actor, Assignment, AuditEntry, Grade, GradeVersion
from peer_review.models.grades import GradeQuerySet

PREVIEW_ROWS = 10
CHANGE = F("value") - Coalesce("released_value", "mean", "value")


@dataclass(frozen=True)
class GradeCounts:
    """A release would show `first` grades for the first time, and move the `rising` and the `falling`."""

    first: int
    rising: int
    falling: int
    held: int
    released: int

    @property
    def ready(self) -> int:
        return self.first + self.rising + self.falling


@dataclass(frozen=True)
class Preview(GradeCounts):
    """`largest` are the grades farthest from what students might expect: the released grade, or the peer average."""

    largest: list[Grade]
    revision: int


@remembered
def grade_counts(assignment: Assignment) -> GradeCounts:
    counts = Grade.objects.filter(assignment=assignment).aggregate(
        first=Count("pk", filter=Q(held=False, released_value__isnull=True)),
        rising=Count("pk", filter=Q(held=False, value__gt=F("released_value"))),
        falling=Count("pk", filter=Q(held=False, value__lt=F("released_value"))),
        on_hold=Count("pk", filter=Q(held=True)),
        released=Count("released_value"),
    )
    return GradeCounts(held=counts.pop("on_hold"), **counts)


@remembered
def _largest_changes(assignment: Assignment) -> list[int]:
    grades = Grade.objects.filter(assignment=assignment).releasable()
    return list(grades.order_by(Abs(CHANGE).desc(), "pk").values_list("pk", flat=True)[:PREVIEW_ROWS])


def preview_release(assignment: Assignment) -> Preview:
    largest = Grade.objects.filter(pk__in=_largest_changes(assignment)).annotate(change=CHANGE)
    shown = (
        largest.order_by(Abs(CHANGE).desc(), "pk").select_related("submission").prefetch_related("submission__authors")
    )
    return Preview(**asdict(grade_counts(assignment)), largest=list(shown), revision=assignment.revision)


@transaction.atomic
def release_grades(
    assignment: Assignment,
    *,
    by: Actor,
    reason: str = "",
    confirm_lowering: bool = False,
    keep_higher: bool = False,
    revision: int | None = None,
) -> int:
    """Release every grade that is ready or has changed, and return how many.

    A released grade falls only with `confirm_lowering`; `keep_higher` leaves those as they are instead.
    Pass the preview's `revision` to release only what was previewed.
    """
    lock_assignment(assignment)
    if not can_release(assignment):
        raise Refused(_("Grades can be released once grading has finished."))
    if revision not in (None, assignment.revision):
        raise Refused(_("The grades have changed since this preview. Look at them again."))
    grades = Grade.objects.filter(assignment=assignment).releasable()
    if keep_higher:
        grades = grades.filter(Q(released_value__isnull=True) | Q(value__gt=F("released_value")))
    elif not confirm_lowering and (falling := grades.falling().count()):
        raise NeedsConfirmation(
            ngettext(
                "This would lower %(count)s grade that was already released.",
                "This would lower %(count)s grades that were already released.",
                falling,
            )
            % {"count": falling}
        )
    return _release(assignment, grades, by, reason, automatic=False)


def can_release(assignment: Assignment) -> bool:
    return assignment.state == Assignment.State.GRADED or (assignment.is_open and bool(assignment.rolling_minutes))


def _release(assignment: Assignment, grades: GradeQuerySet, by: Actor, reason: str, *, automatic: bool) -> int:
    if not grades.exists():
        return 0
    signals.releasing.send(Assignment, assignment=assignment, by=by, automatic=automatic)
    return publish(assignment, grades, audit.record("release", assignment, by, reason))


def publish(assignment: Assignment, grades: GradeQuerySet, entry: AuditEntry) -> int:
    """Give these grades a new released version, logged under `entry`. The caller holds the assignment's lock."""
    versions = read_frame(
        grades,
        grade_id=("pk", pl.Int64),
        version=("version", pl.Int64),
        value=("value", pl.Float64),
        result_id=("result_id", pl.Int64),
    )
    write_frame(GradeVersion, versions.with_columns(pl.col("version") + 1).sort("grade_id"), entry_id=entry.pk)
    now = timezone.now()
    grades.update(
        released_value=F("value"),
        released_result=F("result"),
        released_override=F("override"),
        version=F("version") + 1,
        released_at=now,
        changed_at=now,
    )
    if not assignment.released_at:
        assignment.released_at = now
        assignment.save(update_fields=["released_at"])
    event: dict[str, Any] = {"assignment": assignment, "versions": GradeVersion.objects.filter(entry=entry)}
    signals.grades_changed.send(Assignment, **event)
    transaction.on_commit(lambda: signals.grades_released.send_robust(Assignment, **event))
    return versions.height


def waited_long_enough(assignment: Assignment) -> GradeQuerySet:
    """Held grades that fall back on the reviews they have. Work with no review at all stays held."""
    held = Grade.objects.filter(assignment=assignment, held=True, value__isnull=False)
    if assignment.longest_wait_days is None:
        return held.none()
    cutoff = timezone.now() - timedelta(days=assignment.longest_wait_days)
    if assignment.rolling_minutes:
        return held.filter(submission__created_at__lte=cutoff)
    return held if assignment.closed_at and assignment.closed_at <= cutoff else held.none()


@transaction.atomic
def settle(assignment: Assignment) -> None:
    """End the holds whose wait is over. Under automatic release, release new grades, and move no released one."""
    lock_assignment(assignment)
    if waited_long_enough(assignment).update(held=False, changed_at=timezone.now()):
        assignment.revision += 1
        assignment.save(update_fields=["revision"])
    if assignment.auto_release and can_release(assignment):
        new = Grade.objects.filter(assignment=assignment, held=False, released_value__isnull=True)
        _release(assignment, new, SYSTEM, "", automatic=True)


def end_waits() -> None:
    held = Grade.objects.filter(held=True, value__isnull=False, assignment__longest_wait_days__isnull=False)
    for assignment in Assignment.objects.filter(pk__in=held.values("assignment")):
        if waited_long_enough(assignment).exists():
            settle(assignment)
