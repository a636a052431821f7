"""Deleting a course or an assignment, a part at a time, so that memory does not grow with its size."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import get_random_string

from peer_review.db.deleting import delete_rows
from peer_review.db.locks import lock_course
from peer_review.domain import jobs
from peer_review.models import Assignment, Course, Rater, Role
from peer_review.models.api_tokens import ApiToken, PlatformCourse
from peer_review.models.courses import JoinLink
from peer_review.models.lti import LtiContext
from peer_review.models.webhooks import Webhook
from peer_review.signals import account_unlinked

PART = 5_000


def _delete_in_parts(rows: QuerySet[Any]) -> None:
    while keys := list(rows.values_list("pk", flat=True)[:PART]):
        delete_rows(rows.model.objects.filter(pk__in=keys))


def purge_assignment(assignment: Assignment) -> None:
    _delete_in_parts(assignment.student_grades.all())
    _delete_in_parts(assignment.submissions.all())
    assignment.delete()


@transaction.atomic
def delete_course(course: Course) -> None:
    """Shut everyone out at once, and have a worker delete the rest."""
    lock_course(course.pk)
    course.raters.update(active=False)
    for connection in (ApiToken, Webhook, PlatformCourse, JoinLink, LtiContext):
        connection.objects.filter(course=course).delete()
    course.assignments.update(closes_at=None, rolling_minutes=None, auto_release=False)
    course.slug = f"deleted-{get_random_string(20)}"
    course.save(update_fields=["slug"])
    jobs.enqueue(purge_course, course.pk, course_id=course.pk)


def purge_course(course_id: int) -> None:
    course = Course.objects.filter(pk=course_id).first()
    if course is None:
        return
    for assignment in course.assignments.all():
        purge_assignment(assignment)
    while keys := list(course.raters.values_list("pk", flat=True)[:PART]):
        with transaction.atomic():
            # An instructor's account is their own, and outlives their last course.
            leaving = Rater.objects.filter(pk__in=keys).exclude(role=Role.INSTRUCTOR)
            accounts = list(get_user_model().objects.filter(peer_review_raters__in=leaving))
            delete_rows(Rater.objects.filter(pk__in=keys))
            for account in accounts:
                account_unlinked.send(Rater, account=account)
    course.delete()
