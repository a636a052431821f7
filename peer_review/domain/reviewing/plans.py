"""Setting a peer review up, and changing its dates and rules."""

from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import F, Value
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review.db.copying import copy_rows
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.assignments.editing import create_assignment, set_rubric, update_assignment
from peer_review.domain.assignments.kinds import is_blank
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.assignments.settings import check_against_plan
from peer_review.domain.flags.receivers import screen_if_shared
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.reviewing.accommodations import apply_accommodations, longest_accommodation
from peer_review.domain.reviewing.allocation import request_allocation
from peer_review.domain.reviewing.deadlines import CATCH_UP, plan_of
from peer_review.domain.reviewing.progress import count_at_stake
from peer_review.domain.reviewing.revisions import check_can_follow
from peer_review.domain.reviewing.workflows import workflow_of
from peer_review.domain.validation import change
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Course, Criterion
from peer_review.models.assignments import Policy
from peer_review.models.reviewing import DATED, Plan, TeamMember
from peer_review.models.student_grades import LateRule
from peer_review.models.teams import TeamRule

WEEK = timedelta(weeks=1)
ASSIGNMENT_FIELDS = ("title", "instructions", "closes_at")
COPIED_SETTINGS = ("method", "min_ratings", "longest_wait_days")


def default_dates(
    course: Course, like: Plan | None = None, *, after: datetime | None = None
) -> dict[str, datetime | None]:
    """A week to write and a week to review, or an earlier plan's dates moved on by whole weeks.

    The sums are on the course's wall clock, so 23:59 stays 23:59 across a change to or from daylight saving.
    """
    zone = ZoneInfo(course.time_zone)
    now = timezone.localtime(timezone=zone)
    if like is None:
        submit_by = datetime.combine(max(now, after or now).astimezone(zone).date() + WEEK, time(23, 59), zone)
        closes_at = submit_by + WEEK + max(CATCH_UP, longest_accommodation(course))
        return {"submit_by": submit_by, "review_by": submit_by + WEEK, "closes_at": closes_at}
    shift = WEEK * max(1, (now + CATCH_UP - like.submit_by.astimezone(zone)) // WEEK + 1)
    dates = {name: getattr(like, name) for name in ("opens_at", "submit_by", "review_by")}
    dates["closes_at"] = like.assignment.closes_at
    return {name: moment and moment.astimezone(zone) + shift for name, moment in dates.items()}


def revision_dates(earlier: Plan) -> dict[str, datetime | None]:
    """It opens when the earlier reviews are due, with a week to revise."""
    course = earlier.assignment.course
    if not earlier.assignment.is_open or earlier.review_by <= timezone.now():
        return default_dates(course, after=earlier.submit_by) | {"opens_at": None}
    return default_dates(course, after=earlier.review_by) | {"opens_at": earlier.review_by}


@transaction.atomic
def create_peer_review(
    course: Course,
    title: str,
    criteria: Sequence[Criterion],
    *,
    by: Actor,
    like: Assignment | None = None,
    into: Assignment | None = None,
    **rules: Any,
) -> Plan:
    """`rules` are Plan's fields, `instructions`, `closes_at` and `feedback_only`.

    `like` lends its grading settings, and within one course its teams.
    `into` is a blank assignment that becomes the peer review, in place of a new one.
    """
    feedback_only = rules.pop("feedback_only", False)
    settings = {name: rules.pop(name) for name in ASSIGNMENT_FIELDS if name in rules}
    settings |= {name: getattr(like, name) for name in COPIED_SETTINGS if like}
    if like and (lender := plan_of(like)) and lender.min_ratings_wanted:
        settings["min_ratings"] = lender.min_ratings_wanted
    if into:
        lock_assignment(into)
        if not is_blank(into):
            raise Refused(_("This assignment has work or ratings already, so it cannot become a peer review."))
        set_rubric(into, criteria, by=by, feedback_only=feedback_only)
        update_assignment(into, by=by, title=title, **settings)
    assignment = into or create_assignment(course, title, criteria, by=by, feedback_only=feedback_only, **settings)
    plan = add_plan(assignment, by=by, **rules)
    if like:
        copy_rules(like, assignment)
    if like and like.course_id == course.pk:
        same = {name: F(name) for name in ("student_id", "team", "team_name", "sort_name")}
        copy_rows(like.team_members.all(), TeamMember, assignment_id=Value(assignment.pk), **same)
        apply_accommodations(plan)
    return plan


def add_plan(assignment: Assignment, *, by: Actor, kind: str = DATED, **rules: Any) -> Plan:
    """For an assignment that was made in this transaction, or is blank and locked."""
    plan = Plan(assignment=assignment, kind=kind)
    settings = {name: value for name, value in workflow_of(plan).settings.items() if not getattr(assignment, name)}
    _save(plan, by, rules, **settings)
    return plan


def copy_rules(like: Assignment, assignment: Assignment) -> None:
    """Those for appeals, the reviewing grade, mail, late work and teams."""
    if policy := Policy.objects.filter(assignment=like).first():
        Policy.objects.filter(assignment=assignment).delete()
        policy.pk, policy.assignment, policy.scored_run = None, assignment, None
        policy.counts_unfinished = False
        policy.save(force_insert=True)
    if rule := LateRule.objects.filter(assignment=like).first():
        LateRule.objects.filter(assignment=assignment).delete()
        rule.pk, rule.assignment, rule.due_at = None, assignment, None
        rule.save(force_insert=True)
    if team_rule := TeamRule.objects.filter(assignment=like).first():
        TeamRule.objects.filter(assignment=assignment).delete()
        team_rule.pk, team_rule.assignment = None, assignment
        team_rule.save(force_insert=True)


@transaction.atomic
def update_plan(plan: Plan, *, by: Actor, **rules: Any) -> None:
    lock_assignment(plan.assignment)
    plan.refresh_from_db(fields=[field.name for field in Plan._meta.fields if not field.is_relation])
    settings = {name: rules.pop(name) for name in ASSIGNMENT_FIELDS if name in rules}
    _save(plan, by, rules, **settings)
    if rules:
        audit.record("change_plan", plan.assignment, by, fields=list(rules))


@transaction.atomic
def start_reviewing(plan: Plan, *, by: Actor) -> None:
    """End the class's time for handing in now. Extensions stand."""
    lock_assignment(plan.assignment)
    if plan.phase != "submitting":
        raise Refused(_("This assignment is not collecting work."))
    # Nobody is penalised for work that meets the deadline that they were given.
    LateRule.objects.update_or_create(assignment=plan.assignment, defaults={"due_at": plan.submit_by})
    update_plan(plan, by=by, submit_by=timezone.now())


@transaction.atomic
def close_now(assignment: Assignment, *, by: Actor, counts_unfinished: bool | None) -> None:
    """Close grading, and say whether the reviews that were not yet due count as missing for the reviewing grade.

    None leaves that unsaid, which is refused where a grade depends on it.
    """
    policy, plan = Policy.of(assignment), plan_of(assignment)
    if counts_unfinished is None and assignment.is_open and plan and count_at_stake(plan):
        raise Refused(_("Some students have reviews left to write. Say whether those count as missing."))
    if close_assignment(assignment, by=by) and policy.counts_unfinished != bool(counts_unfinished):
        update_policy(assignment, by=by, counts_unfinished=bool(counts_unfinished))


def _save(plan: Plan, by: Actor, rules: Mapping[str, Any], **settings: Any) -> None:
    assignment = plan.assignment
    change(plan, {name: value for name, value in rules.items() if name != "revises"})
    if earlier := rules.get("revises"):
        check_can_follow(plan, earlier)
    # The fewest reviews for a grade follow the reviews per student down, or every grade would be held, and back up.
    wanted = plan.min_ratings_wanted or assignment.min_ratings
    update_assignment(assignment, by=by, min_ratings=min(wanted, plan.reviews_each), **settings)
    stored = {"min_ratings_wanted": wanted if wanted > plan.reviews_each else None}
    stored |= {name: rules[name] for name in ["revises"] if name in rules}
    for name, value in stored.items():
        setattr(plan, name, value)
    plan.save(update_fields=list(stored))
    screen_if_shared(assignment)
    if assignment.is_open:
        check_against_plan(assignment, plan, ["closes_at"])
    apply_accommodations(plan)
    request_allocation(assignment)
