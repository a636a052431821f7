"""Who did what, and why."""

from dataclasses import dataclass
from typing import Literal

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.base import AppendOnly
from peer_review.models.courses import Course, Rater
from peer_review.models.ratings import Submission


@dataclass(frozen=True)
class Actor:
    """A Rater, a site operator's account, an API token, or the product itself, by our own key."""

    kind: Literal["person", "operator", "token", "system"]
    key: int | None = None

    @classmethod
    def of(cls, rater: Rater) -> "Actor":
        return cls("person", rater.pk)


SYSTEM = Actor("system")
# These actions give a released grade a new version for other systems to hear of, and show its student nothing new.
REISSUES = ("restore", "merge")


class AuditEntry(AppendOnly):
    course = models.ForeignKey(Course, models.CASCADE, related_name="audit_entries", verbose_name=_("course"))
    assignment = models.ForeignKey(
        Assignment, models.CASCADE, null=True, related_name="audit_entries", verbose_name=_("assignment")
    )
    submission = models.ForeignKey(
        Submission, models.CASCADE, null=True, related_name="audit_entries", verbose_name=_("submission")
    )
    action = models.CharField(_("action"), max_length=40)
    actor_kind = models.CharField(_("done by"), max_length=10)
    actor_key = models.BigIntegerField(_("key of who did it"), null=True)
    reason = models.TextField(_("reason"), blank=True)
    # Numbers and our own keys. Never a name or an outside id.
    details = models.JSONField(_("details"), default=dict)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit entries")
        indexes = [models.Index(fields=["actor_key"])]
