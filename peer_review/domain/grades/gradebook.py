"""The term's gradebook: each student's released grades, and their total."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from consensus_grading.grade_rules import half_up
from peer_review.db.locks import lock_assignment, lock_course
from peer_review.domain import audit
from peer_review.domain.grades.parts import listed, read_people
from peer_review.domain.people.sections import people_in
from peer_review.domain.validation import change
from peer_review.models import Actor, Assignment, Course, Rater, Role, StudentGrade


@dataclass(frozen=True)
class Entry:
    """One student's place in one assignment. All but `status`, which is for staff, is what was released."""

    assignment: Assignment
    value: float | None = None
    state: str = StudentGrade.State.NONE
    days_late: int = 0
    dropped: bool = False
    status: str = ""


@dataclass(frozen=True)
class Line:
    student: Rater
    entries: list[Entry]
    total: float | None


def assignments_in(course: Course) -> list[Assignment]:
    return list(course.assignments.filter(feedback_only=False).order_by("created_at", "pk"))


def students_in(course: Course, section: str = "") -> QuerySet[Rater]:
    """Leaves out those who have left, and those known only as a rater's id."""
    has_grade = Exists(StudentGrade.objects.present().filter(rater=OuterRef("pk")))
    students = course.raters.filter(Q(enrolled=True) | has_grade, role=Role.STUDENT, active=True)
    return students.filter(people_in(section)) if section else students


def term_grades(course: Course, assignments: Sequence[Assignment], people: Iterable[int] | None = None) -> pl.DataFrame:
    """Entry's columns by `rater_id` and `assignment_id`, with each student's `total` in percent."""
    grades = read_people(
        StudentGrade.objects.filter(assignment__in=assignments).present(),
        listed(people),
        assignment_id=("assignment_id", pl.Int64),
        value=("released_value", pl.Float64),
        state=("released_state", pl.String),
        days_late=("released_days_late", pl.Int64),
        status=("status", pl.String),
    )
    rules = pl.DataFrame(
        # A gradebook reads 3 on a scale of 1 to 5 as 3 out of 5.
        [(each.pk, min(each.low, 0), each.high, each.weight, each.droppable) for each in assignments],
        {"assignment_id": pl.Int64, **dict.fromkeys(("zero", "high", "weight"), pl.Float64), "droppable": pl.Boolean},
        orient="row",
    )
    share = (pl.col("value") - pl.col("zero")) / (pl.col("high") - pl.col("zero"))
    return with_totals(grades.join(rules, "assignment_id").with_columns(share=share), course.drop_lowest)


def with_totals(grades: pl.DataFrame, drop_lowest: int) -> pl.DataFrame:
    """Add `dropped` and `total` to `rater_id`, `assignment_id`, `share`, `weight` and `droppable`.

    The total is the weighted mean of the shares that a student has. One of them always stays.
    """
    share, weight = pl.col("share"), pl.col("weight")
    counts = share.is_not_null() & (weight > 0)
    may_drop = counts & pl.col("droppable")
    room = (counts.cast(pl.Int64).sum().over("rater_id") - 1).clip(0, drop_lowest)
    kept = counts & ~pl.col("dropped")
    total = 100 * pl.when(kept).then(weight * share).sum().over("rater_id") / (weight * kept).sum().over("rater_id")
    return (
        # Of two equal shares, dropping the heavier helps more.
        grades.sort(share.round(9), -weight, "assignment_id")
        .with_columns(dropped=may_drop & (may_drop.cum_sum().over("rater_id") <= room))
        .with_columns(total=half_up(total.fill_nan(None), 2))
    )


def lines_of(course: Course, assignments: Sequence[Assignment], students: Sequence[Rater]) -> list[Line]:
    grades = term_grades(course, assignments, [student.pk for student in students])
    totals = dict(grades.select("rater_id", "total").iter_rows())
    names = ("value", "state", "days_late", "dropped", "status")
    known = {row[:2]: row[2:] for row in grades.select("rater_id", "assignment_id", *names).iter_rows()}
    return [
        Line(
            student,
            [Entry(each, *known.get((student.pk, each.pk), ())) for each in assignments],
            totals.get(student.pk),
        )
        for student in students
    ]


@transaction.atomic
def set_weights(
    course: Course, weights: Mapping[Assignment, Mapping[str, Any]], *, by: Actor, drop_lowest: int | None = None
) -> None:
    """`weights` gives an assignment its `weight`, whether it is `droppable`, or both. Totals follow at once."""
    lock_course(course.pk)
    course.refresh_from_db(fields=["drop_lowest"])
    if drop_lowest is not None and change(course, {"drop_lowest": drop_lowest}):
        audit.record("change_drop_lowest", course, by, count=drop_lowest)
    for assignment in sorted(weights, key=lambda each: each.pk):
        lock_assignment(assignment)
        if change(assignment, weights[assignment]):
            audit.record("change_weight", assignment, by, weight=assignment.weight, droppable=assignment.droppable)
