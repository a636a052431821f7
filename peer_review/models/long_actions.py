"""A change that is too large to make within a request. Its messages can quote a file, so it is kept for a day."""

from django.db import models

from peer_review.models.assignments import Assignment
from peer_review.models.base import unique
from peer_review.models.courses import Course
from peer_review.models.errands import UNDER_WAY, Errand


class LongAction(Errand):
    course = models.ForeignKey(Course, models.CASCADE, related_name="long_actions")
    # No foreign key, since the action may delete its assignment.
    assignment_key = models.BigIntegerField(null=True)
    # The page on which it was asked for, and the one that follows it. Blank leads to its assignment or its course.
    back = models.TextField()
    onward = models.TextField(blank=True)
    # What was done, and then any warnings.
    outcome = models.JSONField(default=list)

    class Meta:
        # A second one would only wait for the first one's locks.
        constraints = [unique("one_long_action", "course", where=models.Q(state__in=UNDER_WAY))]

    @property
    def assignment(self) -> Assignment | None:
        return self.course.assignments.filter(pk=self.assignment_key).first() if self.assignment_key else None
