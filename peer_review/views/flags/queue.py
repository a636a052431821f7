"""The queue of flags, and the decisions on them."""

from collections.abc import Callable
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import Count, F
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from consensus_grading.comments.reasons import Reason, Skipped
from peer_review import permissions
from peer_review.domain.flags import moderation
from peer_review.domain.flags.display import one_pasted_per_reviewer, shown, with_details, with_pasted_grouped
from peer_review.models import Assignment, Review
from peer_review.models.flags import Analysis, Flag
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.paging import paged

PAGE_SIZE = 20


@course_view(permissions.is_staff)
def queue(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    decided = request.GET.get("show") == "decided"
    every = Flag.objects.filter(assignment=assignment)
    flags = every.dealt_with() if decided else every.open()
    counts = dict(flags.values_list("reason").annotate(Count("pk")))
    chosen = next((reason for reason in Reason if reason == request.GET.get("reason")), None)
    if chosen:
        flags = flags.filter(reason=chosen)
    order = F("decided_at").desc(nulls_last=True) if decided else F("priority").desc()
    listed = flags if decided or Reason.PASTED not in counts else one_pasted_per_reviewer(flags)
    rows = paged(request, with_details(listed).order_by(order, "pk"), PAGE_SIZE)
    cards = shown(request.access.course, rows)
    total = counts.get(chosen, 0) if chosen else sum(counts.values())
    analysis = Analysis.objects.filter(assignment=assignment).first()
    skipped = analysis.summary.get("skipped", {}) if analysis else {}
    return page(
        request,
        "flags/queue",
        analysis=analysis,
        skipped=[(Skipped(cause), count) for cause, count in sorted(skipped.items())],
        rows=rows,
        total=total,
        flags=cards if decided else with_pasted_grouped(cards, flags),
        decided=decided,
        reasons=[(reason, counts.get(reason, 0)) for reason in Reason if reason in counts or reason is chosen],
        chosen=chosen,
        in_bulk=chosen in moderation.BULK_REASONS and total > 1,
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
    choices: dict[str, tuple[Callable[..., None], Flag | Review, str]] = {
        "dismiss": (moderation.dismiss_flag, found, _("Dismissed the flag on %(work)s.")),
        "hide": (moderation.hide_comments, found, _("Hid the comment on %(work)s from the student.")),
        "show": (moderation.show_comments, found, _("The comment on %(work)s is no longer hidden.")),
        "reopen": (moderation.reopen_flag, found, _("Undid the decision on %(work)s. Its flag is open again.")),
        "leave_out": (
            moderation.leave_out,
            found.review,
            _("Left out the review of %(work)s. A released grade changes only when you release it again."),
        ),
        "count_again": (
            moderation.count_again,
            found.review,
            _("The review of %(work)s counts again. A released grade changes only when you release it again."),
        ),
    }
    if request.POST.get("choice") not in choices:
        return HttpResponseBadRequest()
    action, subject, done = choices[request.POST["choice"]]
    with showing_errors(request):
        action(subject, by=request.access.actor)
        messages.success(request, done % {"work": found.review.submission})
    if request.POST.get("from") == "submission":
        return redirect("peer_review:submission", request.access.course.slug, assignment.pk, found.review.submission_id)
    return _back_to_queue(request, assignment)


@course_view(permissions.is_staff)
@require_POST
def decide_many(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    dismiss = request.POST.get("choice") == "dismiss"
    reason, rater = request.GET.get("reason", ""), None
    if (pasted_by := request.POST.get("pasted_by")) is not None:
        if not (pasted_by.isdecimal() and len(pasted_by) < 19):
            return HttpResponseBadRequest()
        reason, rater = Reason.PASTED, int(pasted_by)
    with showing_errors(request):
        count = moderation.decide_all(assignment, reason, dismiss=dismiss, by=request.access.actor, rater=rater)
        if dismiss:
            done = ngettext("Dismissed %(count)s flag.", "Dismissed %(count)s flags.", count)
        else:
            done = ngettext("Opened %(count)s flag again.", "Opened %(count)s flags again.", count)
        messages.success(request, done % {"count": count})
    return _back_to_queue(request, assignment)
