"""A student asks staff to grade their work again. That changes one grade, and teaches the model nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review import signals
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grades.overrides import override_grade, require_on_scale
from peer_review.domain.grades.rounding import to_grade
from peer_review.domain.mail.outbox import notify
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Grade, Rater, StudentGrade
from peer_review.models.appeals import Appeal
from peer_review.models.assignments import Policy
from peer_review.models.mail import Notice


@dataclass(frozen=True)
class Terms:
    """`deadline` is None where the assignment takes no appeals."""

    deadline: datetime | None
    can_lower: bool
    earlier: list[Appeal]
    is_open: bool


def _resting_on(grade: Grade, student: Rater) -> StudentGrade | None:
    return student.grades.filter(released_submission=grade.submission_id, released_submission__authors=student).first()


def terms_for(grade: Grade, student: Rater) -> Terms:
    """A grade can be appealed once, and again if it is later lowered.

    The time runs from when the student first saw this grade for the work, whatever became of the other parts since.
    """
    policy, own = Policy.of(grade.assignment), _resting_on(grade, student)
    earlier = list(grade.submission.appeals.all()) if own else []
    if not policy.appeal_days or own is None or own.work_released_at is None or own.released_work is None:
        return Terms(None, policy.appeal_can_lower, earlier, is_open=False)
    last_day = own.work_released_at.astimezone(ZoneInfo(grade.assignment.course.time_zone))
    deadline = (last_day + timedelta(days=policy.appeal_days)).replace(hour=23, minute=59, second=59)
    unused = not earlier or (earlier[-1].grade_after is not None and own.released_work < earlier[-1].grade_after)
    return Terms(deadline, policy.appeal_can_lower, earlier, unused and timezone.now() <= deadline)


@transaction.atomic
def make_appeal(grade: Grade, student: Rater, text: str, *, warned_of_lowering: bool) -> Appeal:
    """The grade can fall only if the rules allow it and the student was told so."""
    lock_assignment(grade.assignment)
    terms, own = terms_for(grade, student), _resting_on(grade, student)
    if own is None or own.released_work is None:
        raise Refused(_("You can appeal only a released grade of your own."))
    if not terms.is_open:
        raise Refused(
            _("This grade has been appealed already.") if terms.earlier else _("This grade is not open to appeal.")
        )
    if not text.strip():
        raise InputError(_("Say why the grade should be looked at again."))
    appeal = Appeal.objects.create(
        submission=grade.submission,
        student=student,
        text=text,
        can_lower=terms.can_lower and warned_of_lowering,
        grade_before=own.released_work,
    )
    audit.record("appeal", grade.submission, Actor.of(student), appeal=appeal.pk, can_lower=appeal.can_lower)
    signals.appeal_changed.send(Assignment, assignment=grade.assignment, appeal=appeal)
    return appeal


@transaction.atomic
def draft_answer(appeal: Appeal, regrade: float, answer: str) -> None:
    """Keep a regrade and an answer for an instructor to send. The student sees neither yet."""
    assignment = appeal.submission.assignment
    lock_assignment(assignment)
    require_on_scale(regrade, assignment)
    if not answer.strip():
        raise InputError(_("Write an answer for the student."))
    appeal.regrade = to_grade(regrade, assignment)
    appeal.answer = answer
    if not Appeal.objects.filter(pk=appeal.pk, answered_at=None).update(regrade=appeal.regrade, answer=answer):
        raise Refused(_("This appeal has been answered already."))


@transaction.atomic
def answer_appeal(appeal: Appeal, regrade: float, answer: str, *, by: Actor) -> None:
    """The regrade becomes the grade. An appeal that could not lower it sets a floor instead, and costs nothing."""
    draft_answer(appeal, regrade, answer)
    submission = appeal.submission
    grade = Grade.objects.select_related("override").get(submission=submission)
    before = grade.released_value
    assert before is not None and appeal.regrade is not None
    seen = submission.released_grades.values_list("released_work", flat=True)
    value = appeal.regrade if appeal.can_lower else max(appeal.regrade, before, *filter(None, seen))
    # The computed grade does not come back where an instructor has set it aside.
    at_least = not appeal.can_lower and (grade.override is None or grade.override.at_least)
    with translation.override(submission.assignment.course.language):
        reason = _("Kept after an appeal.") if value == before else _("Graded again after an appeal.")
    # Also when it stays the same, so that no later run undoes the answer.
    grade = override_grade(submission, value, reason, by=by, confirm_lowering=appeal.can_lower, at_least=at_least)
    appeal.grade_after = grade.value
    appeal.answered_at = timezone.now()
    appeal.save(update_fields=["grade_after", "answered_at"])
    audit.record("answer_appeal", submission, by, appeal=appeal.pk, before=before, after=appeal.grade_after)
    signals.appeal_changed.send(Assignment, assignment=submission.assignment, appeal=appeal)
    notify(
        submission.assignment,
        submission.authors.filter(grades__released_submission=submission),
        Notice.Kind.APPEAL_ANSWERED,
        appeal.pk,
    )
