"""Assignments and their rubrics."""

import math
from typing import Any, Self
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from consensus_grading.consensus.methods import METHODS
from peer_review.models.base import ID_LENGTH, MAX_TEXT, between, check, one_of, unique
from peer_review.models.courses import Course

MAX_POINTS = 1_000_000
MAX_LEVELS = 100
MAX_REVIEWING_WEIGHT = 50


def validate_method(method: str) -> None:
    if method not in METHODS:
        raise ValidationError(_("“%(method)s” is not a grading method."), params={"method": method})


def validate_weight(weight: float) -> None:
    if not 0 <= weight <= MAX_POINTS:
        raise ValidationError(_("A weight runs from 0 to %(most)s."), params={"most": MAX_POINTS})


def validate_levels(levels: list[dict[str, Any]]) -> None:
    if not len({level["points"] for level in levels}) == len(levels) <= MAX_LEVELS:
        raise ValidationError(
            _("Give at most %(most)s levels, each with different points."), params={"most": MAX_LEVELS}
        )


class AssignmentState(models.TextChoices):
    OPEN = "open", _("Open")
    GRADING = "grading", _("Being graded")
    GRADED = "graded", _("Graded")
    FAILED = "failed", _("Grading failed")


class BlankMeaning(models.TextChoices):
    HOLD = "hold", _("Hold work that nobody scored on a criterion")
    ZERO = "zero", _("It counts as the lowest score")
    SKIP = "skip", _("It does not apply: grade the work on the other criteria")


class Assignment(models.Model):
    State = AssignmentState

    course = models.ForeignKey(
        Course, models.CASCADE, related_name="assignments", db_index=False, verbose_name=_("course")
    )
    external_id = models.CharField(_("id"), max_length=ID_LENGTH)
    title = models.CharField(_("title"), max_length=ID_LENGTH)
    instructions = models.TextField(_("instructions"), blank=True, validators=[MaxLengthValidator(MAX_TEXT)])
    # The range of the grade: the weighted sum of the criteria's ranges.
    low = models.FloatField(editable=False)
    high = models.FloatField(editable=False)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.OPEN, editable=False)
    closes_at = models.DateTimeField(_("grading closes"), null=True, blank=True)
    method = models.CharField(_("grading method"), max_length=40, default="consensus", validators=[validate_method])
    min_ratings = models.PositiveSmallIntegerField(
        _("fewest reviews for a grade"), default=2, validators=between(1, 100)
    )
    longest_wait_days = models.PositiveSmallIntegerField(
        _("longest hold, in days"), null=True, blank=True, validators=between(0, 3650)
    )
    blank_means = models.CharField(
        _("when a criterion has no score"), max_length=4, choices=BlankMeaning, default=BlankMeaning.HOLD
    )
    auto_release = models.BooleanField(_("release grades automatically"), default=False)
    rolling_minutes = models.PositiveIntegerField(
        _("minutes between gradings while open"), null=True, blank=True, validators=between(1, 525_600)
    )
    # Its part in the term's total.
    weight = models.FloatField(_("weight"), default=1, validators=[validate_weight])
    droppable = models.BooleanField(_("can be dropped"), default=True)
    # It has no grade, and its scores count for nothing. It is set together with the rubric, which then needs no score.
    feedback_only = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    ratings_changed_at = models.DateTimeField(null=True, editable=False)
    closed_at = models.DateTimeField(null=True, editable=False)
    released_at = models.DateTimeField(_("released"), null=True, editable=False)
    # Rises with each run and override, so that a release can tell whether its preview is still true.
    revision = models.PositiveIntegerField(default=0, editable=False)
    # New whenever anything in it may have changed.
    edition = models.UUIDField(default=uuid4, editable=False)

    class Meta:
        verbose_name = _("assignment")
        verbose_name_plural = _("assignments")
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
    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="criteria", db_index=False, verbose_name=_("assignment")
    )
    # What files and the API call it. The title can be reworded; this cannot.
    key = models.CharField(_("key"), max_length=ID_LENGTH)
    title = models.CharField(_("criterion"), max_length=ID_LENGTH)
    description = models.TextField(_("description"), blank=True, validators=[MaxLengthValidator(MAX_TEXT)])
    # Both are 0 where the criterion takes comments only.
    low = models.FloatField(_("lowest score"))
    high = models.FloatField(_("highest score"))
    weight = models.FloatField(_("weight"), default=1)
    # Described levels, as [{"points": 3, "label": "Good"}]. Empty for plain points.
    levels = models.JSONField(_("levels"), default=list, blank=True, validators=[validate_levels])
    comment_required = models.BooleanField(_("require a comment"), default=False)
    by_staff = models.BooleanField(_("staff mark this, and peers do not"), default=False)
    position = models.PositiveSmallIntegerField(_("position"), default=0)

    class Meta:
        verbose_name = _("criterion")
        verbose_name_plural = _("criteria")
        ordering = ["position", "id"]
        constraints = [
            unique("criterion_key", "assignment", "key"),
            check("criterion_scale", Q(low__lt=F("high"), weight__gt=0) | Q(low=0, high=0, by_staff=False)),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def takes_score(self) -> bool:
        return not self.low == self.high == 0

    @property
    def by_peers(self) -> bool:
        return self.takes_score and not self.by_staff

    def clean(self) -> None:
        bound = {"most": MAX_POINTS}
        if self.by_staff and not self.takes_score:
            raise ValidationError(_("Staff cannot mark a criterion that takes comments only."))
        if self.takes_score and not -MAX_POINTS <= self.low <= self.high - 1 / MAX_POINTS <= MAX_POINTS:
            raise ValidationError(_("The highest score must be above the lowest, and at most %(most)s."), params=bound)
        if not 1 / MAX_POINTS <= self.weight <= MAX_POINTS:
            raise ValidationError(_("The weight must be above zero, and at most %(most)s."), params=bound)
        if not all(self.low <= level["points"] <= self.high for level in self.levels):
            raise ValidationError(_("A level's points must be on its criterion's scale."))


class OptionalSettings(models.Model):
    """At most one row for each `assignment`. Without it, the defaults hold."""

    class Meta:
        abstract = True

    @classmethod
    def of(cls, assignment: Assignment) -> Self:
        own = {"assignment_id": assignment.pk}
        return cls._default_manager.filter(**own).first() or cls(**own)


class Policy(OptionalSettings):
    """An assignment without a row has the defaults."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="policy")
    # 0 allows no appeals.
    appeal_days = models.PositiveSmallIntegerField(_("days to appeal"), default=7, validators=between(0, 365))
    appeal_can_lower = models.BooleanField(default=False)
    # The reviewing grade's percentage of the final grade.
    reviewing_weight = models.PositiveSmallIntegerField(
        _("weight of the reviewing grade, in percent"), default=0, validators=between(0, MAX_REVIEWING_WEIGHT)
    )
    # For imported ratings, where nothing else says who skipped a review.
    expected_reviews = models.PositiveSmallIntegerField(
        _("reviews that each student was asked to write"), default=0, validators=between(0, 100)
    )
    # After an early close: whether a review that was cut short by it counts as missing.
    counts_unfinished = models.BooleanField(default=False)
    sends_mail = models.BooleanField(default=True)
    # The run that the newest reviewing grades rest on.
    scored_run = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name_plural = "policies"
        constraints = [check("reviewing_weight", Q(reviewing_weight__lte=MAX_REVIEWING_WEIGHT))]
