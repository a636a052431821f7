"""Assignments and their rubrics."""

import math
from uuid import uuid4

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.base import ID_LENGTH, check, one_of, unique
from peer_review.models.courses import Course


class AssignmentState(models.TextChoices):
    OPEN = "open", _("Open")
    GRADING = "grading", _("Being graded")
    GRADED = "graded", _("Graded")
    FAILED = "failed", _("Grading failed")


class Assignment(models.Model):
    State = AssignmentState

    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments", db_index=False)
    external_id = models.CharField(_("id"), max_length=ID_LENGTH)
    title = models.CharField(_("title"), max_length=ID_LENGTH)
    instructions = models.TextField(_("instructions"), blank=True)
    # The range of the grade: the weighted sum of the criteria's ranges.
    low = models.FloatField(editable=False)
    high = models.FloatField(editable=False)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, editable=False)
    closes_at = models.DateTimeField(_("grading closes"), null=True, blank=True)
    method = models.CharField(_("grading method"), max_length=40, default="consensus")
    min_ratings = models.PositiveSmallIntegerField(_("fewest reviews for a grade"), default=2)
    longest_wait_days = models.PositiveSmallIntegerField(_("longest wait, in days"), null=True, blank=True)
    auto_release = models.BooleanField(_("release grades automatically"), default=False)
    rolling_minutes = models.PositiveIntegerField(_("minutes between gradings while open"), null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    ratings_changed_at = models.DateTimeField(null=True, editable=False)
    closed_at = models.DateTimeField(null=True, editable=False)
    released_at = models.DateTimeField(null=True, editable=False)
    # Rises with each run and override, so that a release can tell whether its preview is still true.
    revision = models.PositiveIntegerField(default=0, editable=False)
    # New whenever anything in it may have changed.
    edition = models.UUIDField(default=uuid4, editable=False)

    class Meta:
        constraints = [
            unique("assignment_id", "course", "external_id"),
            check("assignment_scale", Q(low__lt=F("high"))),
            check("assignment_min_ratings", Q(min_ratings__gte=1)),
            check(
                "assignment_closed",
                Q(state="open", closed_at__isnull=True) | (~Q(state="open") & Q(closed_at__isnull=False)),
            ),
            one_of("assignment_state", "state", AssignmentState),
        ]
        indexes = [models.Index(fields=["state", "closes_at"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("peer_review:assignment", args=[self.course.slug, self.pk])

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def decimals(self) -> int:
        """Two places, or more where that would leave the scale with fewer than 200 steps."""
        return max(2, math.ceil(math.log10(200 / (self.high - self.low))))


class Criterion(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="criteria", db_index=False)
    # What files and the API call it. The title can be reworded; this cannot.
    key = models.CharField(max_length=ID_LENGTH)
    title = models.CharField(_("criterion"), max_length=ID_LENGTH)
    description = models.TextField(_("description"), blank=True)
    low = models.FloatField(_("lowest score"))
    high = models.FloatField(_("highest score"))
    weight = models.FloatField(_("weight"), default=1)
    # Described levels, as [{"points": 3, "label": "Good"}]. Empty for plain points.
    levels = models.JSONField(default=list, blank=True)
    comment_required = models.BooleanField(_("require a comment"), default=False)
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position", "id"]
        verbose_name_plural = "criteria"
        constraints = [
            unique("criterion_key", "assignment", "key"),
            check("criterion_scale", Q(low__lt=F("high"), weight__gt=0)),
        ]

    def __str__(self) -> str:
        return self.title


MAX_REVIEWING_WEIGHT = 50


class Policy(models.Model):
    """An assignment without a row has the defaults."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="policy")
    # 0 allows no appeals.
    appeal_days = models.PositiveSmallIntegerField(default=7)
    appeal_can_lower = models.BooleanField(default=False)
    # The reviewing grade's percentage of the final grade.
    reviewing_weight = models.PositiveSmallIntegerField(default=0)
    # For imported ratings, where nothing else says who skipped a review.
    expected_reviews = models.PositiveSmallIntegerField(default=0)
    sends_mail = models.BooleanField(default=True)
    # The run that the newest reviewing grades rest on.
    scored_run = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name_plural = "policies"
        constraints = [check("reviewing_weight", Q(reviewing_weight__lte=MAX_REVIEWING_WEIGHT))]

    @classmethod
    def of(cls, assignment: Assignment) -> "Policy":
        return cls.objects.filter(assignment=assignment).first() or cls(assignment_id=assignment.pk)
