"""Where an assignment's reviews were pulled from."""

from django.db import models

from peer_review.models.assignments import Assignment
from peer_review.models.base import ID_LENGTH


class PullSource(models.Model):
    """What the next pull needs in order to tell what has changed."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="pull_source")
    key = models.CharField(max_length=ID_LENGTH)
    address = models.URLField(max_length=2000)
    # Each criterion's key, by the platform's id for it.
    criteria = models.JSONField(default=dict)
    # The keys of the reviews that pulls brought. Only these can be gone from the platform.
    reviews = models.JSONField(default=list)
