"""Imports that are under way. They hold personal data, so each row is deleted within hours."""

from django.db import models

from peer_review.models.assignments import Assignment
from peer_review.models.courses import Course


class Upload(models.Model):
    """A file between its upload and the confirmation of its preview."""

    class Kind(models.TextChoices):
        RATINGS = "ratings"
        STAFF = "staff"
        ROSTER = "roster"
        GRADEBOOK = "gradebook"

    course = models.ForeignKey(Course, models.CASCADE, related_name="uploads")
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=255)
    content = models.BinaryField()


class Pull(models.Model):
    """One fetch of peer reviews from a learning platform."""

    class State(models.TextChoices):
        RUNNING = "running"
        READY = "ready"
        DONE = "done"
        FAILED = "failed"

    course = models.ForeignKey(Course, models.CASCADE, related_name="pulls")
    address = models.URLField(max_length=2000)
    # With a username, `token` is a Moodle password. It is encrypted, and both are blanked as soon as the fetch ends.
    username = models.CharField(max_length=100, blank=True)
    token = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+")
    # What was taken in or what went wrong, one message a line.
    outcome = models.TextField(blank=True)
    # As JSON: what was fetched, until it is confirmed, and how it differs from what is here.
    fetched = models.TextField(blank=True)
    changes = models.TextField(blank=True)
