"""A student's own grade."""

from typing import Any

from django.http import HttpResponse

from peer_review import permissions
from peer_review.domain.explanation import Explanation, explain_to_student
from peer_review.domain.feedback.advice import advice_for
from peer_review.domain.feedback.appeals import terms_for
from peer_review.models import Assignment, Grade, Rater
from peer_review.models.feedback import Helpfulness
from peer_review.views.access import CourseRequest, course_view, page


@course_view(permissions.is_student)
def grade(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    student = request.access.member
    if explanation := explain_to_student(assignment, student):
        return page(request, "my_grade", explanation=explanation, **_after_release(explanation, student))
    waiting = Grade.objects.filter(assignment=assignment, submission__authors=student, released_value=None)
    # That work is held says nothing of its grade, but is news only once classmates have theirs.
    held = bool(assignment.released_at or assignment.auto_release) and waiting.filter(held=True).exists()
    has_work = assignment.submissions.filter(authors=student).exists()
    return page(request, "my_grade", held=held, has_work=has_work)


def _after_release(explanation: Explanation, student: Rater) -> dict[str, Any]:
    assignment, work = explanation.grade.assignment, explanation.grade.submission_id
    votes = dict(student.votes.filter(review__submission=work).values_list("review_id", "value"))
    reports = {report.review_id: report for report in student.reports.filter(review__submission=work)}
    return {
        "reviews": [(each, votes.get(each.review_id), reports.get(each.review_id)) for each in explanation.reviews],
        "levels": Helpfulness.choices,
        "terms": terms_for(explanation.grade),
        "reviewing": student.reviewing_grades.filter(assignment=assignment, released_weight__gt=0).first(),
        "advice": advice_for(assignment, student),
    }
