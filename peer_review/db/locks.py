"""Row locks, held until the transaction ends. Taking one renews the `edition` that `cached_counts` relies on."""

from uuid import uuid4

from peer_review.models import Assignment, Course
from peer_review.models.reviewing import Plan


def lock_course(course_id: int) -> None:
    """Hold off other writers of this course's people. Take it before an assignment's lock."""
    if not Course.objects.filter(pk=course_id).update(edition=uuid4()):
        raise Course.DoesNotExist


def lock_assignment(assignment: Assignment) -> None:
    """Hold off other writers of its ratings and grades, and bring the instance up to date."""
    course = assignment.course if Assignment.course.is_cached(assignment) else None
    Assignment.objects.filter(pk=assignment.pk).update(edition=uuid4())
    assignment.refresh_from_db()
    if course:
        assignment.course = course


def lock_with_plan(assignment: Assignment) -> None:
    """Hold off its allocator too, which takes only the plan's lock, before taking away work, authors or reviews."""
    lock_assignment(assignment)
    _lock_plans(assignment=assignment.pk)


def lock_everything(course_id: int) -> None:
    """Hold off every writer in the course, allocators too, before changing a person's rows in all its assignments.

    Taking these locks along the way would deadlock with someone who holds one and waits for such a row.
    """
    lock_course(course_id)
    Assignment.objects.filter(course=course_id).update(edition=uuid4())
    _lock_plans(assignment__course=course_id)


def _lock_plans(**which: int) -> None:
    list(Plan.objects.filter(**which).select_for_update(of=["self"]).only("pk"))
