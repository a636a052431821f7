"""An author reports a review."""

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.flags.reports import report_review
from peer_review.models import Assignment
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form, long_text
from peer_review.views.grades.student import own_review, to_my_grade


class ReportForm(Form):
    text = long_text(gettext_lazy("What is wrong with this review?"))


@course_view(permissions.is_student)
def report(request: CourseRequest, assignment: Assignment, handle: str) -> HttpResponse:
    _seen, review = own_review(request, assignment, handle)
    form = ReportForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            report_review(review, request.access.member, form.cleaned_data["text"])
            messages.success(request, _("Staff will look at the review."))
            return to_my_grade(assignment)
    return page(request, "flags/report", form=form, review=review)
