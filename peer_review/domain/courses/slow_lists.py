"""Staff's lists that cannot be counted, or found to be empty, without looking at the whole class."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from peer_review.db.cached_counts import RememberedRows
from peer_review.domain.essays.opinions import disagreements
from peer_review.domain.lti import passback
from peer_review.domain.ratings.authors import without_author, without_submission
from peer_review.domain.reviewing import progress
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.models import Assignment, Rater
from peer_review.models.reviewing import Plan


def _of_a_plan(students: Callable[[Plan], QuerySet[Any]]) -> RememberedRows:
    def rows(assignment: Assignment) -> QuerySet[Any]:
        return students(plan) if (plan := plan_of(assignment)) else Rater.objects.none()

    # Students change these all the time, and not always under the assignment's lock.
    return RememberedRows(rows, named_after=students, by_clock=True)


WITHOUT_AUTHOR = RememberedRows(without_author, section="authors__section")
WITHOUT_SUBMISSION = RememberedRows(without_submission)
DISAGREEMENTS = RememberedRows(disagreements, section="submission__authors__section")
UNKNOWN_TO_LMS = RememberedRows(passback.unmatched)
FROM_LMS_WITHOUT_WORK = RememberedRows(passback.without_work)
YET_TO_HAND_IN = _of_a_plan(progress.yet_to_hand_in)
YET_TO_REVIEW = _of_a_plan(progress.yet_to_review)
RECEIVED_TOO_FEW = _of_a_plan(progress.received_too_few)

LISTS = (
    WITHOUT_AUTHOR,
    WITHOUT_SUBMISSION,
    DISAGREEMENTS,
    UNKNOWN_TO_LMS,
    FROM_LMS_WITHOUT_WORK,
    YET_TO_HAND_IN,
    YET_TO_REVIEW,
    RECEIVED_TOO_FEW,
)
