"""The grading methods, tried side by side on one assignment."""

from django.db import models
from django.utils import timezone

from peer_review.models.assignments import Assignment


class Comparison(models.Model):
    """Asking again replaces the row. It holds figures only: no person's key or name."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="comparison")
    # One entry for each method tried so far. `domain.comparisons` describes them.
    methods = models.JSONField(default=list)
    ratings = models.PositiveIntegerField(default=0)
    checks = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    requested_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
