"""Each student's released grade. The student's page, gradebook files, the API and the LMS all read it here."""

from collections.abc import Iterable
from typing import Any

import polars as pl
from django.db.models import F, QuerySet

from peer_review.db.bulk import read_frame, read_matching
from peer_review.domain.grades.rounding import rounded
from peer_review.models import Assignment, Authorship, Submission


def released_work(assignment: Assignment, *, by_person: bool = False) -> QuerySet[Authorship]:
    """Who wrote the work that has a released grade. Pass `by_person` if you go on to pick out a few people."""
    written = Authorship.objects.filter(submission__grade__released_value__isnull=False)
    # The sum hides the assignment's index from SQLite, which would otherwise read the whole class for each person.
    key = F("submission__grade__assignment")
    return written.alias(key=key + 0 if by_person else key).filter(key=assignment.pk)


def final_grades(assignment: Assignment, people: Iterable[int] | None = None) -> pl.DataFrame:
    """One row per student with a released grade, or for just those `people`, from their latest released attempt.

    Columns: `rater_id`, `submission_id`, `grade_id`, `version`, and `value`, which is what a gradebook records.
    It blends `work`, the submission's grade, with `reviewing`, the reviewing grade on the same scale, which counts
    for `reviewing_weight` percent. Those two are null for a student without a reviewing grade.
    """
    keys = None if people is None else list(people)

    def read(rows: QuerySet[Any], **columns: tuple[str, Any]) -> pl.DataFrame:
        columns = {"rater_id": ("rater_id", pl.Int64), **columns}
        return read_frame(rows, **columns) if keys is None else read_matching(rows, "rater_id", keys, **columns)

    released = read(
        released_work(assignment, by_person=keys is not None),
        submission_id=("submission_id", pl.Int64),
        attempt=("submission__attempt", pl.Int64),
        grade_id=("submission__grade__pk", pl.Int64),
        version=("submission__grade__version", pl.Int64),
        work=("submission__grade__released_value", pl.Float64),
    )
    reviewing = read(
        assignment.reviewing_grades.filter(released_weight__gt=0),
        share=("released_share", pl.Float64),
        reviewing_weight=("released_weight", pl.Int64),
    )
    work, weight = pl.col("work"), pl.col("reviewing_weight") / 100
    return (
        released.sort("rater_id", "attempt", "submission_id")
        .unique("rater_id", keep="last", maintain_order=True)
        .join(reviewing, on="rater_id", how="left", maintain_order="left")
        .with_columns(
            reviewing=rounded(assignment.low + (assignment.high - assignment.low) * pl.col("share"), assignment)
        )
        .with_columns(value=rounded(work + weight * (pl.col("reviewing") - work), assignment).fill_null(work))
        .select("rater_id", "submission_id", "grade_id", "version", "value", "work", "reviewing", "reviewing_weight")
    )


def gradebook_of(assignment: Assignment, works: Iterable[Submission]) -> dict[int, dict[str, float]]:
    """By submission key, each author's final grade where it rests on that submission. Prefetch the authors."""
    ids = {author.pk: author.external_id for work in works for author in work.authors.all()}
    entries: dict[int, dict[str, float]] = {}
    for work, person, value in final_grades(assignment, ids).select("submission_id", "rater_id", "value").iter_rows():
        entries.setdefault(work, {})[ids[person]] = value
    return entries
