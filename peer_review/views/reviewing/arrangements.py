"""Teams, and students who must not review each other."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.reviewing import arrangements
from peer_review.models import Assignment, Role
from peer_review.models.reviewing import KeptApart
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.paging import paged
from peer_review.views.reviewing.fields import TextArea, plan_or_404

HOW_TO_NAME = gettext_lazy("Their id, email address or full name.")


def _to_remove(request: CourseRequest) -> int | None:
    key = request.POST.get("remove", "")
    return int(key) if re.fullmatch(r"[0-9]{1,9}", key) else None


class TeamsForm(Form):
    teams = TextArea(
        label=gettext_lazy("Add teams"),
        help_text=gettext_lazy(
            "One team on each line: its members' ids, email addresses or full names, with commas between them. "
            "You can paste rows from a spreadsheet."
        ),
        rows=6,
        longest=2_000_000,
    )

    def clean_teams(self) -> list[list[str]]:
        lines = self.cleaned_data["teams"].split("\n")
        # Names written "Family, Given" hold commas, so a line with tabs or semicolons is split at those alone.
        teams = [map(str.strip, re.split(r"[\t;]" if re.search(r"[\t;]", line) else ",", line)) for line in lines]
        return [names for team in teams if (names := list(filter(None, team)))]


@course_view(permissions.is_instructor)
def teams(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan, by = plan_or_404(assignment), request.access.actor
    if team := _to_remove(request):
        with showing_errors(request):
            arrangements.dissolve_team(plan, team, by=by)
        return redirect(request.get_full_path())
    students = assignment.course.raters.filter(role=Role.STUDENT, active=True).exclude(team="")
    if "from_roster" in request.POST:
        named: dict[str, list[str]] = {}
        for name, id_ in students.order_by("team", "pk").values_list("team", "external_id"):
            named.setdefault(name.casefold(), []).append(id_)
        with showing_errors(request):
            arrangements.set_teams(plan, list(named.values()), by=by)
            messages.success(request, _("Saved."))
        return redirect(request.path)
    form = TeamsForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            arrangements.set_teams(plan, form.cleaned_data["teams"], by=by)
            messages.success(request, _("Saved."))
            return redirect(request.path)
    members = assignment.team_members.select_related("student").order_by("team", "pk")
    return page(request, "reviewing/teams", form=form, rows=paged(request, members), roster_has_teams=students.exists())


class PairForm(Form):
    one = forms.CharField(label=gettext_lazy("One student"), help_text=HOW_TO_NAME, max_length=255)
    other = forms.CharField(label=gettext_lazy("The other student"), max_length=255)


@course_view(permissions.is_instructor)
def kept_apart(request: CourseRequest) -> HttpResponse:
    course, by = request.access.course, request.access.actor
    pairs = KeptApart.objects.filter(first__course=course).select_related("first", "second").order_by("-pk")
    if key := _to_remove(request):
        arrangements.allow_together(get_object_or_404(pairs, pk=key), by=by)
        return redirect(request.get_full_path())
    form = PairForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            names = list(form.cleaned_data.values())
            keys = arrangements.find_students(course, names)
            arrangements.keep_apart(*(course.raters.get(pk=keys[name]) for name in names), by=by)
            messages.success(request, _("Saved."))
            return redirect(request.path)
    return page(request, "reviewing/kept_apart", form=form, rows=paged(request, pairs))
