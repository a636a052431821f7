"""How much an assignment has taken in, for its overview."""

from dataclasses import dataclass

from peer_review.db.cached_counts import remembered
from peer_review.domain.ratings.authors import without_author
from peer_review.models import Assignment, Comment, Review


@dataclass(frozen=True)
class IntakeCounts:
    """`unmatched` submissions have no author."""

    submissions: int
    reviews: int
    unmatched: int
    has_staff_only_comments: bool
    has_shared_comments: bool


@remembered
def intake_counts(assignment: Assignment) -> IntakeCounts:
    comments = Comment.objects.filter(review__assignment=assignment)
    return IntakeCounts(
        submissions=assignment.submissions.filter(is_sample=False).count(),
        reviews=assignment.reviews.filter(kind=Review.Kind.PEER, state=Review.State.SUBMITTED).count(),
        unmatched=without_author(assignment).count(),
        has_staff_only_comments=comments.filter(for_author=False).exists(),
        has_shared_comments=comments.filter(for_author=True).exists(),
    )
