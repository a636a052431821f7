"""How helpful authors found the reviews that they got."""

from django.db import transaction

from peer_review.domain.grading.explanation import AnonymousReview, Explanation
from peer_review.domain.reviewing_grades.scoring import request_scoring
from peer_review.models import Rater
from peer_review.models.reviewing_grades import Helpfulness, Vote

# Votes come in bursts, and each pass reads the whole class.
SCORING_DELAY_SECONDS = 60


@transaction.atomic
def rate_review(seen: Explanation, review: AnonymousReview, student: Rater, value: Helpfulness) -> None:
    """`seen` is the student's own explanation, and `review` is one of its reviews. A new vote replaces the old."""
    strict = float(review.score) < (seen.own.released_work or 0)
    Vote.objects.update_or_create(
        review_id=review.review_id, student=student, defaults={"value": value, "strict": strict}
    )
    request_scoring(seen.own.assignment, SCORING_DELAY_SECONDS)
