"""Learners' grades."""

from datetime import datetime
from typing import Annotated, Literal

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from consensus_grading.errors import InputError
from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.people import key_of, person_named
from peer_review.api.shapes import MAX_ROWS, Count, Id, Input, Moment, Name, Reason
from peer_review.domain.grades import decisions
from peer_review.domain.people.members import find_people
from peer_review.models import Assignment, StudentGrade
from peer_review.models.student_grades import GradeState, GradeStatus, LateRule, StudentGradeQuerySet

IF_MISSING = {"zero": GradeState.MISSING, "excused": GradeState.EXCUSED, None: GradeState.NONE}


class LearnerGradeQuery(PageQuery):
    learner: Name | UnsetType = UNSET
    status: GradeStatus | UnsetType = UNSET
    state: Annotated[GradeState, Meta(description="Of the newest side.")] | UnsetType = UNSET


class GradeParts(Struct):
    grade: Annotated[float | None, Meta(description="The final grade, which the rest adds up to.")]
    state: GradeState
    submission: str | None
    work: Annotated[float | None, Meta(description="The submission's grade, or its override.")]
    factor: Annotated[float, Meta(description="Multiplies `work` for one member of a team.")]
    reviewing: float | None
    reviewing_weight: int
    days_late: int
    late_penalty: Annotated[float, Meta(description="In points.")]


class LearnerGrade(Struct):
    learner: str
    status: Annotated[GradeStatus, Meta(description="`undecided` has two pieces of work: say which counts.")]
    released: Annotated[GradeParts | None, Meta(description="What the learner sees, or null.")]
    newest: Annotated[GradeParts, Meta(description="What the next release would show them.")]
    penalty_waived: bool
    version: int
    released_at: datetime | None


class Choice(Input):
    learner: Id
    submission: Id


class MissingWork(Input):
    learners: Annotated[list[Id], Meta(max_length=MAX_ROWS)] | Literal["all"]
    outcome: Annotated[Literal["zero", "excused"] | None, Meta(description="Null takes either back.")]


class Waiver(Input):
    learner: Id
    waived: bool = True
    reason: Reason = ""


class LateTerms(Input):
    percent_per_day: Annotated[float, Meta(description="Of full marks, for each day begun.")] | UnsetType = UNSET
    grace_minutes: int | UnsetType = UNSET
    max_percent: float | UnsetType = UNSET
    due_at: Annotated[Moment | None, Meta(description="Compared with each `handed_in_at`.")] | UnsetType = UNSET


class LateRuleInfo(Struct):
    percent_per_day: float
    grace_minutes: int
    max_percent: float
    due_at: datetime | None


def _in_full(assignment: Assignment) -> StudentGradeQuerySet:
    rows = assignment.student_grades.select_related("rater", "submission", "released_submission")
    return rows.defer("submission__text", "released_submission__text")


def _parts(own: StudentGrade, *, released: bool) -> GradeParts:
    side, work = own.side(released=released), own.released_submission if released else own.submission
    rest = (side[name] for name in ("work", "factor", "reviewing", "reviewing_weight", "days_late", "penalty"))
    return GradeParts(side["value"], GradeState(side["state"]), work.external_id if work else None, *rest)


def _show(own: StudentGrade) -> LearnerGrade:
    return LearnerGrade(
        own.rater.external_id,
        GradeStatus(own.status),
        None if own.released_state == GradeState.NONE else _parts(own, released=True),
        _parts(own, released=False),
        own.penalty_waived,
        own.version,
        own.released_at,
    )


def list_learner_grades(call: Call, assignment: Assignment, query: LearnerGradeQuery) -> Page[LearnerGrade]:
    """List each learner's final grade, with its parts."""
    rows = _in_full(assignment).present()
    if query.learner:
        rows = rows.filter(rater=key_of(assignment.course, query.learner))
    for name in ("status", "state"):
        if wanted := getattr(query, name):
            rows = rows.filter(**{name: wanted})
    return page_of(call, rows, query, _show, ("rater_id",))


def choose_work(call: Call, assignment: Assignment, body: Choice) -> LearnerGrade:
    """Say which work counts, for a learner who has two with the same attempt number."""
    student = person_named(assignment.course, str(body.learner))
    submission = get_object_or_404(assignment.submissions, external_id=str(body.submission))
    decisions.choose_work(student, submission, by=call.by)
    return _show(_in_full(assignment).get(rater=student))


def decide_missing(call: Call, assignment: Assignment, body: MissingWork) -> Count:
    """Give zero for missing work, or excuse it.

    `"all"` is every enrolled learner without work who has neither yet. They see it at the next release.
    """
    people = None
    if body.learners != "all":
        found = find_people(assignment.course, ids := [str(id_) for id_ in body.learners])
        if unknown := [id_ for id_ in ids if id_ not in found]:
            message = _("Nobody in this course has the id or address “%(id)s”.")
            raise InputError([message % {"id": id_} for id_ in unknown])
        people = found.values()
    return Count(decisions.decide_missing(assignment, people, IF_MISSING[body.outcome], by=call.by))


def waive_penalty(call: Call, assignment: Assignment, body: Waiver) -> LearnerGrade:
    """Waive one learner's late penalty. If their grade is released, they see that at once."""
    student = person_named(assignment.course, str(body.learner))
    decisions.waive_penalty(assignment, student, body.waived, by=call.by, reason=body.reason)
    return _show(_in_full(assignment).get(rater=student))


def read_late_rule(call: Call, assignment: Assignment) -> LateRuleInfo:
    """Read what late work costs."""
    rule = LateRule.of(assignment)
    return LateRuleInfo(rule.percent_per_day, rule.grace_minutes, rule.max_percent, rule.due_at)


def change_late_rule(call: Call, assignment: Assignment, body: LateTerms) -> LateRuleInfo:
    """Change what late work costs. Released grades follow at the next release."""
    decisions.set_late_rule(assignment, by=call.by, **body.given())
    return read_late_rule(call, assignment)
