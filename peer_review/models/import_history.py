"""What each import changed, so that it can be undone, and so that a repeat of it can be recognised."""

from django.db import models

from peer_review.models.assignments import Assignment, Criterion
from peer_review.models.audit import AuditEntry
from peer_review.models.ratings import Review, Visibility


class Import(models.Model):
    """One file or call that changed an assignment's ratings. Its audit entry says who, when and how much."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="imports")
    entry = models.OneToOneField(AuditEntry, models.CASCADE, related_name="+")
    of_staff_grades = models.BooleanField(default=False)
    # Sets of our own keys, by name, as lists of [first, last]. `domain.ratings.import_history` describes them.
    keys = models.JSONField()
    # False for a pull that also removed things, which only the next pull can put right.
    can_undo = models.BooleanField(default=True)
    undone_at = models.DateTimeField(null=True)


class Replaced(models.Model):
    """What a review held before an import changed it."""

    replaced_by = models.ForeignKey(Import, models.CASCADE, related_name="+")
    review = models.ForeignKey(Review, models.CASCADE, related_name="+")

    class Meta:
        abstract = True


class ReplacedScore(Replaced):
    criterion = models.ForeignKey(Criterion, models.CASCADE, related_name="+")
    # Empty where there was none.
    score = models.FloatField(null=True)


class ReplacedComment(Replaced):
    criterion = models.ForeignKey(Criterion, models.CASCADE, null=True, related_name="+")
    # Blank where there was none.
    text = models.TextField(blank=True)
    for_author = models.BooleanField()
    visibility = models.CharField(max_length=10, choices=Visibility)
