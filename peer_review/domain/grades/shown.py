"""What a student may know of their grade at a glance: the released side, or why it is held."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from django.utils.translation import gettext as _

from peer_review.models import Assignment, Rater
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import SELF_PACED
from peer_review.models.student_grades import GradeState, GradeStatus, StudentGrade


@dataclass(frozen=True)
class ShownGrade:
    value: float | None = None
    is_excused: bool = False
    why_held: str = ""
    released_at: datetime | None = None

    @property
    def is_released(self) -> bool:
        return self.value is not None or self.is_excused


def shown_grade(assignment: Assignment, student: Rater) -> ShownGrade:
    own = student.grades.filter(assignment=assignment).first()
    if own is None:
        return ShownGrade()
    if own.released_state != GradeState.NONE:
        return ShownGrade(own.released_value, own.released_state == GradeState.EXCUSED, released_at=own.released_at)
    return ShownGrade(why_held=_why_held(assignment, own))


def last_change(own: StudentGrade) -> tuple[float, datetime] | None:
    """The grade that they were shown before this one, and when it was replaced."""
    versions = own.versions.filter(merged_from=0).order_by("-version").values_list("value", "entry__created_at")
    for (_newer, moment), (value, _since) in pairwise(versions):
        if value != own.released_value:
            return None if value is None else (value, moment)
    return None


def _why_held(assignment: Assignment, own: StudentGrade) -> str:
    # That work is held says nothing of its grade, but is news only once classmates have theirs.
    if own.state != GradeState.HELD or not (assignment.released_at or assignment.auto_release):
        return ""
    if own.status == GradeStatus.UNDECIDED:
        return _(
            "More than one piece of work is in your name. "
            "Your grade is waiting for your instructor to say which counts."
        )
    # There, waiting for reviews is the usual course of things, and the student's next step tells of it.
    if assignment.is_open and Plan.objects.filter(assignment=assignment, kind=SELF_PACED).exists():
        return ""
    return _(
        "Your work has too few scores for a fair grade, so it is waiting for more reviews or for staff. "
        "You lose nothing by this."
    )
