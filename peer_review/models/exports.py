"""A large export that a worker makes. Its file holds personal data, so it is deleted within hours."""

from uuid import uuid4

from django.db import models

from peer_review.models.assignments import Assignment
from peer_review.models.base import unique
from peer_review.models.courses import Course
from peer_review.models.errands import Errand

# In the storage of uploads, which web processes and workers share. Backups leave it out.
FOLDER = "peer_review/exports"


class Export(Errand):
    course = models.ForeignKey(Course, models.CASCADE, related_name="exports")
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+")
    # A digest of the assignment, kind, options and language. A person has one export of each, however often they ask.
    key = models.CharField(max_length=32)
    percent_done = models.PositiveSmallIntegerField(default=0)
    # Names the file's folder, so that nobody can guess it where a host serves its uploads to all.
    token = models.UUIDField(default=uuid4, unique=True)
    file = models.FileField(max_length=200, blank=True)
    # Stands for the grades and the people as they were when the worker began to read, at `read_at`.
    stamp = models.CharField(max_length=32, blank=True)
    read_at = models.DateTimeField(null=True)
    downloaded = models.BooleanField(default=False)

    class Meta:
        constraints = [unique("export_once", "course", "actor_kind", "actor_key", "key")]
