"""What the newest run learned of each rater, and the grading methods side by side."""

from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from peer_review.models.assignments import Assignment
from peer_review.models.base import unique
from peer_review.models.courses import Rater

# The columns of `diagnostics.rater_report` that describe a rater's own scores.
DETAILS = (
    *("observed_average", "others_average", "fair_average", "gap", "misfit", "erratic", "agreement", "distance"),
    *("lowest", "highest", "scale_use", "top_share", "same_score", "change", "changed", "surprising"),
    *("course_ratings", "course_gap", "why_no_label"),
)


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

    observed_average = models.FloatField(null=True)
    others_average = models.FloatField(null=True)
    fair_average = models.FloatField(null=True)
    gap = models.FloatField(null=True)
    misfit = models.FloatField(null=True)
    agreement = models.FloatField(null=True)
    distance = models.FloatField(null=True)
    lowest = models.FloatField(null=True)
    highest = models.FloatField(null=True)
    scale_use = models.FloatField(null=True)
    top_share = models.FloatField(null=True)
    change = models.FloatField(null=True)
    course_gap = models.FloatField(null=True)
    surprising = models.PositiveIntegerField(null=True)
    course_ratings = models.PositiveIntegerField(null=True)
    erratic = models.BooleanField(default=False)
    same_score = models.BooleanField(default=False)
    changed = models.BooleanField(default=False)
    why_no_label = models.CharField(max_length=10, blank=True)

    class Meta:
        constraints = [unique("rater_result_once", "assignment", "rater")]
        indexes = [
            *(models.Index(fields=["assignment", column, "id"]) for column in ("bias", "competence", "ratings")),
            *(
                models.Index(fields=["assignment"], condition=Q(**{note: True}), name=f"peer_review_{note}_raters")
                for note in ("erratic", "same_score", "changed")
            ),
        ]

    @property
    def details(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in DETAILS} | {"why_no_label": self.why_no_label or None}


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
