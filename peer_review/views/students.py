"""A student's own grade."""

from django.http import HttpResponse

from peer_review import permissions
from peer_review.domain.explanation import explain_to_student
from peer_review.models import Assignment, Grade
from peer_review.views.access import CourseRequest, course_view, page


@course_view(permissions.is_student)
def grade(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    student = request.access.member
    explanation = explain_to_student(assignment, student)
    waiting = Grade.objects.filter(assignment=assignment, submission__authors=student, released_value=None)
    # That work is held says nothing of its grade, but is news only once classmates have theirs.
    held = bool(assignment.released_at or assignment.auto_release) and waiting.filter(held=True).exists()
    has_work = assignment.submissions.filter(authors=student).exists()
    return page(request, "my_grade", explanation=explanation, held=held, has_work=has_work)
