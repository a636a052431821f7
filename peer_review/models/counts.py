"""What a worker has counted in a very large course. `db/cached_counts.py` says when it may be shown."""

from django.db import models

from peer_review.models.assignments import Assignment
from peer_review.models.base import unique


class StoredCount(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=200)
    # Only numbers and our own keys.
    value = models.JSONField(null=True)
    # The assignment's and the course's, and the time, as the counting began.
    edition = models.UUIDField()
    course_edition = models.UUIDField()
    made_at = models.DateTimeField()
    # For a figure that changes with the time alone.
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [unique("count_once", "assignment", "name")]
