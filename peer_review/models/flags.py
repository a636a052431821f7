"""What the analysis of comments keeps, and the flags that it raises for staff."""

from typing import Any

from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.base import one_of, unique
from peer_review.models.courses import Rater
from peer_review.models.ratings import Comment, Review


class BytesField(models.BinaryField):  # type: ignore[type-arg]
    """PostgreSQL's driver gives a memoryview, which polars would read as missing."""

    def from_db_value(self, value: bytes | memoryview | None, *context: object) -> bytes | None:
        return None if value is None else bytes(value)


class AnalysisState(models.TextChoices):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Analysis(models.Model):
    """The newest pass over an assignment's comments."""

    State = AnalysisState

    class Grouping(models.TextChoices):
        SCORE = "score", _("Comments with the same score")
        MISALIGNMENT = "misalignment", _("Comments whose score is as far from the grade")

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="comment_analysis")
    group_by = models.CharField(max_length=12, choices=Grouping, default=Grouping.SCORE)
    # The share of comments to flag for unusual language. Empty selects the calibrated threshold.
    alpha = models.FloatField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.DONE)
    # Jobs carry the number of their pass, so that one left over from an earlier pass does nothing.
    number = models.PositiveIntegerField(default=0)
    chunks = models.PositiveIntegerField(default=0)
    # The first key of each chunk that is not read yet.
    waiting = models.JSONField(default=list)
    # Something changed during this pass, so another follows.
    again = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    # comments, skipped (a count for each cause), in_points, and the library's overview.
    summary = models.JSONField(default=dict)
    # Screening runs apart from the passes. This is the key of the screener that last saw every comment.
    screened_with = models.CharField(max_length=32, blank=True)
    screening_error = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "analyses"
        constraints = [one_of("analysis_state", "state", AnalysisState)]


class Subjectivity(models.Model):
    argumentation = models.FloatField(null=True)
    presupposition = models.FloatField(null=True)
    modalization = models.FloatField(null=True)
    sentiment = models.FloatField(null=True)
    valuation = models.FloatField(null=True)

    class Meta:
        abstract = True


class Reading(Subjectivity):
    """A comment's distances and the library's other READING columns. It is reused for as long as `key` holds."""

    comment = models.OneToOneField(Comment, models.CASCADE, related_name="reading")
    key = models.CharField(max_length=32)
    skipped = models.CharField(max_length=20, null=True)  # noqa: DJ001 - as in the library's table
    words = models.PositiveIntegerField()
    praise = models.FloatField()
    criticism = models.FloatField()
    negations = models.FloatField()
    contrasts = models.FloatField()
    closing = models.FloatField()
    contentless = models.BooleanField()
    fingerprint = models.BigIntegerField()
    terms = BytesField()


class LanguageProfile(Subjectivity):
    """How much more of each kind of language a rater uses than the class, in standard deviations."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="language_profiles")
    comments = models.PositiveIntegerField()

    class Meta:
        constraints = [unique("language_profile_once", "assignment", "rater")]


class FlagState(models.TextChoices):
    OPEN = "open", _("To look at")
    DISMISSED = "dismissed", _("Dismissed")
    HIDDEN = "hidden", _("Comment hidden")
    EXCLUDED = "excluded", _("Review left out")


def _review_is(state: str) -> Q:
    """A small index holds the few such reviews, where a join would fetch every flag's review."""
    return Q(Exists(Review.objects.filter(pk=OuterRef("review"), state=state)))


def _conditions() -> dict[str, Q]:
    """A flag's state is not stored. It follows from its review, its comments and whether staff dismissed it."""
    left_out, dismissed = _review_is(Review.State.EXCLUDED), Q(dismissed=True)
    comments = Comment.objects.filter(visibility=Comment.Visibility.HIDDEN)
    own_hidden = Q(Exists(comments.filter(pk=OuterRef("comment"))))
    any_hidden = Exists(comments.filter(review=OuterRef("review")))
    hidden = own_hidden | Q(dismissed, any_hidden, reason="reported")
    return {
        FlagState.EXCLUDED: left_out,
        FlagState.HIDDEN: ~left_out & hidden,
        FlagState.DISMISSED: ~left_out & dismissed & ~hidden,
        FlagState.OPEN: ~left_out & Q(dismissed=False) & ~own_hidden,
    }


class Flags(models.QuerySet["Flag"]):
    def standing(self) -> "Flags":
        """A review that was withdrawn takes its flags with it."""
        return self.filter(~_review_is(Review.State.VOID))

    def in_state(self, state: str) -> "Flags":
        return self.standing().filter(_conditions()[state])

    def open(self) -> "Flags":
        return self.in_state(FlagState.OPEN)

    def dealt_with(self) -> "Flags":
        """Those that are not open. An index finds each of the three ways, but not "any of them"."""
        ways = (Q(dismissed=True), Q(review__state=Review.State.EXCLUDED), Q(comment__visibility="hidden"))
        first, *others = (self.filter(way).order_by().values("pk") for way in ways)
        return self.standing().filter(pk__in=first.union(*others))

    def with_state(self) -> models.QuerySet[Any]:
        cases = (When(condition, then=Value(str(state))) for state, condition in _conditions().items())
        return self.standing().annotate(state=Case(*cases))


class Flag(models.Model):
    """Everything that was noticed about one comment or about a review that has none, or else a review's reports."""

    State = FlagState

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="flags", db_index=False)
    review = models.ForeignKey(Review, models.CASCADE, related_name="flags")
    comment = models.OneToOneField(Comment, models.CASCADE, null=True, related_name="flag")
    # The most important reason, and [{"reason": ..., its facts}] for all of them in order.
    reason = models.CharField(max_length=20)
    evidence = models.JSONField()
    priority = models.FloatField()
    dismissed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    decided_at = models.DateTimeField(null=True)

    objects = Flags.as_manager()

    class Meta:
        constraints = [unique("review_flag_once", "review", "reason", where=Q(comment__isnull=True))]
        indexes = [
            models.Index(fields=["assignment", "dismissed", "-priority", "id"]),
            models.Index(fields=["assignment"], condition=Q(reason="reported"), name="peer_review_reported"),
        ]

    @property
    def reasons(self) -> list[str]:
        return [facts["reason"] for facts in self.evidence]


class Report(models.Model):
    """An author's words about a review. Staff find them on the review's flag with the reason "reported"."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="reports", db_index=False)
    student = models.ForeignKey(Rater, models.CASCADE, related_name="reports")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [unique("report_once", "review", "student")]
