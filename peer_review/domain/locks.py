"""Row locks, held until the transaction ends. SQLite needs none, as it lets one writer in at a time."""

from peer_review.models import Assignment, Course


def lock_course(course_id: int) -> None:
    """Hold off other writers of this course's people. Take it before an assignment's lock."""
    Course.objects.select_for_update(no_key=True).values_list("pk").get(pk=course_id)


def lock_assignment(assignment: Assignment) -> None:
    """Hold off other writers of its ratings and grades, and bring the instance up to date."""
    course = assignment.course if Assignment.course.is_cached(assignment) else None
    assignment.refresh_from_db(from_queryset=Assignment.objects.select_for_update(no_key=True))
    if course:
        assignment.course = course
