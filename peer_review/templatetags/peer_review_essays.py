"""What staff pages show of the essay scorer."""

from typing import Any

from django import template

from peer_review.db.cached_counts import remembered_count
from peer_review.domain.essays.opinions import disagreements, opinion_on, trusted_predictions
from peer_review.models import Assignment, Submission
from peer_review.models.essays import EssayPrediction

register = template.Library()


@register.simple_tag
def essay_summary(assignment: Assignment) -> dict[str, Any] | None:
    """None where the scorer is off and has no graded text to read."""
    if opinion := opinion_on(assignment):
        return {"opinion": opinion, "disagreements": remembered_count(assignment, disagreements(assignment))}
    return {"opinion": None} if assignment.submissions.exclude(text="").filter(grade__isnull=False).exists() else None


@register.simple_tag
def essay_prediction(submission: Submission) -> EssayPrediction | None:
    return trusted_predictions(submission.assignment).filter(submission=submission).select_related("opinion").first()
