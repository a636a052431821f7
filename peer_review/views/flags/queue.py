"""The queue of flags, and the decisions on them."""

from collections.abc import Callable

from django.contrib import messages
from django.db.models import Count, F
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404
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
from peer_review.views.listing import Listing, back_to

PAGE_SIZE = 20


class FlagListing(Listing):
    """`flags` are those of every section that have the state and reason asked for. `count` are those listed."""

    def __init__(self, request: CourseRequest, assignment: Assignment) -> None:
        super().__init__(request, "flags", size=PAGE_SIZE)
        self.decided = self.choose("show", _("Show"), {"open": _("To look at"), "decided": _("Dealt with")}) != "open"
        every = Flag.objects.filter(assignment=assignment)
        self.flags = every.dealt_with() if self.decided else every.open()
        flags = self.narrow(self.flags, work="review__submission", person="review__rater")
        counts = dict(flags.values_list("reason").annotate(Count("pk")))
        offered = [reason for reason in Reason if reason in counts or reason == request.GET.get("reason")]
        reasons = {reason.value: f"{reason.label} ({counts.get(reason, 0)})" for reason in offered}
        self.reason = self.choose("reason", _("Main reason"), {"": _("Any"), **reasons})
        if self.reason:
            flags, self.flags = flags.filter(reason=self.reason), self.flags.filter(reason=self.reason)
        self.count = counts.get(self.reason, 0) if self.reason else sum(counts.values())
        order = F("decided_at").desc(nulls_last=True) if self.decided else F("priority").desc()
        if self.decided or Reason.PASTED not in counts or self.reason not in ("", Reason.PASTED):
            self.show(with_details(flags).order_by(order, "pk"), lambda _rows: self.count)
        else:
            reviewers = flags.filter(reason=Reason.PASTED).values("review__rater").distinct().count()
            repeats = counts[Reason.PASTED] - reviewers
            cards = with_details(one_pasted_per_reviewer(flags))
            self.show(cards.order_by(order, "pk"), lambda _rows: self.count - repeats)


@course_view(permissions.is_staff)
def queue(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing = FlagListing(request, assignment)
    rows = listing.page()
    cards = shown(request.access.course, rows)
    analysis = Analysis.objects.filter(assignment=assignment).first()
    skipped = analysis.summary.get("skipped", {}) if analysis else {}
    return page(
        request,
        "flags/queue",
        analysis=analysis,
        skipped=[(Skipped(cause), count) for cause, count in sorted(skipped.items())],
        rows=rows,
        listing=listing,
        # A card of pasted comments lists all that its button dismisses, whatever their section.
        flags=cards if listing.decided else with_pasted_grouped(cards, listing.flags),
        in_bulk=listing.reason in moderation.BULK_REASONS and listing.count > 1 and not listing.is_narrowed,
    )


@course_view(permissions.is_staff)
@require_POST
def decide(request: CourseRequest, assignment: Assignment, flag: int) -> HttpResponse:
    found = get_object_or_404(assignment.flags.select_related("review__submission"), pk=flag)
    choices: dict[str, tuple[Callable[..., None], Flag | Review, str]] = {
        "dismiss": (moderation.dismiss_flag, found, _("Dismissed the flag on the work of %(work)s.")),
        "hide": (moderation.hide_comments, found, _("Hid the comment on the work of %(work)s from the student.")),
        "show": (moderation.show_comments, found, _("The comment on the work of %(work)s is no longer hidden.")),
        "reopen": (moderation.reopen_flag, found, _("The flag on the work of %(work)s is open again.")),
        "leave_out": (
            moderation.leave_out,
            found.review,
            _("Left out the review of the work of %(work)s. A released grade changes only when it is released again."),
        ),
        "count_again": (
            moderation.count_again,
            found.review,
            _("The review for %(work)s counts again. A released grade changes only when it is released again."),
        ),
    }
    if request.POST.get("choice") not in choices:
        return HttpResponseBadRequest()
    action, subject, done = choices[request.POST["choice"]]
    with showing_errors(request):
        action(subject, by=request.access.actor)
        messages.success(request, done % {"work": found.review.submission.name})
    if request.POST.get("from") == "submission":
        return back_to(request, "submission", assignment.pk, found.review.submission_id)
    return back_to(request, "flags", assignment.pk)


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
    return back_to(request, "flags", assignment.pk)
