"""Grades that wait for an instructor's word before they go to the gradebook."""

from django.db.models import Q

from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.models import Assignment
from peer_review.models.lti import LtiPassback, Question


def ask(assignment: Assignment, question: Question) -> None:
    """An instructor who has said no is not asked again, and an open question stays."""
    setting, _created = LtiPassback.objects.get_or_create(assignment=assignment)
    if setting.sends:
        setting.question = question
        setting.save(update_fields=["question"])


def ask_about_earlier(course_id: int) -> None:
    """No release page has said, or will say, that these grades go to the gradebook."""
    earlier = Q(released_at__isnull=False) | Q(auto_release=True)
    for assignment in Assignment.objects.filter(earlier, course=course_id, lti_columns=None):
        ask(assignment, Question.EARLIER)


def ask_about_upload(assignment: Assignment) -> None:
    """Work that was rated elsewhere was often handed in to the LMS, whose own columns the tool cannot see."""
    if not (assignment.lti_columns.exists() or assignment.released_at or plan_of(assignment)):
        LtiPassback.objects.get_or_create(assignment=assignment, defaults={"question": Question.UPLOADED})
