"""A student's page for one peer review, and handing in their work."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.flags.reports import notes_for
from peer_review.domain.grades.lateness import lateness
from peer_review.domain.grades.shown import shown_grade
from peer_review.domain.reviewing.allocation import allocation_is_pending
from peer_review.domain.reviewing.arrangements import team_of
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.drafts import Drafts
from peer_review.domain.reviewing.feedback import earlier_feedback, feedback_for
from peer_review.domain.reviewing.steps import released_to
from peer_review.domain.reviewing.work import finish_early, hand_in, hand_in_of, revision_of, typed_content
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.models import Assignment
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.grades.score_table import score_table
from peer_review.views.reviewing.drafting import Drafting
from peer_review.views.reviewing.fields import plan_or_404
from peer_review.views.reviewing.writing_forms import WorkForm


def to_my_assignment(assignment: Assignment) -> HttpResponseRedirect:
    return redirect("peer_review:my_assignment", assignment.course.slug, assignment.pk)


@course_view(permissions.is_student)
def overview(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan, student = plan_of(assignment), request.access.member
    if plan is None:
        return redirect("peer_review:my_grade", assignment.course.slug, assignment.pk)
    agenda = agenda_for(plan, student)
    return page(
        request,
        "reviewing/my_assignment",
        plan=plan,
        agenda=agenda,
        was_late=agenda.work and agenda.work.pk in lateness(assignment, [student.pk])["submission_id"],
        shown=shown_grade(assignment, student),
        teammates=team_of(assignment, student).exclude(pk=student.pk),
    )


@course_view(permissions.is_student)
def allocation_status(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    done = not allocation_is_pending(assignment)
    return JsonResponse({"done": done, "value": 1, "label": _("This usually takes a few seconds.")})


@course_view(permissions.is_student)
def work(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan, student = plan_or_404(assignment), request.access.member
    if plan.phase == "upcoming":
        return to_my_assignment(assignment)
    agenda, earlier = agenda_for(plan, student), earlier_feedback(plan, student, student)
    form = WorkForm(*submitted(request), plan=plan, work=agenda.work, is_revision=bool(earlier))
    handed_in, record = typed_content(agenda.work), hand_in_of(agenda.work)
    drafting = Drafting(request, Drafts(assignment, student), form, handed_in, record.changed_at if record else None)
    if answer := drafting.answer_to_saving():
        return answer
    if form.is_valid():
        with showing_errors(request, form):
            hand_in(plan, student, form.content(), revision=request.POST.get("revision", ""))
            drafting.finish()
            messages.success(request, _("Your work is handed in."))
            return to_my_assignment(assignment)
        agenda = agenda_for(plan, student)
    return page(
        request,
        "reviewing/my_work",
        plan=plan,
        agenda=agenda,
        form=form,
        drafting=drafting,
        earlier_versions=earlier,
        revision=revision_of(agenda.work),
        files_were_dropped=bool(request.FILES),
    )


@course_view(permissions.is_student)
def feedback(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan, student = plan_or_404(assignment), request.access.member
    if assignment.pk in released_to(student):
        return redirect("peer_review:my_grade", assignment.course.slug, assignment.pk)
    if (seen := feedback_for(plan, student)) is None:
        return to_my_assignment(assignment)
    notes = notes_for(student, assignment, [each.review_id for each in seen.reviews])
    return page(
        request,
        "reviewing/my_feedback",
        feedback=seen,
        **score_table(seen.reviews, seen.own_scores),
        reviews=[(each, notes.pop(each.review_id)) for each in seen.reviews],
        other_reports=notes.values(),
        revisions=[each for each in assignment.revisions.select_related("assignment") if each.phase == "submitting"],
    )


@course_view(permissions.is_student)
@require_POST
def end_extension(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    with showing_errors(request):
        finish_early(plan_or_404(assignment), request.access.member)
    return to_my_assignment(assignment)
