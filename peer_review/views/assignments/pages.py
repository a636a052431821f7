"""An assignment from its creation to the end of its grading."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.db.cached_counts import remembered
from peer_review.domain.assignments.editing import create_assignment, delete_assignment, single_score, update_assignment
from peer_review.domain.grading.runs import regrade, reopen_assignment
from peer_review.domain.ratings.reviews import share_comments
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.plans import close_now
from peer_review.models import Assignment, Comment, GradingRun
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.assignments.forms import NewAssignmentForm, SettingsForm


@course_view(permissions.is_instructor)
def create(request: CourseRequest) -> HttpResponse:
    form = NewAssignmentForm(*submitted(request))
    if form.is_valid():
        values = form.cleaned_data
        with showing_errors(request, form):
            criteria = single_score(values["low"], values["high"])
            access = request.access
            return redirect(
                create_assignment(
                    access.course, values["title"], criteria, by=access.actor, closes_at=values["closes_at"]
                )
            )
    return page(request, "form", form=form, heading=_("New assignment"), button=_("Create the assignment"))


@remembered
def _has_shared_comments(assignment: Assignment) -> bool:
    return Comment.objects.filter(review__assignment=assignment, for_author=True).exists()


@course_view(permissions.is_staff)
def progress(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    run = assignment.runs.order_by("number").last()
    stage = GradingRun.Stage(run.stage if run else GradingRun.Stage.FINISHED)
    return JsonResponse({"done": stage == GradingRun.Stage.FINISHED, "value": stage.value, "label": str(stage.label)})


@course_view(permissions.is_instructor)
def settings(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    form = SettingsForm(*submitted(request), initial=forms.model_to_dict(assignment))
    # A peer review's close is in its set-up, which checks it against the other dates.
    if not assignment.is_open or plan_of(assignment):
        del form.fields["closes_at"]
    if form.is_valid():
        with showing_errors(request, form):
            update_assignment(
                assignment, by=request.access.actor, **{n: form.cleaned_data[n] for n in form.changed_data}
            )
            messages.success(request, _("Saved."))
            return redirect(assignment)
    return page(request, "assignments/settings", form=form, shared_comments=_has_shared_comments(assignment))


@course_view(permissions.is_instructor)
@require_POST
def close(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    close_now(assignment, by=request.access.actor, counts_unfinished=request.POST.get("unfinished") == "missing")
    return redirect(assignment)


@course_view(permissions.is_instructor)
@require_POST
def reopen(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    with showing_errors(request):
        reopen_assignment(assignment, by=request.access.actor)
        messages.success(request, _("Grading is open again, until you close it or set a new time."))
    return redirect(assignment)


@course_view(permissions.is_staff)
@require_POST
def run_again(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    with showing_errors(request):
        regrade(assignment, by=request.access.actor)
    return redirect(assignment)


@course_view(permissions.is_instructor)
@require_POST
def comment_sharing(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    shared = request.POST.get("shared") == "yes"
    share_comments(assignment, shared, by=request.access.actor)
    messages.success(
        request,
        _("Authors will see the comments with their grade.") if shared else _("Only staff can see the comments."),
    )
    return redirect(assignment)


@course_view(permissions.is_instructor)
def delete(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            delete_assignment(assignment, by=request.access.actor)
            messages.success(request, _("The assignment was deleted."))
            return redirect(request.access.course)
    return page(
        request,
        "form",
        heading=_("Delete this assignment?"),
        lead=_("Its submissions, ratings and grades are deleted with it. This cannot be undone."),
        button=_("Delete the assignment"),
        danger=True,
    )
