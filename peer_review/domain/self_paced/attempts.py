"""Handing in again after a grade below the pass mark."""

from peer_review.models import Rater, StudentGrade, Submission
from peer_review.models.reviewing import Plan

NO_BETTER = (StudentGrade.Status.FALLING, StudentGrade.Status.KEPT)


def pass_mark(plan: Plan) -> float:
    assignment = plan.assignment
    return round(assignment.low + (assignment.high - assignment.low) * plan.pass_percent / 100, assignment.decimals)


def was_no_better(own: StudentGrade | None, work: Submission) -> bool:
    """A later attempt that scored lower is not released by itself, and the earlier grade stands."""
    return own is not None and own.submission_id == work.pk != own.released_submission_id and own.status in NO_BETTER


def has_result(own: StudentGrade | None, work: Submission) -> bool:
    return own is not None and (own.released_submission_id == work.pk or was_no_better(own, work))


def may_try_again(plan: Plan, student: Rater, work: Submission) -> bool:
    if work.attempt >= plan.attempts or plan.phase == "closed":
        return False
    own = student.grades.filter(assignment=plan.assignment_id).first()
    if own is None or own.released_value is None:
        return False
    return has_result(own, work) and own.released_value < pass_mark(plan)
