"""What the overview of a peer review says of the whole class."""

from django.db.models import Count, Q

from peer_review.db.cached_counts import remembered_by_clock
from peer_review.domain.reviewing.allocation import allocation_is_pending
from peer_review.domain.reviewing.deadlines import plan_of, students_with_deadlines
from peer_review.domain.reviewing.progress import (
    FINISHED,
    count_at_stake,
    count_unprovided,
    count_with_time_left,
    peer_reviews,
)
from peer_review.models import Assignment, Authorship, Review


@remembered_by_clock
def class_counts(assignment: Assignment) -> dict[str, int]:
    """How far the class has come in an open peer review."""
    plan = plan_of(assignment)
    if plan is None or not assignment.is_open:
        return {}
    done, owed = Q(state__in=FINISHED), Q(state__in=Review.UNFINISHED, optional=None)
    favour = Q(state__in=Review.UNFINISHED, optional__isnull=False)
    return {
        "with_time_left": count_with_time_left(plan),
        "cut_short": count_at_stake(plan),
        "unprovided": 0 if allocation_is_pending(assignment) else count_unprovided(plan),
        "students": students_with_deadlines(plan).count(),
        "handed_in": Authorship.objects.filter(submission__assignment=assignment, rater__active=True).count(),
        **peer_reviews(assignment).aggregate(
            done=Count("pk", filter=done), asked=Count("pk", filter=done | owed), favours=Count("pk", filter=favour)
        ),
    }
