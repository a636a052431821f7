"""The essay scorer's second opinion. It is for staff alone, and no grade depends on it."""

from django.db import models
from django.db.models.functions import Abs

from peer_review.models.assignments import Assignment
from peer_review.models.base import one_of
from peer_review.models.ratings import Submission


class OpinionState(models.TextChoices):
    WORKING = "working"
    USEFUL = "useful"
    TOO_LITTLE = "too_little"
    FAILED = "failed"


class SecondOpinion(models.Model):
    """Exists while the scorer is switched on for the assignment."""

    State = OpinionState

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="second_opinion")
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    percent_done = models.PositiveSmallIntegerField(default=0)
    # When the stored result's grades were read. A slower, older job must not replace it.
    read_at = models.DateTimeField(null=True)
    essays = models.PositiveIntegerField(default=0)
    kappa = models.FloatField(null=True)
    typical_gap = models.FloatField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [one_of("opinion_state", "state", OpinionState)]


class EssayPrediction(models.Model):
    """One essay that the scorer learned from, as scored by a model that had not seen its grade."""

    opinion = models.ForeignKey(SecondOpinion, models.CASCADE, related_name="predictions", db_index=False)
    submission = models.OneToOneField(Submission, models.CASCADE, related_name="essay_prediction")
    score = models.FloatField()
    predicted = models.FloatField()
    # The score less the prediction.
    gap = models.FloatField()
    disagrees = models.BooleanField()
    # How unusual its comments' language is. The training set drops the highest first.
    deviation = models.FloatField(null=True)

    class Meta:
        indexes = [models.Index("opinion", "disagrees", Abs("gap").desc(), "id", name="peer_review_essay_gaps")]
