"""What a peer review that runs in the product needs beyond its assignment, submissions and reviews."""

import uuid
from datetime import UTC, datetime, timedelta
from typing import Literal

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.base import ID_LENGTH, between, check, unique
from peer_review.models.courses import Rater
from peer_review.models.ratings import Review, Submission

DATED = "dated"
MAX_EXTRA_DAYS = 60
MAX_TEAM_NAME = 100
# A plan without deadlines has these, which never come. So nobody in it is late, reminded or in need of more days.
NEVER = datetime(9000, 1, 1, tzinfo=UTC)
NO_DEADLINES = {"submit_by": NEVER, "review_by": NEVER + timedelta(days=1)}

Phase = Literal["upcoming", "submitting", "reviewing", "catching_up", "closed"]


class Plan(models.Model):
    """The dates and rules of a peer review. An assignment that only imports ratings has none."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="plan")
    # A key of `domain.reviewing.workflows.WORKFLOWS`. It never changes.
    kind = models.CharField(max_length=20, default=DATED, editable=False)
    opens_at = models.DateTimeField(null=True, blank=True)
    submit_by = models.DateTimeField()
    review_by = models.DateTimeField()
    reviews_each = models.PositiveSmallIntegerField(_("reviews per student"), default=4, validators=between(1, 20))
    accepts_text = models.BooleanField(default=True)
    accepts_link = models.BooleanField(default=False)
    accepts_files = models.BooleanField(default=True)
    accepts_late_work = models.BooleanField(default=True)
    comment_required = models.BooleanField(default=True)
    min_comment_words = models.PositiveSmallIntegerField(
        _("least words in a required comment"), null=True, blank=True, validators=between(0, 500)
    )
    self_assessment = models.BooleanField(default=False)
    within_sections = models.BooleanField(default=False)
    # Authors read each screened comment once their own reviews are done, ahead of any release.
    early_feedback = models.BooleanField(default=False)
    revises = models.ForeignKey(Assignment, models.SET_NULL, null=True, blank=True, related_name="revisions")
    # In a self-paced peer review, a learner whose grade is below the pass mark can use another attempt.
    attempts = models.PositiveSmallIntegerField(_("attempts allowed"), default=1, validators=between(1, 20))
    pass_percent = models.PositiveSmallIntegerField(_("pass mark, in percent"), default=50, validators=between(1, 100))
    # The assignment's `min_ratings` as it was set, while too few `reviews_each` hold it lower.
    min_ratings_wanted = models.PositiveSmallIntegerField(null=True, editable=False)

    class Meta:
        constraints = [
            check("plan_dates", Q(submit_by__lt=F("review_by"))),
            check("plan_reviews", Q(reviews_each__gte=1)),
            check("plan_accepts_work", Q(accepts_text=True) | Q(accepts_link=True) | Q(accepts_files=True)),
        ]

    def clean(self) -> None:
        faults = [
            (self.opens_at and self.opens_at >= self.submit_by, _("The assignment must open before the work is due.")),
            (self.submit_by >= self.review_by, _("Reviews must be due after the work is.")),
            (
                not (self.accepts_text or self.accepts_link or self.accepts_files),
                _("Choose at least one way to hand in work."),
            ),
        ]
        if problems := [message for fault, message in faults if fault]:
            raise ValidationError(problems)

    @property
    def has_deadlines(self) -> bool:
        return self.submit_by != NEVER

    @property
    def phase(self) -> Phase:
        """Where the class is. A student with an extension may be a phase behind."""
        now, assignment = timezone.now(), self.assignment
        if not assignment.is_open or (assignment.closes_at and assignment.closes_at <= now):
            return "closed"
        if self.opens_at and now < self.opens_at:
            return "upcoming"
        if not self.has_deadlines:
            return "reviewing"
        return "submitting" if now < self.submit_by else "reviewing" if now < self.review_by else "catching_up"

    def within_grading(self, moment: datetime) -> datetime:
        """No deadline outlasts the close of grading."""
        return min(moment, self.assignment.closes_at or moment)


class Accommodation(models.Model):
    """A student's extra days on every deadline in their course."""

    student = models.OneToOneField(Rater, models.CASCADE, related_name="accommodation")
    extra_days = models.PositiveSmallIntegerField(_("extra days"), validators=between(0, MAX_EXTRA_DAYS))


class Extension(models.Model):
    """One student's later deadlines. An empty one is the class's. Where they have two, the later holds."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="extensions", db_index=False)
    student = models.ForeignKey(Rater, models.CASCADE, related_name="extensions")
    submit_by = models.DateTimeField(null=True, blank=True)
    review_by = models.DateTimeField(null=True, blank=True)
    # Null for one that staff gave here. Otherwise it follows from accommodations: this many days are the student's own.
    standing_days = models.PositiveSmallIntegerField(null=True, editable=False)

    class Meta:
        constraints = [
            unique("extension_once", "assignment", "student", where=Q(standing_days=None)),
            unique("standing_extension_once", "assignment", "student", where=Q(standing_days__isnull=False)),
        ]
        indexes = [models.Index(fields=["assignment", "student"])]


class TeamMember(models.Model):
    """Students with the same `team` number hand in one piece of work."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="team_members", db_index=False)
    student = models.ForeignKey(Rater, models.CASCADE, related_name="team_places")
    team = models.PositiveIntegerField()
    # The same for every member.
    team_name = models.CharField(max_length=MAX_TEAM_NAME, blank=True)
    # The `sort_key` of the name. Teams that have none come first, by number.
    sort_name = models.CharField(max_length=ID_LENGTH, default="", editable=False)

    class Meta:
        constraints = [unique("one_team", "assignment", "student")]
        indexes = [
            models.Index(fields=["assignment", "team"]),
            models.Index(fields=["assignment", "sort_name", "team", "id"]),
        ]

    @staticmethod
    def numbered(number: int) -> str:
        return _("Team %(number)s") % {"number": number}

    @property
    def title(self) -> str:
        return self.team_name or self.numbered(self.team)


class KeptApart(models.Model):
    """Two people who never review each other, in any assignment of their course."""

    first = models.ForeignKey(Rater, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Rater, models.CASCADE, related_name="+")

    class Meta:
        constraints = [unique("kept_apart_once", "first", "second")]


class HandIn(models.Model):
    """The standing of a submission that was handed in here."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="hand_in")
    changed_at = models.DateTimeField(default=timezone.now)
    # Set once an author has opened a classmate's work, or a classmate has opened this.
    locked = models.BooleanField(default=False)
    # Staff gave it back, so it can be handed in once more, locked or not.
    returned = models.BooleanField(default=False)
    # In a revision: what the authors say that they changed.
    changes = models.TextField(blank=True, default="")


def _storage_name(_row: models.Model, _name: str) -> str:
    key = uuid.uuid4().hex
    return f"peer_review/work/{key[:2]}/{key}"


class Attachment(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="attachments")
    file = models.FileField(upload_to=_storage_name)
    # As the author named it. Never shown to a reviewer.
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["id"]


class Handout(models.Model):
    """A file that comes with the instructions, which can show it or link to it by its name."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="handouts", db_index=False)
    file = models.FileField(upload_to=_storage_name)
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["id"]
        constraints = [unique("handout_once", "assignment", "name")]


class Draft(models.Model):
    """What one browser tab has typed and not handed in: for a review, a staff grade, or else the student's own work."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+")
    student = models.ForeignKey(Rater, models.CASCADE, related_name="drafts")
    review = models.ForeignKey(Review, models.CASCADE, null=True, related_name="drafts")
    # The work that a member of staff is grading. They have no review until they save one.
    assessed = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="+")
    tab = models.CharField(max_length=40)
    values = models.JSONField()
    saved_at = models.DateTimeField(default=timezone.now)


class OptionalReview(models.Model):
    """Marks a review that is a favour: leaving it undone never counts against the student."""

    review = models.OneToOneField(Review, models.CASCADE, related_name="optional")
    created_at = models.DateTimeField(default=timezone.now)


class UnreadableReport(models.Model):
    """A reviewer could not read the work, and gave the review back."""

    review = models.OneToOneField(Review, models.CASCADE, related_name="unreadable")
    note = models.TextField()
    settled = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
