"""The queue of a self-paced peer review."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.ratings import Submission

SELF_PACED = "self_paced"


class Standing(models.TextChoices):
    REVIEWING = "reviewing", _("Writing their reviews")
    WAITING = "waiting", _("Waiting for reviews")
    STUCK = "stuck", _("Stuck without enough reviews")
    READY = "ready", _("Reviewed")
    ASIDE = "aside", _("Given back, or left the course")


class QueuedWork(models.Model):
    """What follows from one piece of work's reviews, stored so that an index can find the next to hand out."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="queued")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="queue", db_index=False)
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.REVIEWING)
    # The lowest goes first. Empty while the work is not handed out.
    priority = models.FloatField(null=True)
    received = models.PositiveIntegerField(default=0)
    # When its author had done their own reviews, or was excused from them.
    finished_at = models.DateTimeField(null=True)
    # When a lease lapses or a wait ends.
    recount_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["assignment", "priority", "id"]),
            models.Index(fields=["recount_at"], condition=Q(recount_at__isnull=False), name="peer_review_to_recount"),
        ]
