"""What an instructor should know before a release, beyond the grades that it moves."""

from django.db.models import Count, Q

from peer_review.db.cached_counts import remembered
from peer_review.domain.grades.decisions import awaits_decision, missing_work
from peer_review.domain.ratings.authors import without_author
from peer_review.models import Assignment, StudentGrade


@remembered
def release_warnings(assignment: Assignment) -> dict[str, int]:
    due = assignment.student_grades.releasable().aggregate(
        zeros=Count("pk", filter=Q(state=StudentGrade.State.MISSING)), penalties=Count("pk", filter=Q(penalty__gt=0))
    )
    return {
        **due,
        "without_author": without_author(assignment).count(),
        "without_submission": missing_work(assignment).filter(awaits_decision(assignment)).count(),
    }
