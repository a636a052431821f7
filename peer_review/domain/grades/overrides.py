"""Staff set one grade by hand. That changes no other grade, and outlives later runs."""

import polars as pl
from django.db import transaction
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.assignments.settings import require_grades
from peer_review.domain.grades.publishing import amend, released_side
from peer_review.domain.grades.release import settle
from peer_review.domain.grades.rounding import to_grade
from peer_review.domain.grades.work import store_newest, too_few_reviews
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, AuditEntry, Grade, Override, Submission


def require_on_scale(value: float, assignment: Assignment) -> None:
    if not assignment.low <= value <= assignment.high:
        message = _("The grade must be from %(low)g to %(high)g.")
        raise InputError(message % {"low": assignment.low, "high": assignment.high})


@transaction.atomic
def override_grade(
    submission: Submission,
    value: float,
    reason: str,
    *,
    by: Actor,
    confirm_lowering: bool = False,
    at_least: bool = False,
) -> Grade:
    """Students who see this work's grade see the new one, and the reason, at once."""
    assignment = submission.assignment
    lock_assignment(assignment)
    require_grades(assignment)
    require_on_scale(value, assignment)
    if not reason.strip():
        raise InputError(_("Give a reason for the override."))
    if submission.is_sample:
        raise Refused(_("A practice sample has no grade."))
    value = to_grade(value, assignment)
    grade, _created = Grade.objects.get_or_create(
        submission=submission, defaults={"assignment": assignment, "held": True}
    )
    if grade.override and (grade.override.value, grade.override.entry.reason, grade.override.at_least) == (
        value,
        reason,
        at_least,
    ):
        return grade
    entry = audit.record("override", submission, by, reason, before=grade.value, after=value)
    grade.override = Override.objects.create(submission=submission, entry=entry, value=value, at_least=at_least)
    _apply(assignment, grade, entry, confirm_lowering)
    return grade


@transaction.atomic
def remove_override(submission: Submission, reason: str, *, by: Actor, confirm_lowering: bool = False) -> None:
    """Return to the computed grade."""
    assignment = submission.assignment
    lock_assignment(assignment)
    grade = Grade.objects.filter(submission=submission, override__isnull=False).first()
    if grade is None:
        return
    if grade.released_value is not None and too_few_reviews(assignment, grade):
        raise Refused(_("This work has too few scores for a grade of its own. Change the override instead."))
    after = grade.result.grade if grade.result else None
    entry = audit.record("remove_override", submission, by, reason, before=grade.value, after=after)
    grade.override = None
    _apply(assignment, grade, entry, confirm_lowering)


def _apply(assignment: Assignment, grade: Grade, entry: AuditEntry, confirm_lowering: bool) -> None:
    store_newest(assignment, grade)
    assignment.revision += 1
    assignment.save(update_fields=["revision"])
    if grade.released_value is not None:
        sides = released_side(grade.submission.released_grades.all()).with_columns(
            work=pl.lit(grade.value, pl.Float64),
            result_id=pl.lit(grade.result_id, pl.Int64),
            override_id=pl.lit(grade.override_id, pl.Int64),
        )
        amend(assignment, entry, sides, works=Grade.objects.filter(pk=grade.pk), confirm_lowering=confirm_lowering)
    settle(assignment, grade.submission.authorships.values_list("rater_id", flat=True))
    grade.refresh_from_db()
