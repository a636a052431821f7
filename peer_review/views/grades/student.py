"""A student's own grade."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from peer_review import permissions
from peer_review.domain.appeals import terms_for
from peer_review.domain.flags.reports import notes_for
from peer_review.domain.grades.shown import last_change, shown_grade
from peer_review.domain.grading.explanation import AnonymousReview, Explanation, explain_to_student
from peer_review.domain.reviewing_grades.advice import advice_for
from peer_review.models import Assignment, Rater
from peer_review.models.reviewing_grades import Helpfulness
from peer_review.views.access import CourseRequest, course_view, page
from peer_review.views.grades.score_table import score_table

# A talk's audience gives dozens of scores without a word, which would bury the few comments.
MAX_SILENT_CARDS = 5


@course_view(permissions.is_student)
def grade(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    if assignment.feedback_only:
        return redirect("peer_review:my_feedback", assignment.course.slug, assignment.pk)
    student = request.access.member
    if explanation := explain_to_student(assignment, student):
        shown = {"change": last_change(explanation.own), **_after_release(explanation, student)}
        return page(request, "grades/my_grade", explanation=explanation, **shown)
    has_work = assignment.submissions.filter(authors=student).exists()
    return page(request, "grades/my_grade", shown=shown_grade(assignment, student), has_work=has_work)


def _after_release(explanation: Explanation, student: Rater) -> dict[str, Any]:
    if explanation.grade is None:
        return {}
    assignment, work = explanation.own.assignment, explanation.grade.submission_id
    votes = dict(student.votes.filter(review__submission=work).values_list("review_id", "value"))
    notes = notes_for(student, assignment, [each.review_id for each in explanation.reviews])
    reviewing = student.reviewing_grades.filter(assignment=assignment)
    cards = [(each, votes.get(each.review_id), notes.pop(each.review_id)) for each in explanation.reviews]
    silent = [(each, vote, note) for each, vote, note in cards if not each.comments and not note.withheld]
    folded = silent if len(silent) > MAX_SILENT_CARDS else []
    return {
        "reviews": [card for card in cards if card not in folded],
        "folded": folded,
        "unfold": any(vote is not None or note.report for _review, vote, note in folded),
        **score_table(explanation.reviews, explanation.own_scores, explanation.criteria),
        "other_reports": notes.values(),
        "levels": Helpfulness.choices,
        "terms": terms_for(explanation.grade, student),
        "reviewing": reviewing.first() if explanation.own.released_reviewing_weight else None,
        "advice": advice_for(assignment, student),
    }


def to_my_grade(assignment: Assignment, anchor: str = "") -> HttpResponse:
    return redirect(reverse("peer_review:my_grade", args=[assignment.course.slug, assignment.pk]) + anchor)


def own_review(request: CourseRequest, assignment: Assignment, handle: str) -> tuple[Explanation, AnonymousReview]:
    if seen := explain_to_student(assignment, request.access.member):
        for review in seen.reviews:
            if review.handle == handle:
                return seen, review
    raise Http404
