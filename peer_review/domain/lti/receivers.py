"""Keeps gradebooks in step with released grades. The library is loaded only for a course that has an LMS."""

from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from peer_review import signals
from peer_review.domain import jobs
from peer_review.models import Assignment
from peer_review.models.lti import LtiContext

# Work that is handed in one piece at a time is looked at together.
JOINING_DELAY = timedelta(seconds=30)


@receiver([signals.grades_changed, signals.authors_changed])
def send_changed_grades(assignment: Assignment, **kwargs: Any) -> None:
    if assignment.released_at and LtiContext.objects.filter(course_id=assignment.course_id).exists():
        from peer_review.domain.lti import passback

        passback.request(assignment)


@receiver([signals.authors_changed, signals.assignment_closed])
def match_students(assignment: Assignment, signal: Any, **kwargs: Any) -> None:
    """So that by the time of the release, only those who really are unmatched are listed."""
    if contexts := list(LtiContext.objects.filter(course_id=assignment.course_id)):
        from peer_review.domain.lti import passback, roster

        closed, key = signal is signals.assignment_closed, assignment.course_id
        jobs.enqueue(
            passback.join_people, key, run_after=None if closed else timezone.now() + JOINING_DELAY, course_id=key
        )
        for context in contexts if closed else ():
            roster.sync_if_stale(context, by_staff=True)
