"""Webhooks, and the log of what they were sent."""

from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.api_tokens import ONE_OWNER, ApiPlatform, ApiToken
from peer_review.models.appeals import Appeal
from peer_review.models.assignments import Assignment
from peer_review.models.audit import AuditEntry
from peer_review.models.base import check, one_of
from peer_review.models.courses import Course
from peer_review.models.grading import GradingRun
from peer_review.models.ratings import Review, Submission

URL_LENGTH = 2000


class Event(models.TextChoices):
    CLOSED = "assignment.closed", _("Grading closed")
    GRADED = "assignment.graded", _("Grades computed")
    FAILED = "assignment.failed", _("Grading failed")
    RELEASED = "grades.released", _("Grades released")
    CHANGED = "grades.changed", _("Released grades changed")
    FLAGGED = "comments.flagged", _("Comments flagged")
    HANDED_IN = "work.handed_in", _("Work handed in")
    REVIEWED = "review.submitted", _("Review handed in")
    STUCK = "work.stuck", _("A self-paced student is stuck")
    APPEALED = "appeal.made", _("Appeal made")
    ANSWERED = "appeal.answered", _("Appeal answered")


class Webhook(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="webhooks")
    platform = models.ForeignKey(ApiPlatform, models.CASCADE, null=True, related_name="webhooks")
    # The token that subscribed, if any. Revoking a leaked token must also stop what it set up.
    token = models.ForeignKey(ApiToken, models.CASCADE, null=True, related_name="+")
    url = models.CharField(max_length=URL_LENGTH)
    events = models.JSONField()
    encrypted_secret = models.TextField()
    # The receiver answered 410, which asks for no more messages.
    gone = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [check("webhook_has_one_owner", ONE_OWNER)]

    @property
    def is_paused(self) -> bool:
        return self.gone or bool(self.token and self.token.revoked_at)

    @property
    def event_labels(self) -> list[str]:
        return [str(Event(event).label) for event in self.events]


class DeliveryState(models.TextChoices):
    PENDING = "pending", _("Waiting")
    DELIVERED = "delivered", _("Delivered")
    FAILED = "failed", _("Failed")


class Problem(models.TextChoices):
    STATUS = "status", _("The receiver answered with an error or a redirect.")
    TIMEOUT = "timeout", _("The receiver took too long to answer.")
    UNREACHABLE = "unreachable", _("The receiver could not be reached.")
    CERTIFICATE = "certificate", _("The receiver's certificate is not trusted.")
    PROXY = "proxy", _("This site's proxy could not be reached, or refused the address.")
    GONE = "gone", _("The receiver asked for no more messages.")
    PRIVATE = "private", _("The address is on a private network. A site operator can allow it.")
    PAUSED = "paused", _("The token that set up this webhook was revoked.")
    SECRET = "secret", _("The site's secret key has changed. Remove this webhook and add it again.")


class Delivery(models.Model):
    """One event for one webhook. It holds our own keys only: the payload is built when it is sent."""

    State = DeliveryState

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    message_id = models.UUIDField(default=uuid4)
    event = models.CharField(max_length=30, choices=Event)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+")
    # The cause: a run, the audit entry of a release, a range of flags' keys, or work and its review or appeal.
    run = models.ForeignKey(GradingRun, models.CASCADE, null=True, related_name="+")
    entry = models.ForeignKey(AuditEntry, models.CASCADE, null=True, related_name="+")
    first_flag = models.BigIntegerField(null=True)
    last_flag = models.BigIntegerField(null=True)
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="+")
    review = models.ForeignKey(Review, models.CASCADE, null=True, related_name="+")
    appeal = models.ForeignKey(Appeal, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    next_attempt_at = models.DateTimeField(null=True, default=timezone.now)
    attempted_at = models.DateTimeField(null=True)
    status_code = models.PositiveSmallIntegerField(null=True)
    problem = models.CharField(max_length=12, choices=Problem, blank=True)

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [one_of("delivery_state", "state", DeliveryState)]
        indexes = [models.Index(fields=["webhook", "id"]), models.Index(fields=["webhook", "created_at"])]

    @property
    def header_id(self) -> str:
        return f"msg_{self.message_id.hex}"
