"""What the newest run learned of each rater."""

from django.db import models

from peer_review.models.assignments import Assignment
from peer_review.models.base import unique
from peer_review.models.courses import Rater


class RaterResult(models.Model):
    """Each run replaces these, so that storage does not grow with the runs. Bias is in points on the assignment."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="rater_results", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="results")
    ratings = models.PositiveIntegerField()
    bias = models.FloatField()
    bias_low = models.FloatField()
    bias_high = models.FloatField()
    competence = models.FloatField()
    label = models.CharField(max_length=10, blank=True)
    # The rest of `diagnostics.rater_report`.
    details = models.JSONField(default=dict)

    class Meta:
        constraints = [unique("rater_result_once", "assignment", "rater")]
        indexes = [models.Index(fields=["assignment", column, "id"]) for column in ("bias", "competence", "ratings")]
