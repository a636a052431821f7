"""An author reports a review."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.flags.reports import report_review
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.feedback import feedback_for
from peer_review.models import Assignment
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form, long_text


class ReportForm(Form):
    text = long_text(gettext_lazy("What is wrong with this review?"))


@course_view(permissions.is_student)
def report(request: CourseRequest, assignment: Assignment, handle: str) -> HttpResponse:
    plan, student = plan_of(assignment), request.access.member
    graded = explain_to_student(assignment, student)
    seen = graded or (feedback_for(plan, student) if plan else None)
    if (review := {each.handle: each for each in (seen.reviews if seen else ())}.get(handle)) is None:
        raise Http404
    back = reverse(
        f"peer_review:{'my_grade' if graded else 'my_feedback'}", args=[assignment.course.slug, assignment.pk]
    )
    form = ReportForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            report_review(review, student, form.cleaned_data["text"])
            messages.success(request, _("Staff will look at the review."))
            return redirect(back)
    return page(request, "flags/report", form=form, review=review, graded=graded, back=back)
