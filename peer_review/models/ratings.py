"""Submitted work, and what raters said of it."""

import msgspec
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment, Criterion
from peer_review.models.base import ID_LENGTH, check, one_of, unique, without_erased_ids
from peer_review.models.courses import Rater
from peer_review.models.places import Place


class Submission(models.Model):
    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="submissions", db_index=False, verbose_name=_("assignment")
    )
    external_id = models.CharField(_("id"), max_length=ID_LENGTH)
    attempt = models.PositiveSmallIntegerField(_("attempt"), default=1)
    authors: "models.ManyToManyField[Rater, Authorship]" = models.ManyToManyField(
        Rater, through="Authorship", related_name="submissions", verbose_name=_("authors")
    )
    text = models.TextField(_("text"), blank=True)
    link = models.URLField(_("link"), max_length=2000, blank=True)
    # Staff-graded work for students to practise on. It gets no grade of its own.
    is_sample = models.BooleanField(_("sample"), default=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    # For work that was handed in elsewhere, if its platform says when.
    handed_in_at = models.DateTimeField(_("handed in"), null=True, blank=True)
    # Its team's name or its authors', for staff alone. `domain/people/names.py` keeps these three.
    byline = models.CharField(max_length=ID_LENGTH, default="", editable=False)
    sort_name = models.CharField(max_length=ID_LENGTH, default="", editable=False)
    search_text = models.TextField(default="", editable=False)

    class Meta:
        verbose_name = _("submission")
        verbose_name_plural = _("submissions")
        constraints = [
            unique("submission_id", "assignment", "external_id"),
            check("submission_attempt", Q(attempt__gte=1)),
        ]
        indexes = [
            models.Index(fields=["assignment"], condition=Q(is_sample=True), name="peer_review_samples"),
            models.Index(fields=["assignment"], condition=~Q(text=""), name="peer_review_texts"),
            models.Index(fields=["assignment", "sort_name", "id"]),
            models.Index(fields=["assignment", "search_text", "id"]),
        ]

    def __str__(self) -> str:
        return self.external_id

    @property
    def name(self) -> str:
        """What staff's pages call it. It tells who wrote it, so a student's page never shows it."""
        return str(_("Sample")) if self.is_sample else without_erased_ids(self.byline or self.external_id)

    @property
    def can_be_read_here(self) -> bool:
        return bool(self.text or self.link) or self.attachments.exists()

    @property
    def members(self) -> str:
        """Its authors' names, unless its own name says as much."""
        names = ", ".join(map(str, sorted(self.authors.all(), key=lambda author: (author.sort_name, author.pk))))
        return "" if names == self.name else names


class Authorship(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="authorships", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="authorships")

    class Meta:
        constraints = [unique("authorship_once", "submission", "rater")]


class ReviewKind(models.TextChoices):
    PEER = "peer", _("Peer review")
    SELF = "self", _("Self-assessment")
    SPOT_CHECK = "spot_check", _("Staff grade")
    PRACTICE = "practice", _("Practice")


class ReviewState(models.TextChoices):
    ASSIGNED = "assigned", _("Not started")
    DRAFT = "draft", _("Draft")
    SUBMITTED = "submitted", _("Handed in")
    EXCLUDED = "excluded", _("Excluded")
    VOID = "void", _("Void")


class Review(models.Model):
    """One rater's look at one submission. Only submitted ones count."""

    Kind = ReviewKind
    State = ReviewState
    UNFINISHED = (ReviewState.ASSIGNED, ReviewState.DRAFT)

    # The submission's assignment, repeated so that a run reads its ratings without a third table.
    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="reviews", db_index=False, verbose_name=_("assignment")
    )
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="reviews", verbose_name=_("submission"))
    # Empty for a staff grade that came from a file or a platform without a name.
    rater = models.ForeignKey(
        Rater, models.CASCADE, null=True, blank=True, related_name="reviews", verbose_name=_("person")
    )
    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.PEER)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.SUBMITTED)
    due_at = models.DateTimeField(_("due"), null=True, blank=True)
    submitted_at = models.DateTimeField(_("submitted"), null=True, blank=True)

    class Meta:
        verbose_name = _("review")
        verbose_name_plural = _("reviews")
        constraints = [
            unique("review_once", "submission", "rater", where=~Q(state="void") & ~Q(kind="spot_check")),
            unique("spot_check_once", "submission", where=~Q(state="void") & Q(kind="spot_check")),
            check("review_has_rater", Q(rater__isnull=False) | Q(kind="spot_check")),
            one_of("review_kind", "kind", ReviewKind),
            one_of("review_state", "state", ReviewState),
        ]
        indexes = [
            models.Index(fields=["assignment", "kind", "state", "id"]),
            models.Index(fields=["assignment"], condition=Q(state="excluded"), name="peer_review_left_out"),
            models.Index(fields=["assignment"], condition=Q(state="void"), name="peer_review_void"),
        ]


class Rating(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="ratings", db_index=False, verbose_name=_("review"))
    criterion = models.ForeignKey(Criterion, models.RESTRICT, related_name="ratings", verbose_name=_("criterion"))
    score = models.FloatField(_("score"))
    # The criterion's range, repeated so that the database itself refuses a score off the scale.
    low = models.FloatField(editable=False)
    high = models.FloatField(editable=False)

    class Meta:
        verbose_name = _("rating")
        verbose_name_plural = _("ratings")
        constraints = [
            unique("rating_once", "review", "criterion"),
            check("rating_on_scale", Q(score__gte=F("low"), score__lte=F("high"))),
        ]


class Visibility(models.TextChoices):
    PENDING = "pending", _("Not screened yet")
    SHOWN = "shown", _("Shown")
    HELD = "held", _("Hidden until staff look")
    HIDDEN = "hidden", _("Hidden by staff")


class Comment(models.Model):
    """An author reads a comment only if it is `for_author`, has been screened, and their grade is released."""

    Visibility = Visibility

    review = models.ForeignKey(Review, models.CASCADE, related_name="comments", verbose_name=_("review"))
    # A comment is on a criterion, on a place in the work, or with neither, on the work as a whole.
    criterion = models.ForeignKey(
        Criterion, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("criterion")
    )
    place = models.JSONField(_("passage"), null=True, blank=True)
    text = models.TextField(_("text"))
    for_author = models.BooleanField(_("for the author"), default=False)
    visibility = models.CharField(_("visibility"), max_length=10, choices=Visibility, default=Visibility.PENDING)

    class Meta:
        verbose_name = _("comment")
        verbose_name_plural = _("comments")
        constraints = [
            unique("comment_once", "review", "criterion", where=Q(criterion__isnull=False)),
            unique("overall_comment_once", "review", where=Q(criterion__isnull=True, place__isnull=True)),
            one_of("comment_visibility", "visibility", Visibility),
        ]
        indexes = [models.Index(fields=["review"], condition=Q(visibility="hidden"), name="peer_review_hidden")]

    @property
    def where(self) -> Place | None:
        return msgspec.convert(self.place, Place | None)

    @property
    def reaches_author(self) -> bool:
        return self.for_author and self.visibility == Visibility.SHOWN
