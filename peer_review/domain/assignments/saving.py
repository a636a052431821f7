"""Changing any of an assignment's settings together, whichever table holds each."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.forms import model_to_dict

from peer_review.db.locks import lock_assignment
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.grades.decisions import set_late_rule
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.plans import ASSIGNMENT_FIELDS, COPIED_SETTINGS, update_plan
from peer_review.domain.reviewing.workflows import workflow_of
from peer_review.domain.teams.rating import set_team_rule
from peer_review.models import Actor, Assignment
from peer_review.models.assignments import Policy
from peer_review.models.reviewing import Plan
from peer_review.models.student_grades import LateRule
from peer_review.models.teams import TeamRule

_RULES = ((Policy, update_policy), (LateRule, set_late_rule), (TeamRule, set_team_rule))


def settings_of(assignment: Assignment) -> dict[str, Any]:
    rows = [*(model.of(assignment) for model, _update in _RULES), plan_of(assignment) or Plan(), assignment]
    values = {name: value for row in rows for name, value in model_to_dict(row, exclude=["id", "assignment"]).items()}
    return values | {"feedback_only": assignment.feedback_only}


def starting_settings(kind: str | None, like: Assignment | None, into: Assignment | None) -> dict[str, Any]:
    """Those of a new assignment: a copy of `like`, or what the blank assignment `into` is to become."""
    own = model_to_dict(into or Assignment())
    if like:
        lent = [*COPIED_SETTINGS, *ASSIGNMENT_FIELDS]
        values = settings_of(like) | {name: value for name, value in own.items() if name not in lent}
        values |= {"due_at": None, "counts_unfinished": False}
    elif into:
        values = settings_of(into)
    else:
        rows = [*(model() for model, _update in _RULES), Plan()]
        values = {name: value for row in rows for name, value in model_to_dict(row).items()} | own
    usual = workflow_of(Plan(kind=kind)).settings if kind else {}
    return values | {name: value for name, value in usual.items() if not values[name]}


@transaction.atomic
def save_settings(assignment: Assignment, settings: Mapping[str, Any], *, by: Actor) -> None:
    """All or nothing. What is not named stays as it is."""
    lock_assignment(assignment)
    left = dict(settings)

    def take(*names: str) -> dict[str, Any]:
        return {name: left.pop(name) for name in names if name in left}

    # A change of rules can release grades by itself. So the automatic release goes on last, and off first.
    last = take("auto_release") if left.get("auto_release") else {}
    rules = [(model.of(assignment), update, take(*model_to_dict(model()))) for model, update in _RULES]
    if (plan := plan_of(assignment)) and (planned := take(*model_to_dict(plan), *ASSIGNMENT_FIELDS)):
        update_plan(plan, by=by, **planned)
    update_assignment(assignment, by=by, **left)
    for stored, update, values in rules:
        if changed := {name: value for name, value in values.items() if value != getattr(stored, name)}:
            update(assignment, by=by, **changed)
    update_assignment(assignment, by=by, **last)
