"""The reviewing grades, for staff."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.db.cached_counts import remembered_count
from peer_review.domain.reviewing_grades.releasing import pending_changes, set_by_hand
from peer_review.domain.reviewing_grades.scoring import is_scored
from peer_review.models import Assignment, GradingRun, Rater
from peer_review.models.assignments import Policy
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.grades.pages import LoweringForm, ReleaseForm
from peer_review.views.listing import Listing, back_to
from peer_review.views.long_actions.pages import act
from peer_review.views.numbers import WholeNumberField
from peer_review.views.paging import sorting

COLUMNS = {"student": "rater__sort_name rater_id", "grade": "share"}


class ByHandForm(LoweringForm):
    percent = WholeNumberField(
        label=gettext_lazy("Reviewing grade, in percent"),
        help_text=gettext_lazy("Leave it empty for the computed one. After release, the student sees it at once."),
        min_value=0,
        max_value=100,
        required=False,
    )
    reason = forms.CharField(label=gettext_lazy("Reason, for the record"), max_length=2000)


class UpdateForm(Form):
    previewed_falls = forms.IntegerField(widget=forms.HiddenInput)
    falling, reason = ReleaseForm.base_fields["falling"], ReleaseForm.base_fields["reason"]


def to_reviewing_grades(assignment: Assignment) -> HttpResponse:
    return redirect("peer_review:reviewing_grades", assignment.course.slug, assignment.pk)


@course_view(permissions.is_staff)
def table(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    rules, sort = Policy.of(assignment), sorting(request, COLUMNS, "student")
    listing = Listing(request)
    rows = listing.narrow(assignment.reviewing_grades.select_related("rater"), person="rater").order_by(*sort.order)
    return page(
        request,
        "reviewing_grades/table",
        policy=rules,
        listing=listing,
        rows=listing.show(rows, partial(remembered_count, assignment)).page(),
        sort=sort,
        working=_is_working(assignment, rules),
    )


def _is_working(assignment: Assignment, rules: Policy) -> bool:
    graded = assignment.runs.filter(state=GradingRun.State.DONE).exists()
    return bool(rules.reviewing_weight) and graded and not is_scored(assignment, rules)


@course_view(permissions.is_staff)
def progress(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    done = not _is_working(assignment, Policy.of(assignment))
    return JsonResponse({"done": done, "value": 1, "label": _("Working out the reviewing grades")})


@course_view(permissions.is_instructor)
def update(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    pending = pending_changes(assignment)
    form = UpdateForm(*submitted(request), initial={"previewed_falls": pending["falling"]})
    if not pending["falling"]:
        del form.fields["falling"]
    if form.is_valid():
        values, onward = form.cleaned_data, back_to(request, "reviewing_grades", assignment.pk).url
        with showing_errors(request):
            return act(
                request,
                "update_reviewing",
                rows=pending["all"],
                onward=onward,
                reason=values["reason"],
                lower=values.get("falling") == "lower",
                previewed_falls=values["previewed_falls"],
            )
        return redirect(request.get_full_path())
    return page(request, "reviewing_grades/update", form=form, pending=pending)


@course_view(permissions.is_instructor)
def by_hand(request: CourseRequest, assignment: Assignment, person: Rater) -> HttpResponse:
    row = get_object_or_404(assignment.reviewing_grades, rater=person)
    initial = {"percent": None if row.by_hand is None else round(100 * row.by_hand)}
    form = ByHandForm(*submitted(request), initial=initial)
    if form.is_valid():
        percent, reason = form.cleaned_data["percent"], form.cleaned_data["reason"]
        share, by = None if percent is None else percent / 100, request.access.actor
        with showing_errors(request, form), form.asking() as confirmed:
            set_by_hand(row, share, reason, by=by, confirm_lowering=confirmed)
            messages.success(request, _("Saved."))
            return back_to(request, "reviewing_grades", assignment.pk)
    heading = _("Reviewing grade of %(person)s") % {"person": person}
    lead = _("The computed one is %(percent)s%%.") % {"percent": round(100 * row.share)}
    return page(request, "form", form=form, heading=heading, lead=lead, button=_("Save"))
