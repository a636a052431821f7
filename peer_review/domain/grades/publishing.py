"""The released side of a grade. Nothing else moves it."""

from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Case, Exists, ExpressionWrapper, F, Max, OuterRef, Q, Value, When
from django.db.models.fields import BooleanField
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peer_review import signals
from peer_review.db.bulk import write_frame
from peer_review.db.copying import copy_rows
from peer_review.domain.grades.parts import KINDS, read_people, with_value
from peer_review.domain.grades.pending import refresh_pending
from peer_review.errors import NeedsConfirmation
from peer_review.models import Assignment, AuditEntry, Grade, GradeVersion, StudentGrade
from peer_review.models.grades import GradeQuerySet
from peer_review.models.student_grades import (
    SIDE,
    GradeStatus,
    Restoration,
    StudentGradeQuerySet,
    StudentGradeVersion,
)

# Marks the rows that `amend` is about to publish. It never outlasts the transaction.
AMENDING = "amending"


def publish(
    assignment: Assignment,
    entry: AuditEntry,
    works: GradeQuerySet,
    students: StudentGradeQuerySet,
    *,
    announce: GradeQuerySet | None = None,
    confirm_lowering: bool = False,
) -> int:
    """Make the pending side of these grades the released one, each as a new version under `entry`. Counts the `works`.

    The work that a student leaves or joins gets a version too, unchanged, since platforms follow grades by their work.
    `announce` names other work to treat so. The caller holds the assignment's lock.
    """
    if assignment.released_at and not confirm_lowering:
        _refuse_falls(works, students)
    floor = Restoration.objects.aggregate(floor=Max("version_floor"))["floor"] or 0
    version, now = Greatest("version", Value(floor)) + 1, timezone.now()
    first = ExpressionWrapper(Q(version=0), BooleanField())
    logged = {"grade_id": F("pk"), "entry_id": Value(entry.pk), "version": version, "first": first}
    count = copy_rows(works, GradeVersion, **logged, value=F("value"), result_id=F("result"))
    people = copy_rows(students, StudentGradeVersion, **logged, value=F("value"), state=F("state"))
    if not count and not people and announce is None:
        return 0
    # Each of the two sets may be defined by the other, so they are found by their versions from here on.
    versions = GradeVersion.objects.filter(entry=entry)
    students = StudentGrade.objects.filter(pk__in=StudentGradeVersion.objects.filter(entry=entry).values("grade"))
    Grade.objects.filter(pk__in=versions.values("grade")).update(
        released_value=F("value"),
        released_result=F("result"),
        released_override=F("override"),
        declined=None,
        version=version,
        released_at=now,
        changed_at=now,
    )
    if assignment.released_at:
        left_or_joined = Grade.objects.filter(
            Q(submission__in=students.values("submission")) | Q(submission__in=students.values("released_submission"))
        )
        touched = (left_or_joined if announce is None else announce).filter(
            ~Exists(versions.filter(grade=OuterRef("pk"))), released_value__isnull=False
        )
        last = GradeVersion.objects.aggregate(last=Max("pk"))["last"] or 0
        if copy_rows(touched, GradeVersion, **logged, value=F("released_value"), result_id=F("released_result")):
            keys = versions.filter(pk__gt=last).values("grade")
            Grade.objects.filter(pk__in=keys).update(version=version, changed_at=now)
    else:
        assignment.released_at = now
        assignment.save(update_fields=["released_at"])
    same_work = Q(submission=F("released_submission"), work=F("released_work"))
    students.update(
        **{f"released_{name}": F(name) for name in SIDE},
        work_released_at=Case(When(same_work, then="work_released_at"), default=Value(now)),
        status=GradeStatus.RELEASED,
        version=version,
        released_at=now,
    )
    event: dict[str, Any] = {"assignment": assignment, "versions": versions}
    signals.grades_changed.send(Assignment, entry=entry, **event)
    transaction.on_commit(lambda: signals.grades_released.send_robust(Assignment, **event))
    return count


def _refuse_falls(works: GradeQuerySet, students: StudentGradeQuerySet) -> None:
    lower = students.filter(Q(status=GradeStatus.FALLING) | Q(value__lt=F("released_value")))
    others = works.filter(value__lt=F("released_value")).exclude(
        submission__in=lower.exclude(submission=None).values("submission")
    )
    moves = [move for rows in (lower, others) for move in rows.values_list("released_value", "value")]
    if len(set(moves)) == 1 and moves[0][1] is not None:
        before, after = moves[0]
        raise NeedsConfirmation(
            _("This lowers a released grade from %(before)g to %(after)g.") % {"before": before, "after": after}
        )
    if moves:
        raise NeedsConfirmation(
            ngettext(
                "This would lower %(count)s grade that was already released.",
                "This would lower %(count)s grades that were already released.",
                len(moves),
            )
            % {"count": len(moves)}
        )


def released_side(students: StudentGradeQuerySet) -> pl.DataFrame:
    """`rater_id` and the released side twice: under its own names, and under the pending side's, to be changed."""
    rows = read_people(
        students.shown(), None, **{f"released_{name}": (f"released_{name}", KINDS[name]) for name in SIDE}
    )
    return rows.with_columns(**{name: pl.col(f"released_{name}") for name in SIDE})


def amend(
    assignment: Assignment,
    entry: AuditEntry,
    sides: pl.DataFrame,
    *,
    works: GradeQuerySet | None = None,
    announce: GradeQuerySet | None = None,
    confirm_lowering: bool = False,
) -> None:
    """Publish a `released_side` with some parts changed. Whatever else is pending for these students keeps waiting."""
    sides = with_value(sides, assignment)
    students = assignment.student_grades.filter(status=AMENDING)
    write_frame(
        StudentGrade,
        sides.select("rater_id", *SIDE).sort("rater_id"),
        update_on=["assignment_id", "rater_id"],
        assignment_id=assignment.pk,
        status=AMENDING,
    )
    works = assignment.grades.none() if works is None else works
    publish(assignment, entry, works, students, announce=announce, confirm_lowering=confirm_lowering)
    refresh_pending(assignment, sides["rater_id"])
