"""The reviewing grade, and the votes on helpfulness that go into it."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment
from peer_review.models.base import check, unique
from peer_review.models.courses import Rater
from peer_review.models.ratings import Review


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


class ReviewingGrade(models.Model):
    """Parts run from 0 to 1, and are empty where there was nothing to judge."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="reviewing_grades", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="reviewing_grades")
    asked = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    order_agreement = models.FloatField(null=True)
    helpfulness = models.FloatField(null=True)
    share = models.FloatField()
    # The instructor's own figure, which stands in for `share`.
    by_hand = models.FloatField(null=True)

    # What the student sees. Only a release, or the instructor, moves these.
    released_asked = models.PositiveIntegerField(null=True)
    released_done = models.PositiveIntegerField(null=True)
    released_order_agreement = models.FloatField(null=True)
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


class RemovedReview(models.Model):
    """A finished review that was deleted with its work. It still counts as done, unless that work comes back."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="removed_reviews")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="+")
    # Of the submission's id, which may name its author.
    digest = models.CharField(max_length=64)
    optional = models.BooleanField()
