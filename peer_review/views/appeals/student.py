"""A student appeals their released grade."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.appeals import make_appeal, terms_for
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.models import Assignment
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form, long_text
from peer_review.views.grades.student import to_my_grade


class AppealForm(Form):
    text = long_text(
        gettext_lazy("Why should your work be graded again?"),
        gettext_lazy("Point to the rubric, and to the parts of your work that you think were missed."),
    )
    warned = forms.BooleanField(required=False, widget=forms.HiddenInput)


@course_view(permissions.is_student)
def appeal(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    student = request.access.member
    seen = explain_to_student(assignment, student)
    if seen is None or seen.grade is None:
        return to_my_grade(assignment)
    terms = terms_for(seen.grade, student)
    form = AppealForm(*submitted(request), initial={"warned": terms.can_lower})
    # After a double click the appeal is in, and there is no text to lose.
    sent = form.is_valid() and any(each.text == form.cleaned_data["text"] for each in terms.earlier)
    if not terms.is_open and (sent or not form.is_bound):
        return to_my_grade(assignment, "#appeal")
    if form.is_valid():
        with showing_errors(request, form):
            make_appeal(seen.grade, student, form.cleaned_data["text"], warned_of_lowering=form.cleaned_data["warned"])
            messages.success(request, _("Your appeal was sent. The answer will appear on this page."))
            return to_my_grade(assignment)
    in_team = seen.grade.submission.authorships.exclude(rater=student).exists()
    return page(request, "appeals/appeal", form=form, terms=terms, work=seen.own.released_work, in_team=in_team)
