"""Copying a course's assignments into another course. No student, work or grade goes with them."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review.db.locks import lock_course
from peer_review.domain import audit
from peer_review.domain.assignments.editing import RUBRIC_FIELDS, create_assignment, update_assignment
from peer_review.domain.assignments.handouts import copy_handouts, opened
from peer_review.domain.reviewing import plans
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.samples import samples_of, save_sample, staff_verdict
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.work import Content
from peer_review.domain.reviewing.workflows import workflow_of
from peer_review.errors import InvalidValues, Refused
from peer_review.models import Actor, Assignment, Course, Criterion
from peer_review.models.reviewing import NEVER

Mover = Callable[[datetime], datetime]


@dataclass(frozen=True)
class Copied:
    """`skipped` have an id that the course uses already, as after an earlier copy."""

    made: list[Assignment]
    skipped: list[Assignment]


@transaction.atomic
def copy_course(source: Course, target: Course, first_due: date | None, *, by: Actor) -> Copied:
    """The first deadline falls on `first_due`, and the others keep their distance from it and their time of day."""
    if source == target:
        raise Refused(_("Choose another course to copy from."))
    lock_course(target.pk)
    assignments = list(source.assignments.select_related("plan").order_by("created_at", "pk"))
    move = _mover(source, target, assignments, first_due)
    here = {each.external_id: each for each in target.assignments.all()}
    skipped = [each for each in assignments if each.external_id in here]
    made = {each: _copy(each, target, move, by) for each in assignments if each.external_id not in here}
    here |= {each.external_id: each for each in made.values()}
    for original, copy in made.items():
        if (plan := plan_of(original)) and plan.revises and plan_of(earlier := here[plan.revises.external_id]):
            copy.plan.revises = earlier
            copy.plan.save(update_fields=["revises"])
    audit.record("copy_course", target, by, source=source.pk, count=len(made))
    return Copied(list(made.values()), skipped)


def _mover(source: Course, target: Course, assignments: list[Assignment], first_due: date | None) -> Mover:
    there, here = ZoneInfo(source.time_zone), ZoneInfo(target.time_zone)
    first = min(filter(None, map(_deadline, assignments)), default=None)
    if first and not first_due:
        raise InvalidValues({"first_due": [_("That course has deadlines, so say when the first is to fall.")]})
    shift = first_due - first.astimezone(there).date() if first and first_due else timedelta()

    def move(moment: datetime) -> datetime:
        try:
            return (moment.astimezone(there) + shift).replace(tzinfo=here, second=0, microsecond=0)
        except OverflowError:
            raise InvalidValues({"first_due": [_("This date is too far away.")]}) from None

    if first and move(first) <= timezone.now():
        raise InvalidValues({"first_due": [_("That time has passed.")]})
    return move


def _deadline(assignment: Assignment) -> datetime | None:
    return plan.submit_by if (plan := plan_of(assignment)) and plan.has_deadlines else assignment.closes_at


def _settings(row: models.Model, move: Mover) -> dict[str, Any]:
    fields = [each for each in row._meta.fields if each.editable and not each.is_relation and not each.primary_key]
    values = {each.name: getattr(row, each.name) for each in fields}
    return values | {name: move(at) for name, at in values.items() if isinstance(at, datetime) and at < NEVER}


def _copy(original: Assignment, target: Course, move: Mover, by: Actor) -> Assignment:
    rubric = [
        Criterion(key=line.key, **{name: getattr(line, name) for name in RUBRIC_FIELDS})
        for line in original.criteria.all()
    ]
    settings = _settings(original, move)
    copy = create_assignment(target, criteria=rubric, by=by, feedback_only=original.feedback_only, **settings)
    if plan := plan_of(original):
        rules = _settings(plan, move)
        # Without this, a term's assignments would all be open from its first day.
        if plan.has_deadlines and not plan.opens_at and timezone.now() < move(original.created_at) < rules["submit_by"]:
            rules["opens_at"] = move(original.created_at)
        plans.add_plan(copy, by=by, kind=plan.kind, **rules)
        update_assignment(copy, by=by, **{name: settings[name] for name in workflow_of(plan).settings})
    plans.copy_rules(original, copy)
    copy_handouts(original.handouts.all(), copy)
    _copy_samples(original, copy, by)
    return copy


def _copy_samples(original: Assignment, copy: Assignment, by: Actor) -> None:
    lines = {line.key: line for line in copy.criteria.all()}
    for sample in samples_of(original):
        if verdict := staff_verdict(sample):
            scores = {lines[line.key]: score for line, score in verdict.scores.items()}
            comments = {lines[about.key] if about else None: text for about, text in verdict.comments.items()}
            with ExitStack() as stack:
                content = Content(sample.text, sample.link, opened(sample.attachments.all(), stack))
                save_sample(copy, content, Verdict(scores, comments), by=by)
