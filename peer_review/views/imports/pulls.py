"""Fetching peer reviews straight from Canvas or Moodle."""

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters

from peer_review import permissions
from peer_review.domain.imports.pulls import changes_of, confirm_pull, start_pull
from peer_review.domain.long_actions.handing_over import refuse_to_overtake
from peer_review.models import Assignment
from peer_review.models.imports import Pull
from peer_review.models.pull_sources import PullSource
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form


class PullForm(Form):
    alternatives = ("token", "username", "password")

    address = forms.URLField(
        label=gettext_lazy("Address of the assignment or workshop"),
        help_text=gettext_lazy("Open it in Canvas or Moodle, and copy the address from your browser."),
        max_length=2000,
        assume_scheme="https",
    )
    token = forms.RegexField(
        r"\A[!-~]{1,2000}\Z",
        strip=True,
        required=False,
        label=gettext_lazy("Your access token"),
        help_text=gettext_lazy(
            "Canvas needs one. Make it under Account, Settings, New Access Token. "
            "In Moodle, an administrator can make you one for the mobile web service."
        ),
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
    )
    username = forms.CharField(
        label=gettext_lazy("Or your Moodle username"),
        help_text=gettext_lazy("This works if you sign in with a password on Moodle's own page."),
        max_length=100,
        required=False,
        widget=forms.TextInput(attrs={"autocomplete": "off"}),
    )
    password = forms.CharField(
        label=gettext_lazy("Your Moodle password"),
        max_length=2000,
        strip=False,
        required=False,
        # A browser must not offer this site's own password.
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )

    def clean(self) -> None:
        given = self.cleaned_data
        if not self.errors and not given["token"] and not (given["username"] and given["password"]):
            self.add_error("token", _("Give a token, or a Moodle username and password."))


@course_view(permissions.is_instructor)
@sensitive_post_parameters("token", "password")
def start(request: CourseRequest, assignment: Assignment | None = None) -> HttpResponse:
    course, source = request.access.course, PullSource.objects.filter(assignment=assignment).first()
    form = PullForm(*submitted(request), initial={"address": source.address if source else request.GET.get("address")})
    if form.is_valid():
        given = form.cleaned_data
        username, secret = ("", given["token"]) if given["token"] else (given["username"], given["password"])
        with showing_errors(request, form):
            by = request.access.actor
            pull = start_pull(course, given["address"], secret, username=username, into=assignment, by=by)
            return redirect("peer_review:import_pull", course.slug, pull.pk)
    lead = _(
        "This fetches the rubric, the students and their peer reviews, and shows what is new, changed or gone "
        "before anything is stored. Your token or password is used only to read, and is deleted straight afterwards."
    )
    return page(request, "form", form=form, heading=_("Pull from Canvas or Moodle"), lead=lead, button=_("Fetch"))


@course_view(permissions.is_instructor)
def outcome(request: CourseRequest, pull: int) -> HttpResponse:
    pulls = request.access.course.pulls.select_related("assignment__course").defer("fetched")
    found = get_object_or_404(pulls, pk=pull)
    if request.method == "POST":
        with showing_errors(request):
            refuse_to_overtake(found.course_id)
            confirm_pull(found, by=request.access.actor)
        return redirect(request.path)
    return page(request, "imports/pull", pull=found, changes=changes_of(found), notes=found.outcome.splitlines())


@course_view(permissions.is_instructor)
def progress(request: CourseRequest, pull: int) -> HttpResponse:
    done = get_object_or_404(request.access.course.pulls.defer("fetched"), pk=pull).state != Pull.State.RUNNING
    return JsonResponse({"done": done, "value": 1, "label": _("Fetching the reviews")})
