"""What is left of an erased person's ids."""

from django.db import models

from peer_review.models.courses import Course, Rater
from peer_review.models.ratings import Submission


class ErasedId(models.Model):
    """A keyed digest of an id that a person or their work had. It recognises the id, and cannot give it back."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    rater = models.ForeignKey(Rater, models.CASCADE, null=True, related_name="+")
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="+")
