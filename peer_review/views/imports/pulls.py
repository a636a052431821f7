"""Fetching peer reviews straight from Canvas or Moodle."""

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters

from peer_review import permissions
from peer_review.domain.imports.pulls import start_pull
from peer_review.models.imports import Pull
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form


class PullForm(Form):
    address = forms.URLField(
        label=gettext_lazy("Address of the assignment or workshop"),
        help_text=gettext_lazy("Open it in Canvas or Moodle, and copy the address from your browser."),
        max_length=2000,
        assume_scheme="https",
    )
    token = forms.RegexField(
        r"\A[!-~]{1,2000}\Z",
        strip=True,
        label=gettext_lazy("Your access token"),
        help_text=gettext_lazy(
            "In Canvas: Account, Settings, New Access Token. In Moodle: Preferences, Security keys, the key for the "
            "mobile web service. It is used only to read, and is deleted when the pull ends."
        ),
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
    )


@course_view(permissions.is_instructor)
@sensitive_post_parameters("token")
def start(request: CourseRequest) -> HttpResponse:
    form, course = PullForm(*submitted(request), initial={"address": request.GET.get("address")}), request.access.course
    if form.is_valid():
        with showing_errors(request, form):
            pull = start_pull(course, **form.cleaned_data, by=request.access.actor)
            return redirect("peer_review:import_pull", course.slug, pull.pk)
    lead = _(
        "This brings in the rubric, the students and their peer reviews. Pull again later to add new reviews. "
        "Only staff see the comments, until you say that they were written for the authors."
    )
    return page(request, "form", form=form, heading=_("Pull from Canvas or Moodle"), lead=lead, button=_("Pull"))


@course_view(permissions.is_instructor)
def outcome(request: CourseRequest, pull: int) -> HttpResponse:
    found = get_object_or_404(request.access.course.pulls.select_related("assignment__course"), pk=pull)
    return page(request, "imports/pull", pull=found, lines=found.outcome.splitlines())


@course_view(permissions.is_instructor)
def progress(request: CourseRequest, pull: int) -> HttpResponse:
    done = get_object_or_404(request.access.course.pulls, pk=pull).state != Pull.State.RUNNING
    return JsonResponse({"done": done, "value": 1, "label": _("Fetching the reviews")})
