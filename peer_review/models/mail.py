"""The mail that people get from a course."""

from django.db import models
from django.utils import timezone

from peer_review.models.assignments import Assignment
from peer_review.models.base import one_of, unique
from peer_review.models.courses import Course, Rater


class NoticeKind(models.TextChoices):
    INVITATION = "invitation"
    LOST_LINK = "lost_link"
    CONFIRMATION = "confirmation"
    WORK_DUE = "work_due"
    FILE_NOT_SHOWN = "file_not_shown"
    REVIEWS_DUE = "reviews_due"
    TEAM_RATING_DUE = "team_rating_due"
    REVIEW_WANTED = "review_wanted"
    FEEDBACK_READY = "feedback_ready"
    RELEASED = "released"
    CHANGED = "changed"
    APPEAL_ANSWERED = "appeal_answered"


class NoticeState(models.TextChoices):
    WAITING = "waiting"
    # Handed to the mail server, whose answer may have been lost. It is never sent again.
    TAKEN = "taken"
    FAILED = "failed"
    NEEDLESS = "needless"


class Notice(models.Model):
    """One email to one person. Its address and words are looked up when it is sent."""

    Kind = NoticeKind
    State = NoticeState

    course = models.ForeignKey(Course, models.CASCADE, related_name="+", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="notices", db_index=False)
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    # Names the cause. A person gets one mail for each.
    key = models.CharField(max_length=80)
    # Where it went. Empty until it is sent.
    address = models.EmailField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    send_after = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [unique("notice_once", "rater", "key"), one_of("notice_state", "state", NoticeState)]
        indexes = [models.Index(fields=["course", "state", "send_after"])]
