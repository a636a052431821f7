"""Fixing a reviewing grade at release, and changing it afterwards."""

import polars as pl
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.bulk import in_parts
from peer_review.db.cached_counts import remembered
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grades.parts import falls, read_people, reviewing_points, with_value
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.grades.publishing import amend, released_side
from peer_review.domain.reviewing_grades.scoring import PARTS, is_scored, score_reviewers
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, AuditEntry, Role
from peer_review.models.assignments import Policy
from peer_review.models.reviewing_grades import ReviewingGrade
from peer_review.models.student_grades import StudentGradeQuerySet

NEWEST = Coalesce("by_hand", "share")


def _show(rows: QuerySet[ReviewingGrade], weight: int) -> None:
    parts = {f"released_{name}": F(name) for name in (*PARTS, "by_hand")}
    rows.update(**parts, released_share=NEWEST, released_weight=weight)


def fix_at_release(assignment: Assignment, students: StudentGradeQuerySet) -> None:
    """Store the reviewing grade of each of these students who is about to see their first grade for work here."""
    policy = Policy.of(assignment)
    if not policy.reviewing_weight:
        return
    rows = assignment.reviewing_grades
    newcomers = students.filter(released_submission=None, submission__isnull=False)
    unscored = newcomers.filter(~Exists(rows.filter(rater=OuterRef("rater"))), rater__role=Role.STUDENT)
    if not is_scored(assignment, policy) or unscored.exists():
        score_reviewers(assignment.pk, list(students.values_list("rater", flat=True)))
    _show(rows.filter(rater__in=newcomers.values("rater")), policy.reviewing_weight)


def _seen(assignment: Assignment, rows: QuerySet[ReviewingGrade]) -> StudentGradeQuerySet:
    return assignment.student_grades.filter(released_submission__isnull=False, rater__in=rows.values("rater"))


def _at_other_weight(assignment: Assignment, rows: QuerySet[ReviewingGrade], weight: int) -> StudentGradeQuerySet:
    return _seen(assignment, rows).exclude(released_reviewing_weight=weight)


def _updated(assignment: Assignment, rows: QuerySet[ReviewingGrade], weight: int) -> pl.DataFrame:
    """The released sides that do not rest on the newest figure or weight, as they would if they did."""
    if not _at_other_weight(assignment, rows, weight).exists():
        # Only a new share can move a grade then, so the rest of the class need not be read.
        rows = rows.exclude(released_share=NEWEST)
    newest = read_people(
        rows.annotate(newest=NEWEST), None, share=("newest", pl.Float64), shown=("released_share", pl.Float64)
    )
    was = pl.col("released_reviewing_weight")
    sides = released_side(_seen(assignment, rows)).join(newest, on="rater_id")
    sides = sides.filter((was != weight) | ((was > 0) & pl.col("share").ne_missing(pl.col("shown"))))
    points = reviewing_points(pl.col("share"), assignment) if weight else pl.lit(None, pl.Float64)
    return with_value(sides.with_columns(reviewing=points, reviewing_weight=weight), assignment)


@remembered
def pending_changes(assignment: Assignment) -> dict[str, int]:
    """How many released grades an update would touch in `all`, and how many of those would be `falling`."""
    sides = _updated(assignment, assignment.reviewing_grades.all(), Policy.of(assignment).reviewing_weight)
    return {"all": sides.height, "falling": sides.filter(falls()).height}


@remembered
def count_at_earlier_weight(assignment: Assignment) -> int:
    """The released grades that a change of the weight has not reached."""
    weight = Policy.of(assignment).reviewing_weight
    return _at_other_weight(assignment, assignment.reviewing_grades.all(), weight).count()


@transaction.atomic
def update_released(
    assignment: Assignment, reason: str, *, by: Actor, lower: bool = False, previewed_falls: int | None = None
) -> int:
    """Bring released grades up to date with the newest reviewing grades and weight. They fall only with `lower`.

    Pass the `previewed_falls` to lower them only if as many would still fall.
    """
    lock_assignment(assignment)
    policy = Policy.of(assignment)
    weight = policy.reviewing_weight
    if weight and not is_scored(assignment, policy):
        raise Refused(_("The reviewing grades are still being worked out. Try again in a moment."))
    sides = _updated(assignment, assignment.reviewing_grades.all(), weight)
    if lower and previewed_falls not in (None, sides.filter(falls()).height):
        raise Refused(_("The grades have changed since this preview. Look at them again."))
    if (chosen := sides if lower else sides.filter(~falls())).height:
        entry = audit.record("update_reviewing_grades", assignment, by, reason, weight=weight)
        _move(assignment, chosen, weight, entry, confirm_lowering=lower)
    return chosen.height


def _move(assignment: Assignment, sides: pl.DataFrame, weight: int, entry: AuditEntry, confirm_lowering: bool) -> None:
    amend(assignment, entry, sides, confirm_lowering=confirm_lowering)
    for part in in_parts(assignment.reviewing_grades.all(), "rater_id", sides["rater_id"]):
        _show(part, weight)


@transaction.atomic
def set_by_hand(
    row: ReviewingGrade, share: float | None, reason: str, *, by: Actor, confirm_lowering: bool = False
) -> None:
    """Set one student's reviewing grade, or with None return to the computed one. If released, it shows at once."""
    assignment = row.assignment
    lock_assignment(assignment)
    if share is not None and not 0 <= share <= 1:
        raise InputError(_("A reviewing grade runs from 0% to 100%."))
    own = ReviewingGrade.objects.filter(pk=row.pk)
    own.update(by_hand=share)
    entry = audit.record("set_reviewing_grade", assignment, by, reason, person=row.rater_id, share=share)
    seen = assignment.student_grades.filter(rater=row.rater_id).first()
    if seen and (weight := seen.released_reviewing_weight):
        _move(assignment, _updated(assignment, own, weight), weight, entry, confirm_lowering)
        _show(own, weight)
    refresh_pending(assignment, [row.rater_id])
