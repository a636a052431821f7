"""Setting a peer review up, and seeing it as a student will."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.assignments.editing import rubric_is_frozen, set_rubric
from peer_review.domain.assignments.handouts import copy_handouts, limits_of_handouts, set_handouts
from peer_review.domain.assignments.kinds import is_blank
from peer_review.domain.reviewing import plans
from peer_review.domain.reviewing.deadlines import Deadlines, plan_of
from peer_review.domain.reviewing.samples import samples_of
from peer_review.models import Assignment, Course, Criterion
from peer_review.models.base import MAX_TEXT
from peer_review.models.reviewing import NO_DEADLINES, Handout, Plan
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.assignments.forms import DeadlineForm
from peer_review.views.assignments.instructions import names_file
from peer_review.views.forms import MomentField, field_of
from peer_review.views.reviewing.fields import TextArea, plan_or_404
from peer_review.views.reviewing.rubric_forms import RubricEditor
from peer_review.views.reviewing.writing_forms import FilesField, FilesInput, ReviewForm, WorkForm

_ = gettext_lazy
# By `Plan.kind`. A kind's form is a PlanForm with fields added, or taken away by setting them to None.
FORMS = {
    "dated": "peer_review.views.reviewing.setup.PlanForm",
    "self_paced": "peer_review.views.self_paced.forms.SelfPacedForm",
    "talks": "peer_review.views.talks.forms.TalksForm",
}
MORE_OPTIONS = (
    "opens_at",
    "accepts_late_work",
    "comment_required",
    "min_comment_words",
    "self_assessment",
    "within_sections",
)


class PlanForm(DeadlineForm):
    instructions = TextArea(
        label=_("Instructions for students"),
        help_text=_(
            "Here and in the rubric you can use Markdown: **bold**, lists, code between lines of ```, "
            "maths such as $x^2$, and an attached picture as ![what it shows](name.png)."
        ),
        rows=6,
        longest=MAX_TEXT,
        indented=True,
        required=False,
    )
    uploads = FilesField(label=_("Attach files"), required=False, widget=FilesInput)
    remove = forms.TypedMultipleChoiceField(
        label=_("Tick any file that you want to remove"),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    feedback_only = forms.BooleanField(
        label=_("For feedback only, with no grade"),
        help_text=_(
            "Nothing goes to a gradebook, and the rubric needs no points. Authors read the reviews at the close."
        ),
        required=False,
    )
    early_feedback = forms.BooleanField(
        label=_("Share comments early"),
        help_text=_("Authors read each comment as soon as it is screened and their own reviews are done."),
        required=False,
    )
    revises = forms.ModelChoiceField(
        Assignment.objects.none(),
        label=_("This is a revision of"),
        help_text=_(
            "Authors say what they changed. Reviewers, the same ones where possible, "
            "see the earlier version and its comments."
        ),
        required=False,
    )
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

    def __init__(self, *args: Any, course: Course, plan: Plan | None, handouts: list[Handout], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_new, self.handouts = plan is None, handouts
        self.fields["uploads"].help_text = limits_of_handouts()
        self.fields["remove"].choices = [(each.pk, each.name) for each in handouts]  # type: ignore[attr-defined]
        self.revisable = (
            course.assignments.filter(plan__kind="dated").exclude(plan=plan.pk if plan else 0).order_by("-created_at")
        )
        if "revises" in self.fields:
            self.fields["revises"].queryset = self.revisable  # type: ignore[attr-defined]
        # The page explains the three dates together.
        self.fields["closes_at"].help_text = ""

    def clean_submit_by(self) -> datetime:
        moment: datetime = self.cleaned_data["submit_by"]
        if self.is_new and moment < timezone.now():
            raise forms.ValidationError(gettext("That time has passed."))
        return moment

    def rules(self, *, only_changed: bool = False) -> dict[str, Any]:
        """What is the plan's to store."""
        names = self.changed_data if only_changed else self.cleaned_data
        rules = {name: self.cleaned_data[name] for name in names if name not in ("uploads", "remove", "feedback_only")}
        return rules if only_changed or "submit_by" in self.fields else rules | NO_DEADLINES

    @property
    def more_options(self) -> list[forms.BoundField]:
        return [self[name] for name in MORE_OPTIONS if name in self.fields]

    @property
    def more_options_have_errors(self) -> bool:
        return any(name in self.errors for name in MORE_OPTIONS)


def _form_for(kind: str) -> type[PlanForm]:
    form: type[PlanForm] = import_string(FORMS[kind])
    return form


def _initial(plan: Plan, assignment: Assignment) -> dict[str, Any]:
    values = forms.model_to_dict(plan) | forms.model_to_dict(assignment, plans.ASSIGNMENT_FIELDS)
    values["feedback_only"] = assignment.feedback_only
    # The fields show whole minutes, and a date that was not touched must not count as changed.
    return {n: v.replace(second=0, microsecond=0) if isinstance(v, datetime) else v for n, v in values.items()}


def _lenders(request: CourseRequest) -> QuerySet[Assignment]:
    """What this instructor may copy from: this course's other assignments, then those of other courses they teach."""
    here = Q(course=request.access.course)
    rows = Assignment.objects.filter(here | Q(course__in=permissions.courses_taught(request)))
    rows = rows.exclude(pk=request.assignment.pk if request.assignment else 0).select_related("course")
    return rows.alias(here=here).order_by("-here", "-course__created_at", "course", "-created_at")


def _named(request: CourseRequest, parameter: str, among: QuerySet[Assignment]) -> Assignment | None:
    return next((each for each in among if str(each.pk) == request.GET.get(parameter)), None)


def _handouts_in(lender: Assignment, criteria: list[Criterion]) -> list[Handout]:
    return [each for each in lender.handouts.all() if any(names_file(c.description, each.name) for c in criteria)]


@course_view(permissions.is_instructor)
def create(request: CourseRequest, assignment: Assignment | None = None, kind: str = "dated") -> HttpResponse:
    """A blank `assignment`, such as one made in the LMS, becomes the peer review."""
    if assignment and not is_blank(assignment):
        return redirect(assignment)
    course, (data, files), lenders = request.access.course, submitted(request), _lenders(request)
    revised = _named(request, "revises", course.assignments.filter(plan__kind="dated"))
    like, rubric_of = revised or _named(request, "like", lenders), _named(request, "rubric", lenders)
    model = plan_of(like) if like else None
    kind = model.kind if model else kind
    initial = _initial(model or Plan(), like or Assignment()) | {"closes_at": None, "opens_at": None}
    if "submit_by" in _form_for(kind).base_fields:
        initial |= plans.default_dates(course, model)
    initial["revises"] = revised
    if revised:
        initial |= plans.revision_dates(revised.plan) | {"feedback_only": False}
    if assignment:
        initial["title"] = assignment.title
    elif like and like.course == course:
        title = gettext("Revision of %(title)s") if revised else gettext("Copy of %(title)s")
        initial["title"] = title % {"title": like.title[:230]}
    name, lender = gettext("Overall quality"), rubric_of or like or assignment
    criteria = list(lender.criteria.all()) if lender else [Criterion(key=name, title=name, low=0, high=10)]
    handouts = list(like.handouts.all()) if like else _handouts_in(rubric_of, criteria) if rubric_of else []
    form = _form_for(kind)(data, files, initial=initial, course=course, plan=None, handouts=handouts)
    rubric = RubricEditor(data, criteria)
    if form.is_valid() & rubric.is_valid():
        with showing_errors(request, form), transaction.atomic():
            values = form.cleaned_data
            plan = plans.create_peer_review(
                course,
                criteria=rubric.criteria(),
                by=request.access.actor,
                like=like,
                into=assignment,
                feedback_only=values.get("feedback_only", False),
                kind=kind,
                **form.rules(),
            )
            set_handouts(plan.assignment, values["uploads"])
            copy_handouts([each for each in handouts if each.pk not in values["remove"]], plan.assignment)
            return redirect(plan.assignment)
    return page(
        request, "reviewing/setup", form=form, kind=kind, rubric=rubric, lenders=lenders, like=like, rubric_of=rubric_of
    )


@course_view(permissions.is_instructor)
def edit(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    """For an assignment that only imports ratings, there is just the rubric."""
    plan, by, (data, files) = plan_of(assignment), request.access.actor, submitted(request)
    form = forms.Form(data)
    if plan:
        initial, handouts = _initial(plan, assignment), list(assignment.handouts.all())
        form = _form_for(plan.kind)(
            data, files, initial=initial, course=assignment.course, plan=plan, handouts=handouts
        )
        form.fields["closes_at"].disabled = not assignment.is_open
    frozen, lenders = rubric_is_frozen(assignment), _lenders(request)
    rubric_of = None if frozen else _named(request, "rubric", lenders)
    # What is sent back is matched with this assignment's own criteria, whichever were shown.
    shown = rubric_of if rubric_of and data is None else assignment
    rubric = RubricEditor(data, list(shown.criteria.all()), frozen=frozen)
    if form.is_valid() & rubric.is_valid():
        with showing_errors(request, form), transaction.atomic():
            values, criteria = form.cleaned_data, rubric.criteria()
            feedback_only = values.get("feedback_only")
            set_rubric(assignment, criteria, by=by, former_keys=rubric.former_keys(), feedback_only=feedback_only)
            if plan and isinstance(form, PlanForm):
                plans.update_plan(plan, by=by, **form.rules(only_changed=True))
                set_handouts(assignment, values["uploads"], values["remove"])
            if rubric_of:
                copy_handouts(_handouts_in(rubric_of, criteria), assignment)
            messages.success(request, gettext("Saved."))
            return redirect(assignment)
        assignment.refresh_from_db()
    lenders = lenders.none() if frozen else lenders
    return page(
        request,
        "reviewing/setup",
        form=form,
        kind=plan and plan.kind,
        rubric=rubric,
        lenders=lenders,
        rubric_of=rubric_of,
        editing=True,
    )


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
        work_form=WorkForm(plan=plan, work=None, is_revision=plan.revises_id is not None),
        form=ReviewForm(assignment=assignment, plan=plan),
        sample=samples_of(assignment).first(),
    )
