"""Seeing a peer review as a student will, and starting its reviews early."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.reviewing import plans
from peer_review.domain.reviewing.deadlines import Deadlines
from peer_review.domain.reviewing.samples import samples_of
from peer_review.models import Assignment
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.reviewing.fields import plan_or_404
from peer_review.views.reviewing.writing_forms import ReviewForm, WorkForm


@course_view(permissions.is_instructor)
@require_POST
def start_reviewing(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    with showing_errors(request):
        plans.start_reviewing(plan_or_404(assignment), by=request.access.actor)
        messages.success(request, _("Reviewing has begun. The reviews are being handed out."))
    return redirect(assignment)


@course_view(permissions.is_staff)
def preview(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan = plan_or_404(assignment)
    return page(
        request,
        "reviewing/preview",
        plan=plan,
        deadlines=Deadlines(plan.submit_by, plan.review_by),
        work_form=WorkForm(plan=plan, work=None, is_revision=plan.revises_id is not None),
        form=ReviewForm(assignment=assignment, plan=plan),
        sample=samples_of(assignment).first(),
    )
