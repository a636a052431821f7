"""Each submission's newest grade, the one its authors see, and how that changed."""

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.audit import AuditEntry
from peer_review.models.base import AppendOnly, check, unique
from peer_review.models.grading import Result
from peer_review.models.ratings import Submission


class Override(AppendOnly):
    """Staff set one grade. Its audit entry says who and why."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="overrides")
    entry = models.OneToOneField(AuditEntry, models.CASCADE, related_name="+")
    value = models.FloatField()


class GradeQuerySet(models.QuerySet["Grade"]):
    def with_status(self, status: str) -> "GradeQuerySet":
        conditions: dict[str, Q] = {
            Grade.Status.HELD: Q(held=True),
            Grade.Status.READY: Q(held=False, released_value=None),
            Grade.Status.RELEASED: Q(held=False, released_value=F("value")),
            Grade.Status.CHANGED: Q(held=False, released_value__isnull=False) & ~Q(released_value=F("value")),
        }
        return self.filter(conditions[status])

    def releasable(self) -> "GradeQuerySet":
        """Grades that a release would show for the first time, or change."""
        return self.filter(
            Q(released_value__isnull=True) | ~Q(released_value=F("value")), held=False, value__isnull=False
        )

    def falling(self) -> "GradeQuerySet":
        return self.releasable().filter(value__lt=F("released_value"))


class Grade(models.Model):
    class Status(models.TextChoices):
        HELD = "held", _("Held: too few reviews")
        READY = "ready", _("Not released")
        RELEASED = "released", _("Released")
        CHANGED = "changed", _("Changed since release")

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="grades", db_index=False)
    submission = models.OneToOneField(Submission, models.CASCADE, related_name="grade")

    # The newest grade: the override if there is one, or else the result's. Empty without either.
    result = models.ForeignKey(Result, models.RESTRICT, null=True, related_name="+")
    override = models.ForeignKey(Override, models.RESTRICT, null=True, related_name="+")
    value = models.FloatField(null=True)
    held = models.BooleanField(default=False)

    # Copied from the result, so that an index can sort a large class by them.
    mean = models.FloatField(null=True)
    median = models.FloatField(null=True)
    ratings = models.PositiveIntegerField(default=0)
    adjustment = models.FloatField(null=True)
    check_priority = models.FloatField(null=True)

    # What the authors see. Only a release moves these.
    released_result = models.ForeignKey(Result, models.RESTRICT, null=True, related_name="+")
    released_override = models.ForeignKey(Override, models.RESTRICT, null=True, related_name="+")
    released_value = models.FloatField(null=True)
    released_at = models.DateTimeField(null=True)
    version = models.PositiveIntegerField(default=0)

    changed_at = models.DateTimeField(default=timezone.now)

    objects = GradeQuerySet.as_manager()

    class Meta:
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
            models.Index(fields=["assignment"], condition=Q(held=True), name="peer_review_held_grades"),
        ]

    @property
    def status(self) -> "Grade.Status":
        if self.held:
            return self.Status.HELD
        if self.released_value is None:
            return self.Status.READY
        return self.Status.RELEASED if self.released_value == self.value else self.Status.CHANGED


class GradeVersion(AppendOnly):
    """A grade as it was released. Its audit entry says who released it and why."""

    grade = models.ForeignKey(Grade, models.CASCADE, related_name="versions", db_index=False)
    entry = models.ForeignKey(AuditEntry, models.CASCADE, related_name="versions")
    version = models.PositiveIntegerField()
    value = models.FloatField()
    result = models.ForeignKey(Result, models.RESTRICT, null=True, related_name="+")

    class Meta:
        constraints = [unique("grade_version_once", "grade", "version")]
