"""Grading runs and their results. They hold our own keys only, so erasing a person changes none."""

from typing import Any, NamedTuple

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.base import AppendOnly, ImmutableError, JSONText, check, one_of, unique
from peer_review.models.ratings import Submission


class RunState(models.TextChoices):
    QUEUED = "queued", _("Waiting for a worker")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    SUPERSEDED = "superseded", _("Replaced by a newer run")


class GradingRun(models.Model):
    """An assignment's part of a fit with its course's closed ones. Once finished it never changes."""

    State = RunState
    UNFINISHED = (RunState.QUEUED, RunState.RUNNING)

    class Stage(models.IntegerChoices):
        WAITING = 0, _("Waiting to start")
        READING = 1, _("Reading the ratings")
        FITTING = 2, _("Comparing the reviewers")
        SAVING = 3, _("Saving the grades")
        FINISHED = 4, _("Finished")

    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="runs", db_index=False, verbose_name=_("assignment")
    )
    number = models.PositiveIntegerField(_("number"))
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.QUEUED)
    stage = models.PositiveSmallIntegerField(_("stage"), choices=Stage, default=Stage.WAITING)
    # Caused by a change elsewhere in the course, so it leaves released grades alone.
    following = models.BooleanField(_("caused by another run"), default=False)
    # The key of the run whose job carries this one out, from the same fit.
    leader = models.BigIntegerField(_("leading run"), null=True)
    method = models.CharField(_("method"), max_length=40, blank=True)
    method_version = models.CharField(_("method version"), max_length=40, blank=True)
    settings = models.JSONField(_("settings"), default=dict)
    # Which assignments were fitted, how many ratings, and a digest of them. Each Result holds its own scores.
    inputs = models.JSONField(_("inputs"), default=dict)
    summary = models.JSONField(_("summary"), default=dict)
    error = models.TextField(_("error"), blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        verbose_name = _("grading run")
        verbose_name_plural = _("grading runs")
        get_latest_by = "number"
        constraints = [
            unique("run_number", "assignment", "number"),
            unique("one_queued_run", "assignment", where=Q(state="queued")),
            check("failed_run_has_cause", ~Q(state="failed") | ~Q(error="")),
            one_of("run_state", "state", RunState),
        ]
        indexes = [models.Index(fields=["leader"])]

    def __str__(self) -> str:
        return f"{self.assignment} #{self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.pk and not GradingRun.objects.filter(pk=self.pk, state__in=self.UNFINISHED).exists():
            raise ImmutableError("A finished run never changes")
        super().save(*args, **kwargs)


class CountedReview(NamedTuple):
    """One peer review as a run saw it. `scores` pairs each criterion's key in the database with its score."""

    review_id: int
    score: float
    corrected: float
    weight: float
    expected: float | None
    surprise: float | None
    scores: list[tuple[int, float]]


class Result(AppendOnly):
    run = models.ForeignKey(
        GradingRun, models.CASCADE, related_name="results", db_index=False, verbose_name=_("grading run")
    )
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="results", verbose_name=_("submission"))
    # Rounded here, once. Every page, file and platform shows this number.
    grade = models.FloatField(_("grade"))
    low = models.FloatField(_("lowest likely grade"))
    high = models.FloatField(_("highest likely grade"))
    mean = models.FloatField(_("average"), null=True)
    median = models.FloatField(_("median"), null=True)
    ratings = models.PositiveIntegerField(_("ratings"))
    reviewer_step = models.FloatField(_("step for reviewers"))
    class_step = models.FloatField(_("step for the class"))
    staff_step = models.FloatField(_("step for spot checks"))
    checked = models.BooleanField(_("graded by staff"))
    # The points from criteria that staff mark. The grade, its range, the mean and the median all include them.
    staff_part = models.FloatField(_("points from staff"), db_default=0)
    # [[criterion, grade, mean]], and one CountedReview per review.
    criteria = JSONText(_("criteria"))
    reviews = JSONText(_("reviews"))
    # Changes when this submission's own ratings do.
    fingerprint = models.BigIntegerField(_("fingerprint"))

    class Meta:
        verbose_name = _("result")
        verbose_name_plural = _("results")
        constraints = [
            unique("result_once", "run", "submission"),
            check("result_has_basis", Q(ratings__gte=1) | Q(checked=True)),
        ]

    @property
    def counted_reviews(self) -> list[CountedReview]:
        return [CountedReview(*review) for review in self.reviews]
