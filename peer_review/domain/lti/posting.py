"""Posting one student's grade, and telling that student's failure from the whole gradebook's."""

import math
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.db.models import F
from django.utils import timezone

from peer_review.clients.lti.services import RESULTS, Recorded, Services
from peer_review.clients.lti.transport import ServiceError
from peer_review.domain.lti.columns import score_range
from peer_review.models.lti import LtiColumn, LtiDelivery, LtiPlatform, Problem

State = LtiDelivery.State
# With pauses that double up to an hour, that is about a day.
MAX_FAILURES = 30
_SENT: dict[str, Any] = {"state": State.SENT, "problem": "", "detail": "", "retry_at": None}
_NEVER_ONE_STUDENT = (Problem.TOKEN, Problem.ADDRESS, Problem.CERTIFICATE, Problem.PROXY, Problem.GARBLED)


def pause(failures: int) -> timedelta:
    return timedelta(seconds=min(10 * 2**failures, 3600))


def deliver(gradebook: Services, column: LtiColumn, delivery: LtiDelivery, subject: str) -> None:
    """Raises only for a failure that the next student's grade would meet too."""
    # If the grade changes meanwhile, this matches nothing and the new grade keeps waiting.
    same = LtiDelivery.objects.filter(pk=delivery.pk, value=delivery.value, state=State.WAITING)
    stamp = timezone.now()
    if not same.filter(stamp=delivery.stamp).update(stamp=stamp):
        return
    low, high = score_range(column.assignment)
    score, maximum = round(max(delivery.value - low, 0), 10), high - low
    # Moodle erases the teacher's feedback unless a score repeats it, and accepts a score that an override hides.
    # Canvas would add a repeated comment once more.
    read_back = column.context.platform.is_moodle and RESULTS in column.context.scopes
    try:
        comment = gradebook.recorded(column.url, subject).comment if read_back else ""
        gradebook.post_score(column.url, subject, score, maximum, stamp, comment)
        shown = gradebook.recorded(column.url, subject).share if read_back else None
        outcome = _SENT if shown is None or _agrees(shown, score / maximum) else _failed(Problem.OVERRIDDEN)
    except ServiceError as error:
        same.update(attempts=F("attempts") + 1)
        # A post can be refused as stale because an earlier one, whose answer was lost, got through.
        arrived = _agrees(_recorded_despite(error, gradebook, column, subject).share, score / maximum)
        outcome = _SENT if arrived else _after(error, column.context.platform, delivery.attempts)
    same.update(**outcome)


def _agrees(recorded: float | None, share: float) -> bool:
    return recorded is not None and math.isclose(recorded, share, abs_tol=1e-5)


def _failed(problem: Problem, detail: str = "") -> dict[str, Any]:
    return {"state": State.FAILED, "problem": problem, "detail": detail, "retry_at": None}


def _recorded_despite(error: ServiceError, gradebook: Services, column: LtiColumn, subject: str) -> Recorded:
    """Raises if the failure is the whole gradebook's. One that can still be read has failed on this student alone."""
    if error.is_throttling or error.problem in _NEVER_ONE_STUDENT:
        raise error
    if RESULTS not in column.context.scopes:
        if error.may_pass and error.status != HTTPStatus.INTERNAL_SERVER_ERROR:
            raise error
        return Recorded()
    try:
        return gradebook.recorded(column.url, subject)
    except ServiceError as second:
        if second.may_pass or second.problem == Problem.MISSING or second.problem == error.problem == Problem.FORBIDDEN:
            raise
        return Recorded()


def _after(error: ServiceError, platform: LtiPlatform, attempts: int) -> dict[str, Any]:
    """Moodle answers a bare 400 for a student who is not enrolled, and 500 for a grade that is locked."""
    if platform.is_moodle and error.detail == "400":
        return _failed(Problem.NOT_ENROLLED)
    problem = Problem.LOCKED if error.status == HTTPStatus.INTERNAL_SERVER_ERROR else error.problem
    if error.may_pass and attempts < MAX_FAILURES:
        return {"problem": problem, "retry_at": timezone.now() + pause(attempts)}
    return _failed(problem, error.detail)
