"""Each student's released grade. The student's page, gradebook files, the API and the LMS all read it here."""

from collections.abc import Iterable

import polars as pl

from peer_review.models import Assignment, Authorship
from peer_review.models.bulk import read_frame, read_matching


def final_grades(assignment: Assignment, people: Iterable[int] | None = None) -> pl.DataFrame:
    """One row per student with a released grade, or for just those `people`, from their latest released attempt.

    Columns: `rater_id`, `submission_id`, `grade_id`, `version`, and `value`, which is what a gradebook records.
    """
    released = Authorship.objects.filter(
        submission__grade__assignment=assignment, submission__grade__released_value__isnull=False
    )
    columns = {
        "rater_id": ("rater_id", pl.Int64),
        "submission_id": ("submission_id", pl.Int64),
        "attempt": ("submission__attempt", pl.Int64),
        "grade_id": ("submission__grade__pk", pl.Int64),
        "version": ("submission__grade__version", pl.Int64),
        "value": ("submission__grade__released_value", pl.Float64),
    }
    rows = read_frame(released, **columns) if people is None else read_matching(released, "rater_id", people, **columns)
    return (
        rows.sort("rater_id", "attempt", "submission_id")
        .unique("rater_id", keep="last", maintain_order=True)
        .drop("attempt")
    )
