"""Each piece of work's newest grade, its released one, and how that changed. A student's own is a StudentGrade."""

from typing import Any

from django.db import models
from django.db.models import Case, F, Q, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.audit import AuditEntry
from peer_review.models.base import AppendOnly, Row, check, unique
from peer_review.models.grading import Result
from peer_review.models.ratings import Submission


class Override(AppendOnly):
    """Staff set one grade. Its audit entry says who and why."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="overrides")
    entry = models.OneToOneField(AuditEntry, models.CASCADE, related_name="+")
    value = models.FloatField()
    # From an appeal that could not lower the grade: a higher computed grade counts instead.
    at_least = models.BooleanField(default=False)


ON_HOLD = Q(held=True) | Q(blocked="undecided")
DIFFERS = Q(released_value__isnull=True) | ~Q(released_value=F("value"))
KEPT = Q(blocked="kept") | Q(declined__isnull=False, declined=F("value"))
# Plain conditions, so that the database can tell how many rows meet them and use the indexes below.
WITH_STATUS = {
    "held": ON_HOLD,
    "ready": ~ON_HOLD & Q(released_value=None),
    "released": ~ON_HOLD & Q(released_value=F("value")),
    "changed": ~ON_HOLD & DIFFERS & Q(released_value__isnull=False),
}
STATUS = Case(*(When(condition, then=Value(name)) for name, condition in WITH_STATUS.items()))


class GradeQuerySet(models.QuerySet["Grade"]):
    def with_status(self, status: str) -> "GradeQuerySet":
        return self.filter(WITH_STATUS[status])

    def held_for_staff(self) -> "GradeQuerySet":
        """In an open self-paced peer review, most held work is only awaiting its turn, or the next run."""
        in_turn = Q(submission__queued__standing__in=["reviewing", "waiting", "aside"])
        # Once reviewed, work needs staff only if a run has read all its reviews and still found no grade.
        gradable = Q(value__isnull=False) | Q(ratings__lt=F("submission__queued__received"))
        in_turn |= Q(submission__queued__standing="ready") & gradable
        return self.filter(held=True).exclude(in_turn, assignment__state="open")

    def releasable(self) -> "GradeQuerySet":
        """Grades that a release would show for the first time, or change."""
        return self.filter(DIFFERS & ~ON_HOLD & ~KEPT)

    def falling(self) -> "GradeQuerySet":
        return self.releasable().filter(value__lt=F("released_value"))

    def kept(self) -> "GradeQuerySet":
        """Grades that stay unreleased because an instructor chose to keep a higher one."""
        return self.filter(DIFFERS & ~ON_HOLD & KEPT)


def _often_empty_key(model: type[Row], label: Any) -> "models.ForeignKey[Row | None, Row | None]":
    """Its index is in `Meta`, and leaves out the empty ones, which every run would otherwise write again."""
    return models.ForeignKey(model, models.RESTRICT, null=True, related_name="+", db_index=False, verbose_name=label)


class Grade(models.Model):
    class Status(models.TextChoices):
        HELD = "held", _("Held")
        READY = "ready", _("Not released")
        RELEASED = "released", _("Released")
        CHANGED = "changed", _("Changed since release")

    class Block(models.TextChoices):
        """Why work counts for none of its authors."""

        UNDECIDED = "undecided", _("Held: which work counts?")
        KEPT = "kept", _("Higher grade kept")

    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="grades", db_index=False, verbose_name=_("assignment")
    )
    submission = models.OneToOneField(Submission, models.CASCADE, related_name="grade", verbose_name=_("submission"))

    # The newest grade: the override if there is one, or else the result's. Empty without either.
    result = models.ForeignKey(Result, models.RESTRICT, null=True, related_name="+", verbose_name=_("result"))
    override = _often_empty_key(Override, _("override"))
    value = models.FloatField(_("grade"), null=True)
    held = models.BooleanField(_("held"), default=False)
    blocked = models.CharField(_("blocked"), max_length=10, choices=Block, blank=True, default="")
    # The lower grade that an instructor declined to release.
    declined = models.FloatField(_("declined grade"), null=True)

    # Copied from the result, so that an index can sort a large class by them.
    mean = models.FloatField(_("average"), null=True)
    median = models.FloatField(_("median"), null=True)
    ratings = models.PositiveIntegerField(_("ratings"), default=0)
    adjustment = models.FloatField(_("adjustment"), null=True)
    check_priority = models.FloatField(_("priority for a spot check"), null=True)

    # Only `publish` moves these.
    released_result = _often_empty_key(Result, _("released result"))
    released_override = _often_empty_key(Override, _("released override"))
    released_value = models.FloatField(_("released grade"), null=True)
    released_at = models.DateTimeField(_("released"), null=True)
    version = models.PositiveIntegerField(_("version"), default=0)

    changed_at = models.DateTimeField(_("changed"), default=timezone.now)

    objects = GradeQuerySet.as_manager()

    class Meta:
        verbose_name = _("grade")
        verbose_name_plural = _("grades")
        constraints = [
            check("grade_has_source", Q(value__isnull=True) | Q(result__isnull=False) | Q(override__isnull=False)),
            check("no_grade_is_held", Q(value__isnull=False) | Q(held=True)),
            check(
                "released_grade_has_version",
                Q(released_value__isnull=True, version=0) | Q(released_value__isnull=False, version__gte=1),
            ),
            check(
                "released_grade_has_source",
                Q(released_value__isnull=True) | Q(released_result__isnull=False) | Q(released_override__isnull=False),
            ),
        ]
        indexes = [
            *(
                models.Index(fields=["assignment", column, "id"])
                for column in ("value", "mean", "median", "ratings", "adjustment", "changed_at", "check_priority")
            ),
            *(
                models.Index(fields=[key], condition=Q(**{f"{key}__isnull": False}), name=f"peer_review_{key}s")
                for key in ("override", "released_result", "released_override")
            ),
            models.Index(fields=["assignment"], condition=Q(held=True), name="peer_review_held_grades"),
            models.Index(fields=["assignment"], condition=~Q(blocked=""), name="peer_review_blocked_grades"),
            models.Index(fields=["assignment"], condition=DIFFERS, name="peer_review_unreleased_grades"),
        ]

    @property
    def status(self) -> "Grade.Status":
        if self.held or self.blocked == self.Block.UNDECIDED:
            return self.Status.HELD
        if self.released_value is None:
            return self.Status.READY
        return self.Status.RELEASED if self.released_value == self.value else self.Status.CHANGED

    @property
    def is_kept(self) -> bool:
        waiting = self.status in (self.Status.READY, self.Status.CHANGED)
        return waiting and (self.blocked == self.Block.KEPT or self.declined == self.value)

    def get_status_display(self) -> str:
        if self.is_kept:
            return str(self.Block.KEPT.label)
        return str(self.Block.UNDECIDED.label if self.blocked == self.Block.UNDECIDED else self.status.label)


class GradeVersion(AppendOnly):
    """A grade as it was released. Its audit entry says who released it and why."""

    grade = models.ForeignKey(Grade, models.CASCADE, related_name="versions", db_index=False)
    entry = models.ForeignKey(AuditEntry, models.CASCADE, related_name="versions")
    version = models.PositiveIntegerField()
    first = models.BooleanField(default=False)
    value = models.FloatField()
    result = models.ForeignKey(Result, models.RESTRICT, null=True, related_name="+")

    class Meta:
        constraints = [unique("grade_version_once", "grade", "version")]
