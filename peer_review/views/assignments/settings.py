"""Choosing a kind of assignment, and the one page that makes it and changes it later."""

from datetime import datetime
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.db.locks import lock_assignment
from peer_review.domain.assignments.editing import create_assignment, rubric_is_frozen, set_rubric
from peer_review.domain.assignments.handouts import copy_handouts, set_handouts
from peer_review.domain.assignments.kinds import is_blank
from peer_review.domain.assignments.saving import save_settings, settings_of, starting_settings
from peer_review.domain.ratings.counts import intake_counts
from peer_review.domain.reviewing import plans
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.models import Actor, Assignment, Criterion
from peer_review.models.reviewing import DATED, Handout, Plan
from peer_review.models.self_paced import SELF_PACED
from peer_review.models.talks import TALKS
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.assignments.forms import SettingsForm
from peer_review.views.assignments.instructions import names_file
from peer_review.views.reviewing.plan_forms import DatedForm
from peer_review.views.reviewing.rubric_forms import RubricEditor
from peer_review.views.reviewing_grades.pages import to_reviewing_grades
from peer_review.views.self_paced.forms import SelfPacedForm
from peer_review.views.talks.forms import TalksForm

# By `Plan.kind`.
FORMS: dict[str | None, type[SettingsForm]] = {
    None: SettingsForm,
    DATED: DatedForm,
    SELF_PACED: SelfPacedForm,
    TALKS: TalksForm,
}


@course_view(permissions.is_staff)
def choose_kind(request: CourseRequest) -> HttpResponse:
    access = request.access
    can_copy = access.is_instructor and permissions.courses_taught(request).exclude(pk=access.course.pk).exists()
    return page(request, "assignments/new", can_copy=can_copy)


@course_view(permissions.is_instructor)
def create(request: CourseRequest, assignment: Assignment | None = None, kind: str | None = DATED) -> HttpResponse:
    """A blank `assignment`, such as one made in the LMS, becomes the peer review."""
    if assignment and not is_blank(assignment):
        return redirect(assignment)
    course, (data, files), lenders = request.access.course, submitted(request), _lenders(request)
    revised = _named(request, "revises", course.assignments.filter(plan__kind=DATED))
    like, rubric_of = revised or _named(request, "like", lenders), _named(request, "rubric", lenders)
    model = plan_of(like) if like else None
    kind = model.kind if model else kind
    initial = starting_settings(kind, like, assignment) | {"closes_at": None, "opens_at": None, "revises": revised}
    initial |= {} if model else FORMS[kind].defaults
    if kind == DATED:
        initial |= plans.default_dates(course, model)
    if revised:
        initial |= plans.revision_dates(revised.plan) | {"feedback_only": False}
    if assignment:
        initial["title"] = assignment.title
    elif like and like.course == course:
        title = _("Revision of %(title)s") if revised else _("Copy of %(title)s")
        initial["title"] = title % {"title": like.title[:230]}
    name, lender = _("Overall quality"), rubric_of or like or assignment
    criteria = list(lender.criteria.all()) if lender else [Criterion(key=name, title=name, low=0, high=10)]
    handouts = list(like.handouts.all()) if like else _handouts_in(rubric_of, criteria) if rubric_of else []
    form = FORMS[kind](data, files, initial=_in_minutes(initial), course=course, assignment=None, handouts=handouts)
    rubric = RubricEditor(data, criteria)
    if form.is_valid() & rubric.is_valid():
        with showing_errors(request, form):
            return redirect(_make(form, rubric, kind, request.access.actor, like=like, into=assignment))
    return _page(request, form, rubric, lenders=lenders, like=like, rubric_of=rubric_of)


@transaction.atomic
def _make(
    form: SettingsForm,
    rubric: RubricEditor,
    kind: str | None,
    by: Actor,
    like: Assignment | None,
    into: Assignment | None,
) -> Assignment:
    settings = form.settings()
    if kind:
        if "min_ratings" not in form.changed_data:
            # Left alone, it follows the reviews per student.
            del settings["min_ratings"]
        names = [*model_to_dict(Plan()), *plans.ASSIGNMENT_FIELDS, "feedback_only"]
        rules = {name: settings.pop(name) for name in names if name in settings} | form.fixed
        plan = plans.create_peer_review(
            form.course, criteria=rubric.criteria(), by=by, kind=kind, like=like, into=into, **rules
        )
        made = plan.assignment
    else:
        made = create_assignment(form.course, settings.pop("title"), rubric.criteria(), by=by)
    save_settings(made, settings, by=by)
    set_handouts(made, form.cleaned_data.get("uploads", ()))
    copy_handouts([each for each in form.handouts if each.pk not in form.cleaned_data.get("remove", ())], made)
    return made


@course_view(permissions.is_instructor)
def edit(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    plan, (data, files) = plan_of(assignment), submitted(request)
    form = FORMS[plan.kind if plan else None](
        data,
        files,
        initial=_in_minutes(settings_of(assignment)),
        course=assignment.course,
        assignment=assignment,
        handouts=list(assignment.handouts.all()),
    )
    frozen = rubric_is_frozen(assignment)
    lenders = Assignment.objects.none() if frozen else _lenders(request)
    rubric_of = _named(request, "rubric", lenders)
    borrowed = list(rubric_of.criteria.all()) if rubric_of else None
    rubric = RubricEditor(data, list(assignment.criteria.all()), frozen=frozen, borrowed=borrowed)
    if form.is_valid() & (not rubric.is_touched or rubric.is_valid()):
        with showing_errors(request, form):
            _save(assignment, form, rubric, rubric_of, request.access.actor)
            messages.success(request, _("Saved."))
            if "reviewing_weight" in form.touched and not assignment.is_open:
                return to_reviewing_grades(assignment)
            return redirect(assignment)
        assignment.refresh_from_db()
    return _page(
        request,
        form,
        rubric,
        lenders=lenders,
        rubric_of=rubric_of,
        shared_comments=_may_have_shared_comments(assignment),
    )


@transaction.atomic
def _save(
    assignment: Assignment, form: SettingsForm, rubric: RubricEditor, rubric_of: Assignment | None, by: Actor
) -> None:
    lock_assignment(assignment)
    settings, stored = form.settings(), list(assignment.criteria.all())
    feedback_only = settings.pop("feedback_only", None)
    if rubric.is_touched:
        rubric.refuse_if_overtaken(stored)
        set_rubric(assignment, rubric.criteria(), by=by, former_keys=rubric.former_keys(), feedback_only=feedback_only)
    elif feedback_only is not None:
        set_rubric(assignment, stored, by=by, feedback_only=feedback_only)
    save_settings(assignment, settings, by=by)
    set_handouts(assignment, form.cleaned_data.get("uploads", ()), form.cleaned_data.get("remove", ()))
    if rubric_of:
        copy_handouts(_handouts_in(rubric_of, list(assignment.criteria.all())), assignment)


def _page(request: CourseRequest, form: SettingsForm, rubric: RubricEditor, **context: Any) -> HttpResponse:
    folds = [(fold, fields, pending or fold.key == request.GET.get("open")) for fold, fields, pending in form.folds()]
    any_open = any(is_open for _fold, _fields, is_open in folds)
    return page(request, "assignments/settings", form=form, rubric=rubric, folds=folds, any_open=any_open, **context)


def _in_minutes(values: dict[str, Any]) -> dict[str, Any]:
    """The fields show whole minutes, and a date that was not touched must not count as changed."""
    return {n: v.replace(second=0, microsecond=0) if isinstance(v, datetime) else v for n, v in values.items()}


def _may_have_shared_comments(assignment: Assignment) -> bool:
    intake = intake_counts.latest(assignment)
    return intake.value.has_shared_comments or intake.at is not None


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
