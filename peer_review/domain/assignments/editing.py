"""Making assignments, and changing their settings and rubrics."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import OuterRef
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.existence import any_with
from peer_review.db.locks import lock_assignment, lock_course, lock_with_plan
from peer_review.domain import audit
from peer_review.domain.assignments.settings import change_settings
from peer_review.domain.courses.deletion import purge_assignment
from peer_review.domain.grading.runs import evidence_changed, ratings_changed
from peer_review.domain.validation import change, validate
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Course, Criterion, Rating, Review

MAX_CRITERIA = 100
SCORING_FIELDS = ("low", "high", "weight")
RUBRIC_FIELDS = (*SCORING_FIELDS, "title", "description", "levels", "comment_required", "by_staff", "position")


def single_score(low: float, high: float) -> list[Criterion]:
    """The rubric of an assignment that has just one score."""
    return [Criterion(key="total", title=_("Score"), low=low, high=high)]


@transaction.atomic
def create_assignment(
    course: Course,
    title: str,
    criteria: Sequence[Criterion],
    *,
    by: Actor,
    external_id: str = "",
    feedback_only: bool = False,
    **settings: Any,
) -> Assignment:
    """`criteria` are unsaved. `settings` are Assignment's other fields, such as `closes_at`."""
    lock_course(course.pk)
    if course.assignments.filter(external_id=external_id or title).exists():
        if external_id:
            raise Refused(_("This course already has an assignment with the id “%(id)s”.") % {"id": external_id})
        external_id = f"{title[:200]}-{get_random_string(6)}"
    for criterion in criteria:
        with _naming(criterion):
            validate(criterion)
    _check_rubric(criteria, feedback_only)
    low, high = _grade_range(criteria)
    assignment = Assignment(course=course, low=low, high=high, feedback_only=feedback_only)
    change_settings(assignment, {"title": title, "external_id": external_id or title, **settings})
    for position, criterion in enumerate(criteria):
        criterion.assignment, criterion.position = assignment, position
    Criterion.objects.bulk_create(criteria)
    audit.record("create_assignment", assignment, by)
    return assignment


@transaction.atomic
def update_assignment(assignment: Assignment, *, by: Actor, **settings: Any) -> None:
    """A change to how grades are made grades a closed assignment again. Released grades stay."""
    lock_assignment(assignment)
    changed = change_settings(assignment, settings)
    if not changed:
        return
    audit.record("change_settings", assignment, by, fields=changed)
    if {"method", "min_ratings", "longest_wait_days", "auto_release", "blank_means"} & set(changed):
        ratings_changed(assignment)


def _is_reviewed(assignment: Assignment) -> bool:
    return assignment.reviews.filter(kind=Review.Kind.PEER, submitted_at__isnull=False).exists()


def rubric_is_frozen(assignment: Assignment) -> bool:
    if assignment.feedback_only and _is_reviewed(assignment):
        return True
    rated = assignment.criteria.filter(any_with(Rating.objects.all(), "criterion_id", OuterRef("pk")))
    return rated.exists() or assignment.grades.exists()


@transaction.atomic
def set_rubric(
    assignment: Assignment,
    criteria: Sequence[Criterion],
    *,
    by: Actor,
    former_keys: Mapping[str, str] | None = None,
    feedback_only: bool | None = None,
) -> None:
    """Replace the rubric, matching criteria by key. Once it has been used only its wording can change.

    `former_keys` matches them instead: for the key of each criterion that stays, the key that it has had so far.
    """
    lock_assignment(assignment)
    if feedback_only is not None and feedback_only != assignment.feedback_only:
        _set_feedback_only(assignment, feedback_only)
    _check_rubric(criteria, assignment.feedback_only)
    if former_keys is not None and not rubric_is_frozen(assignment):
        _rekey(assignment, former_keys)
    stored = {criterion.key: criterion for criterion in Criterion.objects.filter(assignment=assignment)}
    if _scoring(criteria) != _scoring(list(stored.values())) and rubric_is_frozen(assignment):
        raise Refused(_("This rubric has been used, so its points and weights are fixed. Its wording can change."))
    markers_changed = any(line.key in stored and line.by_staff != stored[line.key].by_staff for line in criteria)
    for position, criterion in enumerate(criteria):
        criterion.position = position
        kept = stored.pop(criterion.key, None) or Criterion(assignment=assignment, key=criterion.key)
        with _naming(criterion):
            change(kept, {name: getattr(criterion, name) for name in RUBRIC_FIELDS})
    Criterion.objects.filter(pk__in=[criterion.pk for criterion in stored.values()]).delete()
    assignment.low, assignment.high = _grade_range(criteria)
    assignment.save(update_fields=["low", "high"])
    audit.record("change_rubric", assignment, by)
    if markers_changed:
        ratings_changed(assignment)


def _set_feedback_only(assignment: Assignment, feedback_only: bool) -> None:
    if not assignment.is_open or assignment.released_at or assignment.grades.exists() or _is_reviewed(assignment):
        raise Refused(_("You cannot switch grades on or off once a review is in or grading has closed."))
    assignment.student_grades.all().delete()
    assignment.feedback_only = feedback_only
    assignment.save(update_fields=["feedback_only"])


def _rekey(assignment: Assignment, former_keys: Mapping[str, str]) -> None:
    """The rows stay, since drafts of reviews refer to them. Two may swap keys, so each first gets a passing one."""
    rows = Criterion.objects.filter(assignment=assignment)
    rows.exclude(key__in=former_keys.values()).delete()
    moves = [(old, get_random_string(32), new) for new, old in former_keys.items() if old != new]
    for old, passing, _new in moves:
        rows.filter(key=old).update(key=passing)
    for _old, passing, new in moves:
        rows.filter(key=passing).update(key=new)


@transaction.atomic
def delete_assignment(assignment: Assignment, *, by: Actor) -> None:
    """For a mistaken import. Once students have seen grades, the record stays."""
    lock_course(assignment.course_id)
    lock_with_plan(assignment)
    if assignment.released_at:
        raise Refused(_("Grades have been released for this assignment, so it cannot be deleted."))
    audit.record("delete_assignment", assignment.course, by, assignment=assignment.pk)
    purge_assignment(assignment)
    if not assignment.is_open:
        evidence_changed(assignment.course_id)


def _scoring(criteria: Sequence[Criterion]) -> dict[str, list[Any]]:
    return {
        criterion.key: [
            *(getattr(criterion, name) for name in SCORING_FIELDS),
            {level["points"] for level in criterion.levels},
        ]
        for criterion in criteria
    }


@contextmanager
def _naming(criterion: Criterion) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError([f"“{str(criterion.title)[:80]}”: {problem}" for problem in error.problems]) from None


def _check_rubric(criteria: Sequence[Criterion], feedback_only: bool) -> None:
    if not 1 <= len(criteria) <= MAX_CRITERIA:
        raise InputError(_("A rubric needs 1 to %(most)s criteria.") % {"most": MAX_CRITERIA})
    if len({criterion.key.lower() for criterion in criteria}) < len(criteria):
        raise InputError(_("Two criteria have the same name."))
    if feedback_only and any(criterion.by_staff for criterion in criteria):
        raise InputError(_("A round for feedback only has no criterion that staff mark."))
    if not feedback_only and not any(criterion.by_peers for criterion in criteria):
        raise InputError(_("Peers need something to score. Its highest score must be above the lowest."))


def _grade_range(criteria: Sequence[Criterion]) -> tuple[float, float]:
    """Rounded, since weights such as a third would make 80 points into 79.99999999999999."""
    if not any(criterion.takes_score for criterion in criteria):
        # A round for feedback only may have no score. Its range is then never used, but must be a range.
        return 0, 1
    return (
        round(math.fsum(criterion.weight * criterion.low for criterion in criteria), 12),
        round(math.fsum(criterion.weight * criterion.high for criterion in criteria), 12),
    )
