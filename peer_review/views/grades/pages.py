"""An assignment's grades, and their release."""

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy, ngettext

from peer_review import permissions
from peer_review.db.cached_counts import remembered_count
from peer_review.domain.grades.release import can_release, preview_release, release_grades
from peer_review.domain.people.members import search_people
from peer_review.domain.ratings.authors import without_author, without_submission
from peer_review.models import Assignment, Authorship, Grade
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.paging import paged, search_text, sorting

COLUMNS = {
    "submission": "submission__external_id",
    "grade": "value",
    "mean": "mean",
    "median": "median",
    "adjustment": "adjustment",
    "reviews": "ratings",
}


@course_view(permissions.is_staff)
def table(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    grades, sort = Grade.objects.filter(assignment=assignment), sorting(request, COLUMNS, "submission")
    if text := search_text(request):
        written = Authorship.objects.filter(rater__in=search_people(assignment.course, text)).values("submission")
        grades = grades.filter(Q(submission__external_id__icontains=text) | Q(submission__in=written))
    status = request.GET.get("status", "")
    if status in Grade.Status.values:
        grades = grades.with_status(status)
    if sort.key.endswith("submission"):
        # Lets the database read the submissions' index in order.
        grades = grades.filter(submission__assignment=assignment)
    rows = (
        grades.order_by(*sort.order)
        .select_related("submission", "result")
        .defer("submission__text", "result__reviews", "result__criteria")
        .prefetch_related("submission__authors")
    )
    shown = paged(request, rows, under=assignment)
    return page(request, "grades/table", rows=shown, sort=sort, statuses=Grade.Status.choices, chosen=status)


class ReleaseForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    falling = forms.ChoiceField(
        label=gettext_lazy("Released grades that would go down"),
        choices=[
            ("keep", gettext_lazy("Keep the higher grade that these students have seen")),
            ("lower", gettext_lazy("Lower them")),
        ],
        widget=forms.RadioSelect,
    )
    reason = forms.CharField(label=gettext_lazy("Reason, for the record"), max_length=2000)


@course_view(permissions.is_instructor)
def release(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    preview = preview_release(assignment)
    form = ReleaseForm(*submitted(request), initial={"revision": preview.revision})
    if not preview.falling:
        del form.fields["falling"]
    if not preview.falling and not preview.rising:
        del form.fields["reason"]
    if form.is_valid():
        values = form.cleaned_data
        with showing_errors(request):
            count = release_grades(
                assignment,
                by=request.access.actor,
                reason=values.get("reason", ""),
                confirm_lowering=values.get("falling") == "lower",
                keep_higher=values.get("falling") == "keep",
                revision=values["revision"],
            )
            done = ngettext("Released %(count)s grade.", "Released %(count)s grades.", count)
            messages.success(request, done % {"count": count})
            return redirect(assignment)
        return redirect(request.path)
    return page(
        request,
        "grades/release",
        form=form,
        preview=preview,
        can_release=can_release(assignment),
        without_author=remembered_count(assignment, without_author(assignment)),
        without_submission=remembered_count(assignment, without_submission(assignment)),
    )
