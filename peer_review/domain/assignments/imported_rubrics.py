"""A blank assignment takes its rubric from the first file or pull, and gives it back if that is undone."""

from collections.abc import Sequence

from peer_review.domain import audit
from peer_review.domain.assignments.editing import create_assignment, set_rubric, single_score
from peer_review.domain.assignments.kinds import is_unused
from peer_review.models import Actor, Assignment, Course, Criterion

IMPORTED = "import_rubric"


def awaits_rubric(assignment: Assignment) -> bool:
    """The LMS's picker starts an assignment with one score, before anyone has seen the ratings."""
    return assignment.criteria.count() == 1 and is_unused(assignment)


def create_for_import(
    course: Course, title: str, criteria: Sequence[Criterion], *, external_id: str, by: Actor
) -> Assignment:
    made = create_assignment(course, title, criteria, by=by, external_id=external_id)
    audit.record(IMPORTED, made, by, low=made.low, high=made.high)
    return made


def take_rubric(assignment: Assignment, criteria: Sequence[Criterion], *, by: Actor) -> None:
    low, high = assignment.low, assignment.high
    set_rubric(assignment, criteria, by=by)
    audit.record(IMPORTED, assignment, by, low=low, high=high)


def give_rubric_back(assignment: Assignment, *, by: Actor) -> None:
    """Call it after an undo. A rubric that someone has written or changed stays."""
    if not is_unused(assignment):
        return
    last = assignment.audit_entries.filter(action__in=(IMPORTED, "change_rubric")).order_by("pk").last()
    if last and last.action == IMPORTED:
        set_rubric(assignment, single_score(**last.details), by=by)
