"""What staff pages show of the essay scorer."""

from django import template

from peer_review.domain.essays.opinions import trusted_predictions
from peer_review.models import Submission
from peer_review.models.essays import EssayPrediction

register = template.Library()


@register.simple_tag
def essay_prediction(submission: Submission) -> EssayPrediction | None:
    return trusted_predictions(submission.assignment).filter(submission=submission).select_related("opinion").first()
