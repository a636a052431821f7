"""Making assignments, and changing their settings and rubrics."""

import math
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from consensus_grading.consensus.methods import METHODS
from consensus_grading.errors import InputError
from peer_review.db.locks import lock_assignment, lock_course
from peer_review.domain import audit
from peer_review.domain.courses.deletion import purge_assignment
from peer_review.domain.grading.runs import ratings_changed
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Course, Criterion, Rating
from peer_review.models.base import ID_LENGTH

MAX_CRITERIA = 100
MAX_POINTS = 1_000_000
SCORING_FIELDS = ("low", "high", "weight")
RUBRIC_FIELDS = (*SCORING_FIELDS, "title", "description", "levels", "comment_required", "position")


def single_score(low: float, high: float) -> list[Criterion]:
    """The rubric of an assignment that has just one score."""
    return [Criterion(key="total", title=_("Score"), low=low, high=high)]


@transaction.atomic
def create_assignment(
    course: Course, title: str, criteria: Sequence[Criterion], *, by: Actor, external_id: str = "", **settings: Any
) -> Assignment:
    """`criteria` are unsaved. `settings` are Assignment's other fields, such as `closes_at`."""
    lock_course(course.pk)
    if course.assignments.filter(external_id=external_id or title).exists():
        if external_id:
            raise Refused(_("This course already has an assignment with the id “%(id)s”.") % {"id": external_id})
        external_id = f"{title[:200]}-{get_random_string(6)}"
    assignment = Assignment(course=course, title=title, external_id=external_id or title, **settings)
    _check_settings(assignment)
    assignment.low, assignment.high = _grade_range(criteria)
    assignment.save()
    for position, criterion in enumerate(criteria):
        criterion.assignment, criterion.position = assignment, position
    Criterion.objects.bulk_create(criteria)
    audit.record("create_assignment", assignment, by)
    return assignment


@transaction.atomic
def update_assignment(assignment: Assignment, *, by: Actor, **settings: Any) -> None:
    """A change to how grades are made grades a closed assignment again. Released grades stay."""
    lock_assignment(assignment)
    changed = [name for name, value in settings.items() if getattr(assignment, name) != value]
    if not changed:
        return
    for name in changed:
        setattr(assignment, name, settings[name])
    _check_settings(assignment)
    assignment.save(update_fields=changed)
    audit.record("change_settings", assignment, by, fields=changed)
    if {"method", "min_ratings", "longest_wait_days", "auto_release"} & set(changed):
        ratings_changed(assignment)


def rubric_is_frozen(assignment: Assignment) -> bool:
    return Rating.objects.filter(criterion__assignment=assignment).exists() or assignment.grades.exists()


@transaction.atomic
def set_rubric(assignment: Assignment, criteria: Sequence[Criterion], *, by: Actor) -> None:
    """Replace the rubric, matching criteria by key. Once it has been used only its wording can change."""
    lock_assignment(assignment)
    low, high = _grade_range(criteria)
    stored = {criterion.key: criterion for criterion in Criterion.objects.filter(assignment=assignment)}
    if _scoring(criteria) != _scoring(list(stored.values())) and rubric_is_frozen(assignment):
        raise Refused(_("This rubric has been used, so its points and weights are fixed. Its wording can change."))
    for position, criterion in enumerate(criteria):
        criterion.position = position
        kept = stored.pop(criterion.key, None) or Criterion(assignment=assignment, key=criterion.key)
        for name in RUBRIC_FIELDS:
            setattr(kept, name, getattr(criterion, name))
        kept.save()
    Criterion.objects.filter(pk__in=[criterion.pk for criterion in stored.values()]).delete()
    assignment.low, assignment.high = low, high
    assignment.save(update_fields=["low", "high"])
    audit.record("change_rubric", assignment, by)


@transaction.atomic
def delete_assignment(assignment: Assignment, *, by: Actor) -> None:
    """For a mistaken import. Once students have seen grades, the record stays."""
    lock_assignment(assignment)
    if assignment.released_at:
        raise Refused(_("Grades have been released for this assignment, so it cannot be deleted."))
    audit.record("delete_assignment", assignment.course, by, assignment=assignment.pk)
    purge_assignment(assignment)


def _scoring(criteria: Sequence[Criterion]) -> dict[str, list[Any]]:
    return {
        criterion.key: [
            *(getattr(criterion, name) for name in SCORING_FIELDS),
            sorted(level["points"] for level in criterion.levels),
        ]
        for criterion in criteria
    }


def _check_settings(assignment: Assignment) -> None:
    if assignment.method not in METHODS:
        raise InputError(_("“%(method)s” is not a grading method.") % {"method": assignment.method})
    if not 0 < len(assignment.title) <= ID_LENGTH or len(assignment.external_id) > ID_LENGTH:
        raise InputError(_("An assignment's title and id need 1 to %(most)s characters.") % {"most": ID_LENGTH})
    if assignment.min_ratings < 1:
        raise InputError(_("A grade needs at least one review."))


def _grade_range(criteria: Sequence[Criterion]) -> tuple[float, float]:
    if not 1 <= len(criteria) <= MAX_CRITERIA:
        raise InputError(_("A rubric needs 1 to %(most)s criteria.") % {"most": MAX_CRITERIA})
    if len({criterion.key.lower() for criterion in criteria}) < len(criteria):
        raise InputError(_("Two criteria have the same name."))
    for criterion in criteria:
        names = {"name": criterion.title[:80], "most": MAX_POINTS, "length": ID_LENGTH}
        if not (0 < len(criterion.key) <= ID_LENGTH and len(criterion.title) <= ID_LENGTH):
            raise InputError(_("“%(name)s”: a criterion's name needs 1 to %(length)s characters.") % names)
        if not -MAX_POINTS <= criterion.low <= criterion.high - 1 / MAX_POINTS <= MAX_POINTS:
            raise InputError(_("“%(name)s”: the highest score must be above the lowest, and at most %(most)s.") % names)
        if not 1 / MAX_POINTS <= criterion.weight <= MAX_POINTS:
            raise InputError(_("“%(name)s”: the weight must be above zero, and at most %(most)s.") % names)
    return (
        math.fsum(criterion.weight * criterion.low for criterion in criteria),
        math.fsum(criterion.weight * criterion.high for criterion in criteria),
    )
