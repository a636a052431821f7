"""Closing, grading again, reopening and deleting an assignment."""

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.grading.runs import regrade, reopen_assignment
from peer_review.domain.ratings.reviews import share_comments
from peer_review.domain.reviewing.plans import close_now
from peer_review.models import Assignment, GradingRun
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.long_actions.pages import act


@course_view(permissions.is_staff)
def progress(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    run = assignment.runs.order_by("number").last()
    stage = GradingRun.Stage(run.stage if run else GradingRun.Stage.FINISHED)
    return JsonResponse({"done": stage == GradingRun.Stage.FINISHED, "value": stage.value, "label": str(stage.label)})


@course_view(permissions.is_instructor)
@require_POST
def close(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    counts_unfinished = {"missing": True, "excused": False}.get(request.POST.get("unfinished", ""))
    with showing_errors(request):
        close_now(assignment, by=request.access.actor, counts_unfinished=counts_unfinished)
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
            # Once grades are released it is refused, which takes no time.
            rows = 0 if assignment.released_at else assignment.reviews.count() + assignment.submissions.count()
            return act(request, "delete_assignment", rows=rows)
    return page(
        request,
        "form",
        heading=_("Delete this assignment?"),
        lead=_("Its submissions, ratings and grades are deleted with it. This cannot be undone."),
        button=_("Delete the assignment"),
        danger=True,
    )
