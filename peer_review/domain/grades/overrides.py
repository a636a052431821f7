"""Staff set one grade by hand. That changes no other grade, and outlives later runs."""

import polars as pl
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from consensus_grading.grade_rules import is_held
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grades.release import publish, settle
from peer_review.domain.grades.rounding import to_grade
from peer_review.errors import NeedsConfirmation, Refused
from peer_review.models import Actor, Assignment, AuditEntry, Grade, Override, Submission


@transaction.atomic
def override_grade(
    submission: Submission, value: float, reason: str, *, by: Actor, confirm_lowering: bool = False
) -> Grade:
    """If the grade is released already, its authors see the new one, and the reason, at once."""
    assignment = submission.assignment
    lock_assignment(assignment)
    if not assignment.low <= value <= assignment.high:
        raise InputError(
            _("The grade must be from %(low)g to %(high)g.") % {"low": assignment.low, "high": assignment.high}
        )
    if not reason.strip():
        raise InputError(_("Give a reason for the override."))
    if submission.is_sample:
        raise Refused(_("A practice sample has no grade."))
    value = to_grade(value, assignment)
    grade, _created = Grade.objects.get_or_create(
        submission=submission, defaults={"assignment": assignment, "held": True}
    )
    if grade.override and (grade.override.value, grade.override.entry.reason) == (value, reason):
        return grade
    entry = audit.record("override", submission, by, reason, before=grade.value, after=value)
    grade.override = Override.objects.create(submission=submission, entry=entry, value=value)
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
    if grade.released_value is not None and _too_few_reviews(assignment, grade):
        raise Refused(_("This work has too few reviews for a grade of its own. Change the override instead."))
    after = grade.result.grade if grade.result else None
    entry = audit.record("remove_override", submission, by, reason, before=grade.value, after=after)
    grade.override = None
    _apply(assignment, grade, entry, confirm_lowering)


def _too_few_reviews(assignment: Assignment, grade: Grade) -> bool:
    ratings, checked = (grade.result.ratings, grade.result.checked) if grade.result else (0, False)
    return bool(pl.select(is_held(pl.lit(ratings), pl.lit(checked), assignment.min_ratings)).item())


def _apply(assignment: Assignment, grade: Grade, entry: AuditEntry, confirm_lowering: bool) -> None:
    value = grade.override.value if grade.override else grade.result.grade if grade.result else None
    released = grade.released_value
    if released is not None and value is not None and value < released and not confirm_lowering:
        raise NeedsConfirmation(
            _("This lowers a released grade from %(before)g to %(after)g.") % {"before": released, "after": value}
        )
    grade.value, grade.changed_at = value, timezone.now()
    grade.held = not grade.override and _too_few_reviews(assignment, grade)
    grade.adjustment = None if value is None or grade.mean is None else round(value - grade.mean, assignment.decimals)
    grade.save()
    assignment.revision += 1
    assignment.save(update_fields=["revision"])
    if released is not None:
        publish(assignment, Grade.objects.filter(pk=grade.pk), entry)
    settle(assignment)
    grade.refresh_from_db()
