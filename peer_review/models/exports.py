"""A large export that a worker makes. Its file holds personal data, so it is deleted within hours."""

from uuid import uuid4

from django.db import models
from django.utils import timezone

from peer_review.models.assignments import Assignment
from peer_review.models.audit import Actor
from peer_review.models.base import unique
from peer_review.models.courses import Course

# In the storage of uploads, which web processes and workers share. Backups leave it out.
FOLDER = "peer_review/exports"


class Export(models.Model):
    """Before it is saved, it only says which file someone wants."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        READY = "ready"
        FAILED = "failed"

    course = models.ForeignKey(Course, models.CASCADE, related_name="exports")
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+")
    # A name from `domain.exports.kinds`, and its writer's keyword arguments.
    kind = models.CharField(max_length=20)
    options = models.JSONField(default=dict)
    language = models.CharField(max_length=20)
    # A digest of those four. A person has one export of each, however often they ask.
    key = models.CharField(max_length=32)
    actor_kind = models.CharField(max_length=10)
    actor_key = models.BigIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    percent_done = models.PositiveSmallIntegerField(default=0)
    # Why it was refused. Empty if the worker itself failed.
    problem = models.TextField(blank=True)
    # Names the file's folder, so that nobody can guess it where a host serves its uploads to all.
    token = models.UUIDField(default=uuid4, unique=True)
    file = models.FileField(max_length=200, blank=True)
    # Stands for the grades and the people as they were when the worker began to read, at `read_at`.
    stamp = models.CharField(max_length=32, blank=True)
    read_at = models.DateTimeField(null=True)
    downloaded = models.BooleanField(default=False)
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [unique("export_once", "course", "actor_kind", "actor_key", "key")]

    @property
    def by(self) -> Actor:
        return Actor(self.actor_kind, self.actor_key)  # type: ignore[arg-type]

    @property
    def is_under_way(self) -> bool:
        return self.state in (self.State.WAITING, self.State.RUNNING)
