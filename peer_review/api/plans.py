"""Making an assignment a peer review that runs here, and giving its learners more time."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.db import transaction
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from consensus_grading.errors import InputError
from peer_review.api.endpoint import Call, answers
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.people import student_named
from peer_review.api.shapes import Id, Input, Moment, check_moment
from peer_review.db.locks import lock_assignment
from peer_review.domain.reviewing import arrangements, plans
from peer_review.errors import Refused
from peer_review.models import Assignment
from peer_review.models.base import bounds_of
from peer_review.models.reviewing import DATED, NEVER, NO_DEADLINES, Plan
from peer_review.models.self_paced import SELF_PACED

# The rules that only one kind has.
OWN_RULES = {DATED: {"submit_by", "review_by", "accepts_late_work"}, SELF_PACED: {"attempts", "pass_percent"}}


def _within(name: str, description: str) -> Meta:
    low, high = bounds_of(Plan, name)
    return Meta(ge=low, le=high, description=description)


ReviewsEach = Annotated[int, _within("reviews_each", "How many reviews each learner writes. The default is 4.")]
Words = Annotated[int, _within("min_comment_words", "The least in a required comment.")]
Attempts = Annotated[int, _within("attempts", "Self-paced only. A learner who fails can use another.")]
PassPercent = Annotated[int, _within("pass_percent", "Self-paced only. A grade below it has failed.")]


class PlanChange(Input, kw_only=True):
    opens_at: Moment | UnsetType | None = UNSET
    submit_by: Annotated[Moment, Meta(description="Dated only, and needed there.")] | UnsetType = UNSET
    review_by: Annotated[Moment, Meta(description="Dated only, and needed there.")] | UnsetType = UNSET
    reviews_each: ReviewsEach | UnsetType = UNSET
    accepts_text: bool | UnsetType = UNSET
    accepts_link: bool | UnsetType = UNSET
    accepts_files: bool | UnsetType = UNSET
    accepts_late_work: bool | UnsetType = UNSET
    comment_required: bool | UnsetType = UNSET
    min_comment_words: Words | UnsetType | None = UNSET
    self_assessment: bool | UnsetType = UNSET
    within_sections: bool | UnsetType = UNSET
    early_feedback: bool | UnsetType = UNSET
    attempts: Attempts | UnsetType = UNSET
    pass_percent: PassPercent | UnsetType = UNSET


class NewPlan(PlanChange, kw_only=True):
    kind: Literal["dated", "self_paced"]


class PlanInfo(Struct):
    kind: str
    phase: Annotated[str, Meta(description="upcoming, submitting, reviewing, catching_up or closed.")]
    opens_at: datetime | None
    submit_by: datetime | None
    review_by: datetime | None
    reviews_each: int
    accepts_text: bool
    accepts_link: bool
    accepts_files: bool
    accepts_late_work: bool
    comment_required: bool
    min_comment_words: int | None
    self_assessment: bool
    within_sections: bool
    early_feedback: bool
    attempts: int
    pass_percent: int


class NewExtension(Input):
    learner: Id
    submit_by: Annotated[Moment | None, Meta(description="Null is the class's deadline.")] = None
    review_by: Moment | None = None

    def __post_init__(self) -> None:
        check_moment(self.submit_by)
        check_moment(self.review_by)


class ExtensionInfo(Struct):
    learner: str
    submit_by: datetime | None
    review_by: datetime | None


def plan_in(assignment: Assignment) -> Plan:
    """Of a kind that the API runs."""
    plan = Plan.objects.filter(assignment=assignment, kind__in=OWN_RULES).first()
    if plan is None:
        raise Refused(_("This assignment is not a dated or self-paced peer review. Post to its plan/ first."))
    plan.assignment = assignment
    return plan


def _show(plan: Plan) -> PlanInfo:
    values = {name: getattr(plan, name) for name in PlanInfo.__struct_fields__}
    return PlanInfo(**values | ({} if plan.has_deadlines else dict.fromkeys(NO_DEADLINES)))


def _check_fit(rules: dict[str, Any], kind: str) -> None:
    if foreign := sorted(rules.keys() & set().union(*OWN_RULES.values()) - OWN_RULES[kind]):
        raise InputError(_("`%(name)s` does not apply to a plan of this kind.") % {"name": foreign[0]})


def read_plan(call: Call, assignment: Assignment) -> PlanInfo:
    """Read the rules of a peer review that runs here."""
    plan = Plan.objects.filter(assignment=assignment).first()
    if plan is None:
        raise Http404
    return _show(plan)


@answers(201, 200)
@transaction.atomic
def add_plan(call: Call, assignment: Assignment, body: NewPlan) -> PlanInfo:
    """Make an assignment without work or ratings a peer review that runs here.

    A self-paced one turns on `auto_release`, and unless they are set, `rolling_minutes` (5) and `longest_wait_days`
    (7). Repeating the call answers 200.
    """
    rules = body.given()
    _check_fit(rules, body.kind)
    if body.kind == DATED and not rules.keys() >= NO_DEADLINES.keys():
        raise InputError(_("A dated peer review needs `submit_by` and `review_by`."))
    lock_assignment(assignment)
    if known := Plan.objects.filter(assignment=assignment).first():
        if any(getattr(known, name) != value for name, value in rules.items()):
            raise Refused(_("This assignment has a plan, with other values. Change it with PATCH."))
        call.status = 200
        return _show(known)
    if rules.get("submit_by", NEVER) < timezone.now():
        raise InputError(_("That time has passed."))
    rubric = list(assignment.criteria.all())
    made = plans.create_peer_review(
        assignment.course, assignment.title, rubric, by=call.by, into=assignment, **NO_DEADLINES | rules
    )
    return _show(made)


def change_plan(call: Call, assignment: Assignment, body: PlanChange) -> PlanInfo:
    """Change a peer review's rules or dates."""
    plan = plan_in(assignment)
    _check_fit(body.given(), plan.kind)
    plans.update_plan(plan, by=call.by, **body.given())
    return _show(plan)


def start_reviewing(call: Call, assignment: Assignment) -> PlanInfo:
    """End a dated peer review's time for handing in now. The reviews are handed out in the background."""
    plan = plan_in(assignment)
    if plan.phase != "reviewing":
        plans.start_reviewing(plan, by=call.by)
    return _show(plan)


def list_extensions(call: Call, assignment: Assignment, query: PageQuery) -> Page[ExtensionInfo]:
    """List the extensions that were given for this assignment."""
    rows = assignment.extensions.filter(standing_days=None).select_related("student")
    return page_of(call, rows, query, lambda row: ExtensionInfo(row.student.external_id, row.submit_by, row.review_by))


def extend(call: Call, assignment: Assignment, body: NewExtension) -> ExtensionInfo:
    """Set one learner's own deadlines in a dated peer review. Two nulls remove the extension."""
    student = student_named(assignment.course, body.learner)
    arrangements.extend(plan_in(assignment), student, by=call.by, submit_by=body.submit_by, review_by=body.review_by)
    return ExtensionInfo(student.external_id, body.submit_by, body.review_by)
