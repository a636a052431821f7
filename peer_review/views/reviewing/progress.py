"""Staff follow a peer review, and step in for one student, one piece of work or one review."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.db.cached_counts import RememberedRows
from peer_review.domain.courses import slow_lists
from peer_review.domain.flags.moderation import count_again, leave_out
from peer_review.domain.reviewing import progress, work, writing
from peer_review.domain.reviewing.arrangements import extend, team_of
from peer_review.domain.reviewing.deadlines import review_deadline, students_with_deadlines
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.domain.self_paced.members import owing_members
from peer_review.models import Assignment, Authorship, Rater, Review, Role, Submission
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import SELF_PACED, Standing
from peer_review.models.talks import TALKS
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form, MomentField
from peer_review.views.listing import Listing, back_to
from peer_review.views.reviewing.fields import TextArea, plan_or_404

MAX_REPORTS_SHOWN = 20


def _groups(plan: Plan) -> dict[str, tuple[str, QuerySet[Any] | RememberedRows]]:
    everyone, assignment = students_with_deadlines(plan), plan.assignment
    groups: dict[str, tuple[str, QuerySet[Any] | RememberedRows]] = {
        "": (_("Everyone"), everyone),
        "no_work": (_("Without a talk") if plan.kind == TALKS else _("Yet to hand in"), slow_lists.YET_TO_HAND_IN),
    }
    short = _("Received too few reviews"), slow_lists.RECEIVED_TOO_FEW
    if plan.kind == TALKS:
        raters = progress.peer_reviews(assignment).filter(state__in=progress.FINISHED).values("rater")
        return groups | {"owing": (_("Yet to rate a talk"), everyone.exclude(pk__in=raters)), "short": short}
    if plan.kind == SELF_PACED:
        members = Q(pk__in=owing_members(assignment)["rater_id"].to_list())
        for name, standing in {
            "owing": Standing.REVIEWING,
            "waiting": Standing.WAITING,
            "stuck": Standing.STUCK,
        }.items():
            theirs = Exists(assignment.queue.filter(standing=standing, submission__authorships__rater=OuterRef("pk")))
            groups[name] = str(standing.label), everyone.filter(members | theirs if name == "owing" else theirs)
        return groups
    return groups | {
        "owing": (_("Yet to finish their reviews"), slow_lists.YET_TO_REVIEW),
        "short": short,
        "extended": (_("With an extension"), everyone.filter(pk__in=assignment.extensions.values("student"))),
    }


def _describe(plan: Plan, students: list[Any]) -> None:
    """Give each student their `work`, and the counts that the table shows."""
    assignment, now = plan.assignment, timezone.now()
    authorships = Authorship.objects.filter(submission__assignment=assignment, rater__in=students).order_by(
        "submission"
    )
    works = {
        a.rater_id: a.submission
        for a in authorships.select_related("submission__hand_in", "submission__talk").defer("submission__text")
    }
    live = progress.peer_reviews(assignment).exclude(state=Review.State.VOID)
    given, received = defaultdict(list), defaultdict(list)
    own = live.filter(rater__in=students).values_list("rater", "state", "optional", review_deadline(plan))
    for rater, state, optional, due in own:
        if state in progress.FINISHED or not optional:
            given[rater].append(None if state in progress.FINISHED else due)
    for key, state in live.filter(submission__in=works.values()).values_list("submission", "state"):
        received[key].append(state)
    # A self-paced learner is given their reviews one at a time, so they owe more than they have been given.
    unfinished = assignment.queue.filter(submission__in=works.values(), standing=Standing.REVIEWING)
    owing = set(unfinished.values_list("submission", flat=True))
    keys = [student.pk for student in students]
    members = set(owing_members(assignment, keys)["rater_id"]) if plan.kind == SELF_PACED else set()
    for student in students:
        student.work = works.get(student.pk)
        student.work_is_late = (
            (student.work.handed_in_at or student.work.created_at) if student.work else now
        ) > student.submit_by
        student.asked, student.done = len(given[student.pk]), given[student.pk].count(None)
        if student.work and (student.work.pk in owing or student.pk in members):
            student.asked = max(student.asked, plan.reviews_each * student.work.attempt)
        student.reviews_are_late = any(due and due <= now for due in given[student.pk])
        student.received = received[student.work.pk].count(Review.State.SUBMITTED) if student.work else None
        student.extended = student.submit_by > plan.submit_by or student.review_by > plan.review_by


def listed_progress(request: CourseRequest, assignment: Assignment) -> Listing:
    listing, groups = Listing(request, "review_progress"), _groups(plan_or_404(assignment))
    show = listing.choose("show", _("Show"), {name: label for name, (label, _students) in groups.items()})
    return listing.show_people(groups[show][1])


@course_view(permissions.is_staff)
def table(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan, listing = plan_or_404(assignment), listed_progress(request, assignment)
    rows = listing.page()
    _describe(plan, list(rows))
    reports = progress.open_reports(assignment).select_related("review__rater", "review__submission")
    return page(
        request,
        "reviewing/progress",
        plan=plan,
        rows=rows,
        listing=listing,
        reports=reports.order_by("pk")[:MAX_REPORTS_SHOWN],
    )


class ExtensionForm(Form):
    submit_by = MomentField(label=gettext_lazy("Work is due"), required=False)
    review_by = MomentField(label=gettext_lazy("Reviews are due"), required=False)


@course_view(permissions.is_staff)
def student(request: CourseRequest, assignment: Assignment, person: Rater) -> HttpResponse:
    plan = plan_or_404(assignment)
    if person.role != Role.STUDENT:
        raise Http404
    given = assignment.extensions.filter(student=person, standing_days=None)
    extension = given.values("submit_by", "review_by").first()
    form = ExtensionForm(*submitted(request), initial=extension)
    if form.is_valid():
        with showing_errors(request, form):
            extend(plan, person, by=request.access.actor, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect(request.get_full_path())
    agenda = agenda_for(plan, person)
    own = writing.reviews_by(plan, person).select_related("submission", "optional", "unreadable")
    return page(
        request,
        "reviewing/student",
        plan=plan,
        person=person,
        agenda=agenda,
        form=form,
        can_hand_in=person.active and not work.why_closed_to_staff(plan, agenda.work),
        teammates=team_of(assignment, person).exclude(pk=person.pk),
        reviews=own.order_by("kind", "pk"),
    )


@course_view(permissions.is_staff)
def give_back(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    plan = plan_or_404(assignment)
    if request.method == "POST":
        with showing_errors(request):
            work.give_back(plan, submission, by=request.access.actor)
            messages.success(request, _("The authors can now hand in again."))
            return back_to(request, "review_progress", assignment.pk)
    return page(
        request,
        "form",
        heading=_("Give this work back to its authors?"),
        lead=_(
            "They can hand it in once more, even if they have seen their classmates' work. "
            "Finished reviews of it still count unless you leave them out."
        ),
        button=_("Give it back"),
    )


@course_view(permissions.is_staff)
@require_POST
def dismiss_reports(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    work.settle_reports(plan_or_404(assignment), submission)
    return back_to(request, "review_progress", assignment.pk)


class ReasonForm(Form):
    reason = TextArea(
        label=gettext_lazy("Reason"),
        help_text=gettext_lazy(
            "Kept in the work's history, and printed in its authors' records. Do not name the reviewer."
        ),
        rows=2,
        longest=2000,
        required=False,
    )


def _wording(action: str) -> tuple[str, str]:
    return {
        "reopen": (
            _("Reopen this review"),
            _("Its writer can change it. It does not count until they hand it in again."),
        ),
        "void": (
            _("Take this review off their list"),
            _("The student no longer has to write it, and the work gets another reviewer."),
        ),
        "exclude": (
            _("Leave this review out"),
            _("It stops counting towards the grade. You can count it again later."),
        ),
        "restore": (_("Count this review again"), _("It counts towards the grade again.")),
    }[action]


@course_view(permissions.is_staff)
def change_review(request: CourseRequest, assignment: Assignment, review: int, action: str) -> HttpResponse:
    found = get_object_or_404(assignment.reviews.exclude(kind=Review.Kind.SPOT_CHECK), pk=review)
    by = request.access.actor
    form, (heading, lead) = ReasonForm(*submitted(request)), _wording(action)
    if form.is_valid():
        reason = form.cleaned_data["reason"]
        with showing_errors(request, form), transaction.atomic():
            if action == "reopen":
                writing.reopen(plan_or_404(assignment), found, by=by, reason=reason)
            elif action == "void":
                writing.take_off_list(plan_or_404(assignment), found, by=by, reason=reason)
            else:
                (leave_out if action == "exclude" else count_again)(found, by=by, reason=reason)
            messages.success(request, _("Saved."))
            return back_to(request, "submission", assignment.pk, found.submission_id)
    return page(request, "form", form=form, heading=heading, lead=lead, button=heading)
