"""A student's request that staff grade their work again."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from peer_review.models.base import check, unique
from peer_review.models.courses import Rater
from peer_review.models.ratings import Submission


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
