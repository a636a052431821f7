"""Staff list the talks, show the code, and open each talk."""

from urllib.parse import urlsplit

import segno
from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.conf import options
from peer_review.domain.talks import programme
from peer_review.models import Assignment, Submission
from peer_review.models.reviewing import Plan
from peer_review.models.talks import TALKS
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.listing import back_to
from peer_review.views.reviewing.fields import plan_or_404
from peer_review.views.talks.forms import SpeakersForm

THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")


def talks_or_404(assignment: Assignment) -> Plan:
    if (plan := plan_or_404(assignment)).kind != TALKS:
        raise Http404
    return plan


@course_view(permissions.is_instructor)
def speakers(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan, each = talks_or_404(assignment), request.POST.get("each")
    form = SpeakersForm() if each else SpeakersForm(*submitted(request))
    if each or form.is_valid():
        with showing_errors(request, None if each else form):
            entries = programme.unlisted(assignment, in_teams=each == "team") if each else form.entries()
            count = len(programme.add_talks(plan, entries, by=request.access.actor))
            message = ngettext("%(count)s talk was added.", "%(count)s talks were added.", count)
            messages.success(request, message % {"count": count})
            return redirect(assignment)
    return page(request, "talks/speakers", form=form, has_teams=bool(programme.unlisted(assignment, in_teams=True)))


@course_view(permissions.is_staff)
def code(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    """For the projector, so it shows no score."""
    path = reverse("peer_review:talks_door", args=[request.access.course.slug, assignment.pk])
    address = request.build_absolute_uri(options().SITE_URL.rstrip("/") + path)
    return page(
        request,
        "talks/code",
        plan=talks_or_404(assignment),
        address=address,
        code=segno.make_qr(address, error="m").svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None),
        out_of_reach=urlsplit(address).hostname in THIS_COMPUTER,
    )


@course_view(permissions.is_staff)
def counts(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    talks_or_404(assignment)
    return JsonResponse(programme.ratings_by_talk(assignment))


@course_view(permissions.is_staff)
@require_POST
def switch(request: CourseRequest, assignment: Assignment, submission: Submission | None = None) -> HttpResponse:
    plan, action = talks_or_404(assignment), request.POST.get("action")
    with showing_errors(request):
        if action == "close":
            programme.close_talks(plan, submission)
        elif action in ("open", "turn"):
            programme.open_talks(plan, submission, alone=action == "turn")
    if "from_code" in request.POST:
        return redirect("peer_review:talks_code", request.access.course.slug, assignment.pk)
    return back_to(request, "assignment", assignment.pk)
