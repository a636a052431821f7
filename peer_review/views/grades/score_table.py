"""The table of reviewers by criteria that an author reads, with a grade or without one."""

from collections.abc import Iterable, Sequence
from typing import Any

from peer_review.domain.grading.explanation import AnonymousReview
from peer_review.domain.reviewing.feedback import ReviewAsRead
from peer_review.models import Criterion

Scores = Iterable[tuple[Criterion, float | None]]


def score_table(
    reviews: Sequence[AnonymousReview | ReviewAsRead], own_scores: Scores, in_grade: Scores = ()
) -> dict[str, Any]:
    """For each criterion: the reviewers' scores, the student's own, and what counted."""
    given, own, counted = [dict(each.scores) for each in reviews], dict(own_scores), dict(in_grade)
    rows = [
        {
            "criterion": line,
            "scores": [scores.get(line) for scores in given],
            "own": own.get(line),
            "counted": counted.get(line),
        }
        for line in sorted(set().union(*given, own, counted), key=lambda line: (line.position, line.pk))
    ]
    return {"score_rows": rows, "scored_by": reviews, "has_own_scores": bool(own), "has_counted_scores": bool(counted)}
