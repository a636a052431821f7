"""What the newest run learned of each rater, and the grading methods side by side."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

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
        indexes = [
            *(models.Index(fields=["assignment", column, "id"]) for column in ("bias", "competence", "ratings")),
            *(
                models.Index(
                    fields=["assignment"], condition=Q(**{f"details__{note}": True}), name=f"peer_review_{note}_raters"
                )
                for note in ("erratic", "same_score", "changed")
            ),
        ]


class Comparison(models.Model):
    """Asking again replaces the row. It holds figures only: no person's key or name."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="comparison")
    # One entry for each method tried so far. `domain.rater_reports.comparisons` describes them.
    methods = models.JSONField(default=list)
    ratings = models.PositiveIntegerField(default=0)
    checks = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    requested_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
