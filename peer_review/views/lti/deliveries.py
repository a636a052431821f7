"""What reached the gradebook, what did not, and who is unknown to the LMS."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.courses import slow_lists
from peer_review.domain.lti import identity, links, passback, roster
from peer_review.domain.lti.columns import gradebooks
from peer_review.models import Assignment, Rater
from peer_review.models.lti import LtiDelivery
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.listing import Listing, back_to


def _posted_key(request: CourseRequest, name: str) -> int:
    given = request.POST.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 18 else 0


@course_view(permissions.is_staff)
def status(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing = Listing(request)
    rows = listing.narrow(passback.deliveries_of(assignment), person="rater")
    if chosen := listing.choose("status", _("Status"), {"": _("Any"), **dict(LtiDelivery.State.choices)}):
        rows = rows.filter(state=chosen)
    return page(
        request,
        "lti/status",
        listing=listing,
        rows=listing.show(rows.select_related("rater").order_by("rater__sort_name", "rater_id", "pk")).page(),
        columns=assignment.lti_columns.select_related("context__platform").order_by("pk"),
        links=assignment.lti_links.order_by("pk"),
    )


@course_view(permissions.is_instructor)
@require_POST
def act(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    by, deliveries = request.access.actor, passback.deliveries_of(assignment)
    if which := request.POST.get("resend"):
        groups = {"all": deliveries, "failed": deliveries.filter(state=LtiDelivery.State.FAILED)}
        passback.resend(assignment, groups.get(which, deliveries.filter(pk=_posted_key(request, "resend"))), by=by)
        messages.success(request, _("Sending has been queued."))
    elif "pause" in request.POST:
        passback.set_paused(assignment, request.POST["pause"] == "yes", by=by)
        if request.POST.get("from") == "release":
            return redirect("peer_review:release", assignment.course.slug, assignment.pk)
    elif "removed" in request.POST:
        passback.forget_withdrawn(assignment, by=by)
    elif "forget" in request.POST:
        passback.forget_column(get_object_or_404(assignment.lti_columns, pk=_posted_key(request, "forget")), by=by)
    return back_to(request, "lti_gradebook", assignment.pk)


@course_view(permissions.is_staff)
def unmatched(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing = Listing(request)
    rows = listing.show_people(slow_lists.UNKNOWN_TO_LMS).page()
    return page(request, "lti/unmatched", listing=listing, rows=rows)


@course_view(permissions.is_instructor)
def match(request: CourseRequest, assignment: Assignment, person: Rater) -> HttpResponse:
    course = assignment.course
    others = passback.without_work(assignment)
    if request.method == "POST":
        with showing_errors(request):
            identity.match_student(
                person, get_object_or_404(others, pk=_posted_key(request, "other")), by=request.access.actor
            )
            passback.catch_up(course, person)
            messages.success(request, _("The two records are now one."))
        return redirect("peer_review:lti_unmatched", course.slug, assignment.pk)
    listing = Listing(request)
    rows = listing.show_people(slow_lists.FROM_LMS_WITHOUT_WORK).page()
    return page(request, "lti/match", person=person, listing=listing, rows=rows)


@course_view(permissions.is_instructor)
@require_POST
def sync_roster(request: CourseRequest) -> HttpResponse:
    for context in gradebooks(request.access.course.pk):
        roster.request_sync(context)
    messages.success(request, _("The list is being fetched from the LMS. Reload this page in a moment."))
    return redirect("peer_review:people", request.access.course.slug)


class CodeForm(Form):
    code = forms.CharField(label=gettext_lazy("Connection code"), max_length=200)


@course_view(permissions.is_instructor)
def move_connection(request: CourseRequest) -> HttpResponse:
    form = CodeForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            links.move_connection(request.access.course, form.cleaned_data["code"], by=request.access.actor)
            return page(request, "lti/ended", moved=True, course=None, access=None)
    return page(
        request,
        "form",
        form=form,
        heading=_("Use a course that is already here"),
        lead=_(
            "Paste the code from that course's Connections page. "
            "The LMS will then open that course, and this empty one is deleted."
        ),
        button=_("Use that course"),
    )
