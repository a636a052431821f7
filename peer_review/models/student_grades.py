"""Each student's grade for an assignment, with its parts. Every page, file and platform reads it from here."""

from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment, OptionalSettings
from peer_review.models.audit import AuditEntry
from peer_review.models.base import AppendOnly, between, check, unique
from peer_review.models.courses import Rater
from peer_review.models.grades import Override
from peer_review.models.grading import Result
from peer_review.models.ratings import Submission

MAX_GRACE_MINUTES = 7 * 24 * 60

# The columns of one side. The released side has `released_` before each.
SIDE = (
    *("state", "submission_id", "result_id", "override_id", "work", "factor"),
    *("reviewing", "reviewing_weight", "days_late", "late_percent", "penalty", "value"),
)


class GradeState(models.TextChoices):
    NONE = "none", _("No grade")
    GRADED = "graded", _("Graded")
    HELD = "held", _("Held")
    MISSING = "missing", _("Zero for missing work")
    EXCUSED = "excused", _("Excused")


class GradeStatus(models.TextChoices):
    """How the pending side stands to the released one."""

    HELD = "held", _("Held")
    UNDECIDED = "undecided", _("Held: which work counts?")
    READY = "ready", _("Not released")
    CHANGED = "changed", _("Changed since release")
    FALLING = "falling", _("Would go down")
    KEPT = "kept", _("Higher grade kept")
    RELEASED = "released", _("Released")


RELEASABLE = (GradeStatus.READY, GradeStatus.CHANGED, GradeStatus.FALLING)


class StudentGradeQuerySet(models.QuerySet["StudentGrade"]):
    def shown(self) -> "StudentGradeQuerySet":
        """The student sees a grade, or that they are excused."""
        return self.exclude(released_state=GradeState.NONE)

    def present(self) -> "StudentGradeQuerySet":
        """Leaves out the rows that only keep a history."""
        return self.exclude(state=GradeState.NONE, released_state=GradeState.NONE)

    def releasable(self) -> "StudentGradeQuerySet":
        return self.filter(status__in=RELEASABLE)

    def falling(self) -> "StudentGradeQuerySet":
        return self.filter(status=GradeStatus.FALLING)


def _copied_key(model: type[models.Model], label: Any) -> "models.ForeignKey[Any, Any]":
    """The work's Grade or one of its versions holds the same key and protects its row, so this needs no index."""
    return models.ForeignKey(
        model, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False, verbose_name=label
    )


class StudentGrade(models.Model):
    """Only `refresh_pending` works out the pending side, and only `publish` moves the released one."""

    State, Status = GradeState, GradeStatus

    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="student_grades", db_index=False, verbose_name=_("assignment")
    )
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="grades", verbose_name=_("person"))

    # What an instructor decided for this student.
    chosen = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+", verbose_name=_("chosen work"))
    if_missing = models.CharField(_("if work is missing"), max_length=10, choices=State, default=State.NONE)
    penalty_waived = models.BooleanField(_("penalty waived"), default=False)
    # The lower grade that they declined to release.
    declined = models.FloatField(_("declined grade"), null=True)

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.RELEASED)

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.NONE)
    submission = models.ForeignKey(
        Submission, models.SET_NULL, null=True, related_name="pending_grades", verbose_name=_("submission")
    )
    result = _copied_key(Result, _("result"))
    override = _copied_key(Override, _("override"))
    # The work's grade, which is the override's if there is one.
    work = models.FloatField(_("grade for the work"), null=True)
    # Multiplies the work's grade for one member of a team.
    factor = models.FloatField(_("team factor"), default=1)
    # On the assignment's scale. It counts for `reviewing_weight` percent.
    reviewing = models.FloatField(_("reviewing grade"), null=True)
    reviewing_weight = models.PositiveSmallIntegerField(_("weight of reviewing"), default=0)
    days_late = models.PositiveIntegerField(_("days late"), default=0)
    # What the rule takes, in percent of full marks, and the points that this came to.
    late_percent = models.FloatField(_("penalty in percent"), default=0)
    penalty = models.FloatField(_("penalty"), default=0)
    value = models.FloatField(_("grade"), null=True)

    released_state = models.CharField(_("released state"), max_length=10, choices=State, default=State.NONE)
    released_submission = models.ForeignKey(
        Submission, models.RESTRICT, null=True, related_name="released_grades", verbose_name=_("released submission")
    )
    released_result = _copied_key(Result, _("released result"))
    released_override = _copied_key(Override, _("released override"))
    released_work = models.FloatField(_("released grade for the work"), null=True)
    released_factor = models.FloatField(_("released team factor"), default=1)
    released_reviewing = models.FloatField(_("released reviewing grade"), null=True)
    released_reviewing_weight = models.PositiveSmallIntegerField(_("released weight of reviewing"), default=0)
    released_days_late = models.PositiveIntegerField(_("released days late"), default=0)
    released_late_percent = models.FloatField(_("released penalty in percent"), default=0)
    released_penalty = models.FloatField(_("released penalty"), default=0)
    released_value = models.FloatField(_("released grade"), null=True)

    version = models.PositiveIntegerField(_("version"), default=0)
    released_at = models.DateTimeField(_("released"), null=True)
    # When they first saw this grade for the work itself. The time to appeal runs from here.
    work_released_at = models.DateTimeField(_("time to appeal began"), null=True)

    objects = StudentGradeQuerySet.as_manager()

    class Meta:
        verbose_name = _("student's grade")
        verbose_name_plural = _("students' grades")
        constraints = [
            unique("student_grade_once", "assignment", "rater"),
            check("shown_grade_has_version", Q(released_state="none") | Q(version__gte=1)),
        ]
        indexes = [
            models.Index(fields=["assignment", "status"]),
            models.Index(fields=["assignment"], condition=Q(days_late__gt=0), name="peer_review_late_grades"),
        ]

    def side(self, *, released: bool) -> dict[str, Any]:
        return {name: getattr(self, f"released_{name}" if released else name) for name in SIDE}

    @property
    def standing(self) -> dict[str, Any]:
        """The side that staff should read: the pending one, unless they declined it."""
        return self.side(released=self.status == self.Status.KEPT)


class StudentGradeVersion(AppendOnly):
    """A student's grade as it was released. Its audit entry says who released it and why."""

    grade = models.ForeignKey(StudentGrade, models.CASCADE, related_name="versions", db_index=False)
    entry = models.ForeignKey(AuditEntry, models.CASCADE, related_name="student_versions")
    version = models.PositiveIntegerField()
    first = models.BooleanField()
    state = models.CharField(max_length=10, choices=GradeState)
    value = models.FloatField(null=True)
    # The key that its grade had, if that was merged into this one. Each numbered its own versions.
    merged_from = models.PositiveBigIntegerField(default=0, db_default=0)

    class Meta:
        constraints = [unique("student_grade_version_once", "grade", "merged_from", "version")]


class LateRule(OptionalSettings):
    """What late work costs, in percent of full marks. An assignment without a row has no penalty."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="late_rule")
    percent_per_day = models.FloatField(_("penalty for each day, in percent"), default=0, validators=between(0, 100))
    grace_minutes = models.PositiveIntegerField(
        _("grace, in minutes"), default=0, validators=between(0, MAX_GRACE_MINUTES)
    )
    max_percent = models.FloatField(_("largest penalty, in percent"), default=100, validators=between(0, 100))
    # For work that was handed in elsewhere. In a peer review, it keeps the first deadline if reviewing starts early.
    due_at = models.DateTimeField(_("work is due"), null=True, blank=True)

    class Meta:
        constraints = [check("late_rule", Q(percent_per_day__range=(0, 100), max_percent__range=(0, 100)))]


class Restoration(models.Model):
    """The site went back to a backup. Later versions start above any that it may have given out before."""

    version_floor = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
