"""Setting a peer review up, and seeing it as a student will."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.assignments.editing import rubric_is_frozen, set_rubric
from peer_review.domain.assignments.kinds import is_blank
from peer_review.domain.reviewing import plans
from peer_review.domain.reviewing.deadlines import Deadlines, plan_of
from peer_review.domain.reviewing.samples import samples_of
from peer_review.models import Assignment, Criterion
from peer_review.models.base import MAX_TEXT
from peer_review.models.reviewing import Plan
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.assignments.forms import DeadlineForm
from peer_review.views.forms import MomentField, field_of
from peer_review.views.reviewing.fields import TextArea, plan_or_404
from peer_review.views.reviewing.rubric_forms import RubricEditor
from peer_review.views.reviewing.writing_forms import ReviewForm, WorkForm

_ = gettext_lazy
MORE_OPTIONS = (
    "opens_at",
    "accepts_late_work",
    "comment_required",
    "min_comment_words",
    "self_assessment",
    "within_sections",
)


class PlanForm(DeadlineForm):
    instructions = TextArea(label=_("Instructions for students"), rows=6, longest=MAX_TEXT, required=False)
    submit_by = MomentField(label=_("Work is due"))
    review_by = MomentField(label=_("Reviews are due"))
    reviews_each = field_of(Plan, "reviews_each")
    accepts_text = forms.BooleanField(label=_("Text"), required=False)
    accepts_link = forms.BooleanField(label=_("A link"), required=False)
    accepts_files = forms.BooleanField(label=_("Files"), required=False)
    opens_at = MomentField(
        label=_("Opens to students"), help_text=_("Leave this empty to open it at once."), required=False
    )
    accepts_late_work = forms.BooleanField(
        label=_("Accept late work"),
        help_text=_("Until grading closes. It is marked as late, and still gets reviewers."),
        required=False,
    )
    comment_required = forms.BooleanField(label=_("Require an overall comment in each review"), required=False)
    min_comment_words = field_of(Plan, "min_comment_words", help_text=_("Leave this empty to accept any length."))
    self_assessment = forms.BooleanField(
        label=_("Students also assess their own work"), help_text=_("It never counts for the grade."), required=False
    )
    within_sections = forms.BooleanField(label=_("Students review only their own section"), required=False)

    def __init__(self, *args: Any, is_new: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_new = is_new
        # The page explains the three dates together.
        self.fields["closes_at"].help_text = ""

    def clean_submit_by(self) -> datetime:
        moment: datetime = self.cleaned_data["submit_by"]
        if self.is_new and moment < timezone.now():
            raise forms.ValidationError(gettext("That time has passed."))
        return moment

    @property
    def more_options(self) -> list[forms.BoundField]:
        return [self[name] for name in MORE_OPTIONS]

    @property
    def more_options_have_errors(self) -> bool:
        return any(name in self.errors for name in MORE_OPTIONS)


def _initial(plan: Plan, assignment: Assignment) -> dict[str, Any]:
    values = forms.model_to_dict(plan) | forms.model_to_dict(assignment, plans.ASSIGNMENT_FIELDS)
    # The fields show whole minutes, and a date that was not touched must not count as changed.
    return {n: v.replace(second=0, microsecond=0) if isinstance(v, datetime) else v for n, v in values.items()}


@course_view(permissions.is_instructor)
def create(request: CourseRequest, assignment: Assignment | None = None) -> HttpResponse:
    """A blank `assignment`, such as one made in the LMS, becomes the peer review."""
    if assignment and not is_blank(assignment):
        return redirect(assignment)
    course, (data, _files) = request.access.course, submitted(request)
    earlier = [each for each in course.assignments.order_by("-created_at") if each != assignment]
    like = next((each for each in earlier if str(each.pk) == request.GET.get("like")), None)
    model = plan_of(like) if like else None
    initial = _initial(model or Plan(), like or Assignment()) | plans.default_dates(course, model)
    if assignment:
        initial["title"] = assignment.title
    elif like:
        initial["title"] = gettext("Copy of %(title)s") % {"title": like.title[:230]}
    form = PlanForm(data, initial=initial, is_new=True)
    name = gettext("Overall quality")
    lender = like or assignment
    criteria = list(lender.criteria.all()) if lender else [Criterion(key=name, title=name, low=0, high=10)]
    rubric = RubricEditor(data, criteria)
    if form.is_valid() & rubric.is_valid():
        with showing_errors(request, form):
            plan = plans.create_peer_review(
                course,
                criteria=rubric.criteria(keep_keys=False),
                by=request.access.actor,
                like=like,
                into=assignment,
                **form.cleaned_data,
            )
            return redirect(plan.assignment)
    return page(request, "reviewing/setup", form=form, rubric=rubric, earlier=earlier, like=like)


@course_view(permissions.is_instructor)
def edit(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    """For an assignment that only imports ratings, there is just the rubric."""
    plan, by, (data, _files) = plan_of(assignment), request.access.actor, submitted(request)
    form = PlanForm(data, initial=_initial(plan, assignment), is_new=False) if plan else forms.Form(data)
    if plan and not assignment.is_open:
        form.fields["closes_at"].disabled = True
    rubric = RubricEditor(data, list(assignment.criteria.all()), frozen=rubric_is_frozen(assignment))
    if form.is_valid() & rubric.is_valid():
        with showing_errors(request, form), transaction.atomic():
            # Drafts of reviews refer to the criteria, so in a peer review they stay the same rows.
            set_rubric(assignment, rubric.criteria(keep_keys=rubric.frozen or plan is not None), by=by)
            if plan:
                plans.update_plan(plan, by=by, **{name: form.cleaned_data[name] for name in form.changed_data})
            messages.success(request, gettext("Saved."))
            return redirect(assignment)
        assignment.refresh_from_db()
    return page(request, "reviewing/setup", form=form, rubric=rubric)


@course_view(permissions.is_instructor)
@require_POST
def start_reviewing(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    with showing_errors(request):
        plans.start_reviewing(plan_or_404(assignment), by=request.access.actor)
        messages.success(request, gettext("Reviewing has begun. The reviews are being handed out."))
    return redirect(assignment)


@course_view(permissions.is_staff)
def preview(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan = plan_or_404(assignment)
    return page(
        request,
        "reviewing/preview",
        plan=plan,
        deadlines=Deadlines(plan.submit_by, plan.review_by),
        work_form=WorkForm(plan=plan, work=None),
        form=ReviewForm(assignment=assignment, plan=plan),
        sample=samples_of(assignment).first(),
    )
