"""An author says how helpful a review was."""

from django import forms
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.reviewing_grades.votes import rate_review
from peer_review.models import Assignment
from peer_review.models.reviewing_grades import Helpfulness
from peer_review.views.access import CourseRequest, course_view
from peer_review.views.forms import Form
from peer_review.views.grades.student import own_review, to_my_grade


class VoteForm(Form):
    value = forms.TypedChoiceField(choices=Helpfulness.choices, coerce=lambda text: Helpfulness(int(text)))


@course_view(permissions.is_student)
@require_POST
def rate(request: CourseRequest, assignment: Assignment, handle: str) -> HttpResponse:
    seen, review = own_review(request, assignment, handle)
    form = VoteForm(request.POST)
    if form.is_valid():
        rate_review(seen, review, request.access.member, form.cleaned_data["value"])
    return to_my_grade(assignment, f"#review-{handle}")
