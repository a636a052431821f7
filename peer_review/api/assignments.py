"""Assignments."""

from typing import Any

import msgspec
from django.db import transaction
from django.db.models import OuterRef, Prefetch, Subquery
from django.utils.translation import gettext as _

from peer_review.api.assignment_shapes import (
    AssignmentChange,
    AssignmentInfo,
    AssignmentQuery,
    Closing,
    Level,
    NewAssignment,
    Reopening,
    RubricLine,
    RunInfo,
    Settings,
)
from peer_review.api.endpoint import Call, answers
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.shapes import CourseQuery
from peer_review.db.locks import lock_course
from peer_review.domain.api_tokens.owners import course_id_of
from peer_review.domain.assignments import editing
from peer_review.domain.grading import runs
from peer_review.domain.reviewing.plans import close_now
from peer_review.errors import Refused
from peer_review.models import Assignment, Criterion, GradingRun
from peer_review.permissions import courses_reached


def _line(criterion: Criterion) -> RubricLine:
    fields = {name: getattr(criterion, name) for name in RubricLine.__struct_fields__}
    return RubricLine(**fields | {"levels": [Level(level["points"], level["label"]) for level in criterion.levels]})


def _show_run(run: GradingRun) -> RunInfo:
    stage = GradingRun.Stage(run.stage).name.lower()
    state = GradingRun.State(run.state)
    return RunInfo(run.number, state, stage, run.method, run.error or None, run.created_at, run.finished_at)


def _show(assignment: Assignment, run: GradingRun | None) -> AssignmentInfo:
    worked_out: dict[str, Any] = {
        "course": course_id_of(assignment.course),
        "criteria": [_line(criterion) for criterion in assignment.criteria.all()],
        "run": run and _show_run(run),
    }
    plain = {name: getattr(assignment, name) for name in AssignmentInfo.__struct_fields__ if name not in worked_out}
    return AssignmentInfo(**plain, **worked_out)


def _split(body: Settings) -> tuple[list[Criterion], dict[str, Any]]:
    """The rubric, which is empty if the body gives none, and the other settings."""
    settings = body.given()
    if "low" in settings:
        return editing.single_score(settings.pop("low"), settings.pop("high")), settings
    lines = msgspec.to_builtins(settings.pop("criteria", []))
    return [Criterion(**line | {"title": line["title"] or line["key"]}) for line in lines], settings


def list_assignments(call: Call, query: AssignmentQuery) -> Page[AssignmentInfo]:
    """List assignments, or find one by your own id."""
    courses = [call.course(CourseQuery(query.course))] if query.course else courses_reached(call.token)
    wanted = {name: value for name, value in query.given().items() if name in ("external_id", "state")}
    newest = GradingRun.objects.filter(assignment=OuterRef("assignment")).order_by("-number").values("number")[:1]
    rows = Assignment.objects.filter(course__in=courses, **wanted).select_related("course__api_place")
    rows = rows.prefetch_related("criteria", Prefetch("runs", GradingRun.objects.filter(number=Subquery(newest))))
    return page_of(call, rows, query, lambda row: _show(row, next(iter(row.runs.all()), None)))


@answers(201, 200)
@transaction.atomic
def add_assignment(call: Call, query: CourseQuery, body: NewAssignment) -> AssignmentInfo:
    """Make an assignment.

    Give `low` and `high` for a single score, or `criteria` for a rubric. Repeating the call answers 200 with the same
    assignment. The same id with other values is a conflict.
    """
    course, (rubric, settings) = call.course(query), _split(body)
    external_id = str(settings.pop("external_id"))
    lock_course(course.pk)
    known = course.assignments.filter(external_id=external_id).first()
    if known is None:
        known = editing.create_assignment(course, criteria=rubric, by=call.by, external_id=external_id, **settings)
    elif _scales(rubric) == _scales(list(known.criteria.all())) and all(
        getattr(known, name) == value for name, value in settings.items()
    ):
        call.status = 200
    else:
        message = _("Assignment %(key)s has this id, with other values. Change it with PATCH.")
        raise Refused(message % {"key": known.pk})
    return read_assignment(call, known)


def _scales(rubric: list[Criterion]) -> list[tuple[str, float, float, float]]:
    return [(line.key, line.low, line.high, line.weight) for line in rubric]


def read_assignment(call: Call, assignment: Assignment) -> AssignmentInfo:
    """Read an assignment, with its state and its newest run."""
    return _show(assignment, assignment.runs.order_by("-number").first())


@transaction.atomic
def change_assignment(call: Call, assignment: Assignment, body: AssignmentChange) -> AssignmentInfo:
    """Change an assignment's settings or rubric.

    Once a rubric has been used, only its wording can change.
    """
    rubric, settings = _split(body)
    if rubric:
        editing.set_rubric(assignment, rubric, by=call.by)
    editing.update_assignment(assignment, by=call.by, **settings)
    return read_assignment(call, assignment)


@answers(204)
def delete_assignment(call: Call, assignment: Assignment) -> None:
    """Delete an assignment that has no released grades."""
    editing.delete_assignment(assignment, by=call.by)


@answers(202)
def close(call: Call, assignment: Assignment, query: Closing) -> AssignmentInfo:
    """Close grading.

    Grading runs in the background, until `state` is `graded` or `failed`. Closing again does nothing.
    """
    close_now(assignment, by=call.by, counts_unfinished=query.counts_unfinished)
    return read_assignment(call, assignment)


def reopen(call: Call, assignment: Assignment, body: Reopening) -> AssignmentInfo:
    """Undo a close. Released grades stay."""
    runs.reopen_assignment(assignment, by=call.by, closes_at=body.closes_at)
    return read_assignment(call, assignment)


@answers(202)
def regrade(call: Call, assignment: Assignment) -> AssignmentInfo:
    """Grade again.

    Use it after a failure, or to start a rolling assignment's next run now. Released grades stay.
    """
    runs.regrade(assignment, by=call.by)
    return read_assignment(call, assignment)


def list_runs(call: Call, assignment: Assignment, query: PageQuery) -> Page[RunInfo]:
    """List grading runs, the newest first."""
    return page_of(call, assignment.runs.all(), query, _show_run, ("-number",))
