"""A student writes a review, with the work beside the rubric."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.flags.advice import advice_on, prepare
from peer_review.domain.reviewing import writing
from peer_review.domain.reviewing.drafts import Drafts
from peer_review.domain.reviewing.feedback import earlier_feedback
from peer_review.domain.reviewing.samples import staff_verdict
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.models import Assignment, Review
from peer_review.models.reviewing import Plan
from peer_review.models.talks import TALKS
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.reviewing.drafting import Drafting
from peer_review.views.reviewing.fields import TextArea, plan_or_404
from peer_review.views.reviewing.student import to_my_assignment
from peer_review.views.reviewing.writing_forms import ReviewForm


def _own_review(request: CourseRequest, plan: Plan, key: int) -> Review:
    """One that is not opened yet stays out of reach, since opening is what locks the student's own work."""
    own = writing.reviews_by(plan, request.access.member).exclude(state=Review.State.ASSIGNED)
    review = get_object_or_404(own.select_related("submission"), pk=key)
    review.assignment = review.submission.assignment = plan.assignment
    return review


@course_view(permissions.is_student)
@require_POST
def start(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    opener = writing.OPENERS.get(request.POST.get("kind", ""), writing.open_peer_review)
    with showing_errors(request):
        review = opener(plan_or_404(assignment), request.access.member)
        return redirect("peer_review:my_review", assignment.course.slug, assignment.pk, review.pk)
    return to_my_assignment(assignment)


@course_view(permissions.is_student)
def write(request: CourseRequest, assignment: Assignment, review: int) -> HttpResponse:
    plan, student = plan_or_404(assignment), request.access.member
    own = _own_review(request, plan, review)
    verdict, form = Verdict.of(own), ReviewForm(*submitted(request), assignment=assignment, plan=plan)
    drafts = Drafts(assignment, student, own)
    drafting = Drafting(request, drafts, form, ReviewForm.values_of(verdict), own.submitted_at)
    if answer := drafting.answer_to_saving():
        return answer
    # The form asks for advice until it has been given some, so the next click hands the review in as it is.
    offers_advice = (not form.is_bound or "advise" in request.POST) and not writing.why_final(plan, own)
    advice = advice_on(own, form.verdict()) if offers_advice and form.is_valid() else {}
    if offers_advice and not form.is_bound:
        prepare(assignment.course)
    if form.is_valid() and not advice:
        with showing_errors(request, form):
            writing.submit_review(plan, own, form.verdict())
            drafting.finish()
            if own.kind == Review.Kind.PRACTICE:
                return redirect(request.path)
            if plan.kind == TALKS:
                messages.success(request, _("Your rating is in. Thank you."))
            else:
                messages.success(request, _("Your review is handed in. Thank you."))
            return to_my_assignment(assignment)
    agenda = agenda_for(plan, student)
    order = [each.pk for each in agenda.peer_reviews]
    practised = own.kind == Review.Kind.PRACTICE and own.state == Review.State.SUBMITTED
    return page(
        request,
        "reviewing/my_review",
        review=own,
        number=order.index(own.pk) + 1 if own.pk in order else None,
        total=agenda.reviews_in_all,
        why_final=writing.why_final(plan, own),
        form=form,
        advice=[(form.comment_field(about), each.message) for about, found in advice.items() for each in found],
        offers_advice=offers_advice and not advice,
        drafting=drafting,
        verdict=verdict,
        earlier_versions=earlier_feedback(plan, own.submission, student),
        staff_verdict=staff_verdict(own.submission) if practised else None,
    )


class ReportForm(Form):
    note = TextArea(
        label=gettext_lazy("What is wrong with it?"),
        help_text=gettext_lazy("Only staff read this."),
        rows=3,
        longest=2000,
    )


@course_view(permissions.is_student)
def report(request: CourseRequest, assignment: Assignment, review: int) -> HttpResponse:
    plan = plan_or_404(assignment)
    own, form = _own_review(request, plan, review), ReportForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            writing.report_unreadable(plan, own, form.cleaned_data["note"])
            messages.success(request, _("Staff have your report. That work is off your list."))
            return to_my_assignment(assignment)
    return page(
        request,
        "form",
        form=form,
        heading=_("Report work that you cannot read"),
        lead=_("For a broken file or link, or the wrong work altogether. You get other work, and lose nothing."),
        button=_("Report it and get other work"),
    )
