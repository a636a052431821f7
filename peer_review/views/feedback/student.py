"""What a student can do with a released grade: rate a review, report one, or appeal."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.explanation import AnonymousReview, Explanation, explain_to_student
from peer_review.domain.feedback.appeals import make_appeal, terms_for
from peer_review.domain.feedback.responses import rate_review, report_review
from peer_review.models import Assignment
from peer_review.models.feedback import Helpfulness
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.feedback.fields import long_text
from peer_review.views.forms import Form


class VoteForm(Form):
    value = forms.TypedChoiceField(choices=Helpfulness.choices, coerce=lambda text: Helpfulness(int(text)))


class ReportForm(Form):
    text = long_text(gettext_lazy("What is wrong with this review?"))


class AppealForm(Form):
    text = long_text(
        gettext_lazy("Why should your work be graded again?"),
        gettext_lazy("Point to the rubric, and to the parts of your work that you think were missed."),
    )
    warned = forms.BooleanField(required=False, widget=forms.HiddenInput)


def _my_grade(assignment: Assignment, anchor: str = "") -> HttpResponse:
    return redirect(reverse("peer_review:my_grade", args=[assignment.course.slug, assignment.pk]) + anchor)


def _own_review(request: CourseRequest, assignment: Assignment, handle: str) -> tuple[Explanation, AnonymousReview]:
    if seen := explain_to_student(assignment, request.access.member):
        for review in seen.reviews:
            if review.handle == handle:
                return seen, review
    raise Http404


@course_view(permissions.is_student)
@require_POST
def rate(request: CourseRequest, assignment: Assignment, handle: str) -> HttpResponse:
    seen, review = _own_review(request, assignment, handle)
    form = VoteForm(request.POST)
    if form.is_valid():
        rate_review(seen, review, request.access.member, form.cleaned_data["value"])
    return _my_grade(assignment, f"#review-{handle}")


@course_view(permissions.is_student)
def report(request: CourseRequest, assignment: Assignment, handle: str) -> HttpResponse:
    _seen, review = _own_review(request, assignment, handle)
    form = ReportForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            report_review(review, request.access.member, form.cleaned_data["text"])
            messages.success(request, _("Staff will look at the review."))
            return _my_grade(assignment)
    return page(request, "feedback/report", form=form, review=review)


@course_view(permissions.is_student)
def appeal(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    student = request.access.member
    seen = explain_to_student(assignment, student)
    if seen is None:
        return _my_grade(assignment)
    terms = terms_for(seen.grade)
    form = AppealForm(*submitted(request), initial={"warned": terms.can_lower})
    # After a double click the appeal is in, and there is no text to lose.
    sent = form.is_valid() and any(each.text == form.cleaned_data["text"] for each in terms.earlier)
    if not terms.is_open and (sent or not form.is_bound):
        return _my_grade(assignment, "#appeal")
    if form.is_valid():
        with showing_errors(request, form):
            make_appeal(seen.grade, student, form.cleaned_data["text"], warned_of_lowering=form.cleaned_data["warned"])
            messages.success(request, _("Your appeal was sent. The answer will appear on this page."))
            return _my_grade(assignment)
    return page(request, "feedback/appeal", form=form, terms=terms, grade=seen.grade)
