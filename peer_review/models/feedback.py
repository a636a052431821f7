"""What follows grading: appeals, what authors say of their reviews, and the reviewing grade."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.base import check, one_of, unique
from peer_review.models.courses import Course, Rater
from peer_review.models.ratings import Review, Submission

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


class Appeal(models.Model):
    """Until `answered_at` is set, `regrade` and `answer` are a draft that only staff see."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="appeals")
    student = models.ForeignKey(Rater, models.CASCADE, related_name="appeals")
    text = models.TextField()
    # What the student was told when they appealed.
    can_lower = models.BooleanField()
    grade_before = models.FloatField()
    created_at = models.DateTimeField(default=timezone.now)
    regrade = models.FloatField(null=True)
    answer = models.TextField(blank=True)
    grade_after = models.FloatField(null=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            unique("one_open_appeal", "submission", where=Q(answered_at__isnull=True)),
            check(
                "appeal_answered",
                Q(answered_at__isnull=True) | (Q(regrade__isnull=False, grade_after__isnull=False) & ~Q(answer="")),
            ),
        ]


class Helpfulness(models.IntegerChoices):
    NONE = 0, _("Not helpful")
    SOME = 1, _("Somewhat helpful")
    MUCH = 2, _("Very helpful")


class Vote(models.Model):
    """How helpful one author found one review."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="votes", db_index=False)
    student = models.ForeignKey(Rater, models.CASCADE, related_name="votes")
    value = models.PositiveSmallIntegerField(choices=Helpfulness)
    # The review's score was below the grade that the author saw.
    strict = models.BooleanField()

    class Meta:
        constraints = [unique("vote_once", "review", "student"), check("vote_value", Q(value__lte=Helpfulness.MUCH))]


class ReportState(models.TextChoices):
    OPEN = "open", _("Waiting for staff")
    HIDDEN = "hidden", _("Staff hid its comments")
    EXCLUDED = "excluded", _("Staff left the review out")
    DISMISSED = "dismissed", _("Staff let the review stand")


class Report(models.Model):
    """An author asked staff to look at a review."""

    State = ReportState

    review = models.ForeignKey(Review, models.CASCADE, related_name="reports", db_index=False)
    student = models.ForeignKey(Rater, models.CASCADE, related_name="reports")
    text = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [unique("report_once", "review", "student"), one_of("report_state", "state", ReportState)]


class ReviewingGrade(models.Model):
    """Parts run from 0 to 1, and are empty where there was nothing to judge."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="reviewing_grades", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="reviewing_grades")
    asked = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    consistency = models.FloatField(null=True)
    helpfulness = models.FloatField(null=True)
    share = models.FloatField()
    # The instructor's own figure, which stands in for `share`.
    by_hand = models.FloatField(null=True)

    # What the student sees. Only a release, or the instructor, moves these.
    released_asked = models.PositiveIntegerField(null=True)
    released_done = models.PositiveIntegerField(null=True)
    released_consistency = models.FloatField(null=True)
    released_helpfulness = models.FloatField(null=True)
    released_by_hand = models.FloatField(null=True)
    released_share = models.FloatField(null=True)
    released_weight = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [
            unique("reviewing_grade_once", "assignment", "rater"),
            check("reviewing_share", Q(share__gte=0, share__lte=1)),
            check("weighted_share", Q(released_weight=0) | Q(released_share__isnull=False)),
        ]
        indexes = [models.Index(fields=["assignment", "share", "id"])]


class Overview(models.Model):
    """What needs attention in a course that is too large to count while a page waits. It holds only our own keys."""

    course = models.OneToOneField(Course, models.CASCADE, related_name="+")
    counts = models.JSONField()
    made_at = models.DateTimeField()
