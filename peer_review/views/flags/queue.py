"""The queue of flags, and the decisions on them."""

from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from consensus_grading.comments.reasons import Reason, Skipped
from peer_review import permissions
from peer_review.domain.flags import queue as actions
from peer_review.domain.flags.display import shown, with_details
from peer_review.models import Assignment
from peer_review.models.flags import Analysis, Flag
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.paging import paged

PAGE_SIZE = 20
DECIDED = (Flag.State.DISMISSED, Flag.State.HIDDEN, Flag.State.EXCLUDED)


@course_view(permissions.is_staff)
def queue(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    decided = request.GET.get("show") == "decided"
    flags = assignment.flags.filter(state__in=DECIDED) if decided else assignment.flags.filter(state=Flag.State.OPEN)
    counts = dict(flags.values_list("reason").annotate(Count("pk")))
    chosen = next((reason for reason in Reason if reason == request.GET.get("reason")), None)
    if chosen:
        flags = flags.filter(reason=chosen)
    rows = paged(request, with_details(flags).order_by("-decided_at" if decided else "-priority", "pk"), PAGE_SIZE)
    analysis = Analysis.objects.filter(assignment=assignment).first()
    skipped = analysis.summary.get("skipped", {}) if analysis else {}
    return page(
        request,
        "flags/queue",
        analysis=analysis,
        skipped=[(Skipped(cause), count) for cause, count in sorted(skipped.items())],
        rows=rows,
        flags=shown(request.access.course, rows),
        decided=decided,
        reasons=[(reason, counts.get(reason, 0)) for reason in Reason if reason in counts or reason is chosen],
        chosen=chosen,
        in_bulk=chosen in actions.BULK_REASONS and rows.paginator.count > 1,
    )


def _back_to_queue(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    """To the page and filter that the form was on."""
    place = urlencode({name: request.GET[name] for name in ("show", "reason", "page") if name in request.GET})
    address = reverse("peer_review:flags", args=[request.access.course.slug, assignment.pk])
    return redirect(f"{address}?{place}" if place else address)


@course_view(permissions.is_staff)
@require_POST
def decide(request: CourseRequest, assignment: Assignment, flag: int) -> HttpResponse:
    found = get_object_or_404(assignment.flags.select_related("review__submission"), pk=flag)
    choices = {
        "dismiss": (actions.dismiss_flag, _("Dismissed the flag on %(work)s.")),
        "hide": (actions.hide_comment, _("Hid the comment on %(work)s from the student.")),
        "exclude": (actions.exclude_flagged, _("Excluded the review of %(work)s. The grades are computed again.")),
        "undo": (actions.undo_decision, _("Undid the decision on %(work)s. Its flag is open again.")),
    }
    if request.POST.get("choice") not in choices:
        return HttpResponseBadRequest()
    action, done = choices[request.POST["choice"]]
    with showing_errors(request):
        action(found, by=request.access.actor)
        messages.success(request, done % {"work": found.review.submission})
    if request.POST.get("from") == "submission":
        return redirect("peer_review:submission", request.access.course.slug, assignment.pk, found.review.submission_id)
    return _back_to_queue(request, assignment)


@course_view(permissions.is_staff)
@require_POST
def decide_many(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    dismiss = request.POST.get("choice") == "dismiss"
    with showing_errors(request):
        count = actions.decide_all(assignment, request.GET.get("reason", ""), dismiss=dismiss, by=request.access.actor)
        if dismiss:
            done = ngettext("Dismissed %(count)s flag.", "Dismissed %(count)s flags.", count)
        else:
            done = ngettext("Opened %(count)s flag again.", "Opened %(count)s flags again.", count)
        messages.success(request, done % {"count": count})
    return _back_to_queue(request, assignment)
