"""An author reports a review, and staff decide."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.flags.reports import report_review, settle_report
from peer_review.models import Assignment
from peer_review.models.flags import Report
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form, long_text
from peer_review.views.grades.student import own_review, to_my_grade
from peer_review.views.paging import paged, waiting_first


@course_view(permissions.is_staff)
def reports(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    rows = (
        Report.objects.filter(review__assignment=assignment)
        .select_related("student", "review__rater")
        .prefetch_related("review__comments__criterion", "review__ratings__criterion")
        .order_by(waiting_first(Q(state=Report.State.OPEN)), "pk")
    )
    return page(request, "flags/reports", rows=paged(request, rows))


@course_view(permissions.is_staff)
@require_POST
def settle(request: CourseRequest, assignment: Assignment, report: int) -> HttpResponse:
    found = get_object_or_404(Report, pk=report, review__assignment=assignment)
    with showing_errors(request):
        settle_report(found, request.POST.get("outcome", ""), by=request.access.actor)
        if found.state == Report.State.EXCLUDED:
            messages.success(request, _("The grades are computed again. Students see a change once it is released."))
        else:
            messages.success(request, _("Saved."))
    return redirect("peer_review:reports", request.access.course.slug, assignment.pk)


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
