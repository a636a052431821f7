"""Reading each student's released grade."""

from collections.abc import Iterable

import polars as pl

from peer_review.db.bulk import read_matching
from peer_review.domain.grades.parts import KINDS, listed, read_people
from peer_review.models import Assignment, StudentGrade


def final_grades(
    assignment: Assignment,
    people: Iterable[int] | None = None,
    parts: Iterable[str] = ("submission_id", "work", "reviewing", "reviewing_weight"),
) -> pl.DataFrame:
    """One row per student with a released grade, or for just those `people`. Excused students have none.

    Columns: `rater_id`, `value`, which is what a gradebook records, and the `parts` of the released side.
    """
    rows = assignment.student_grades.filter(released_value__isnull=False)
    columns = {name: (f"released_{name}", KINDS[name]) for name in ("value", *parts)}
    return read_people(rows, listed(people), **columns).sort("rater_id")


def gradebook_of(submissions: Iterable[int]) -> dict[int, dict[str, float]]:
    """By submission key, the final grade of each student whose released grade rests on it."""
    rows = read_matching(
        StudentGrade.objects.all(),
        "released_submission_id",
        submissions,
        work=("released_submission_id", pl.Int64),
        person=("rater__external_id", pl.String),
        value=("released_value", pl.Float64),
    )
    entries: dict[int, dict[str, float]] = {}
    for work, person, value in rows.sort("person").iter_rows():
        entries.setdefault(work, {})[person] = value
    return entries
