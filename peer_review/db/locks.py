"""Row locks, held until the transaction ends. Taking one renews the `edition` that `cached_counts` relies on."""

from uuid import uuid4

from peer_review.models import Assignment, Course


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
