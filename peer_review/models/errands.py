"""What exports and long actions share: someone asks, a worker does it, and a page follows the worker."""

from django.db import models
from django.utils import timezone

from peer_review.models.audit import Actor


class ErrandState(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    READY = "ready"
    FAILED = "failed"


UNDER_WAY = (ErrandState.WAITING, ErrandState.RUNNING)


class Errand(models.Model):
    """Before it is saved, it only says what someone wants."""

    State = ErrandState

    # A name from its feature's `KINDS`, and that function's keyword arguments.
    kind = models.CharField(max_length=20)
    options = models.JSONField(default=dict)
    language = models.CharField(max_length=20)
    actor_kind = models.CharField(max_length=10)
    actor_key = models.BigIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    # Why it was refused. Empty if the worker itself failed.
    problem = models.TextField(blank=True)
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def by(self) -> Actor:
        return Actor(self.actor_kind, self.actor_key)  # type: ignore[arg-type]

    @property
    def is_under_way(self) -> bool:
        return self.state in UNDER_WAY
