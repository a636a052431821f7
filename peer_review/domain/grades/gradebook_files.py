"""The term's gradebook as a file: for staff's records, and for an LMS to import."""

from collections.abc import Sequence

import polars as pl
from django.utils.translation import gettext as _

from consensus_grading.files import TableFile
from consensus_grading.files.gradebooks import Column, cells_of, gradebook, gradebook_of_columns
from consensus_grading.files.problems import listing
from consensus_grading.files.sheet import Sheet
from peer_review.db.bulk import read_frame
from peer_review.domain.exports.results import with_platform_ids
from peer_review.domain.grades.gradebook import assignments_in, students_in, term_grades
from peer_review.errors import NeedsConfirmation
from peer_review.models import Assignment, Course, StudentGrade

EXCUSED = pl.col("state").eq_missing(StudentGrade.State.EXCUSED.value)


def _released(course: Course) -> list[Assignment]:
    return [each for each in assignments_in(course) if each.released_at]


def _in_order_of(students: pl.DataFrame, grades: pl.DataFrame, assignment: Assignment) -> pl.DataFrame:
    own = grades.filter(assignment_id=assignment.pk)
    return students.select("rater_id").join(own, "rater_id", "left", maintain_order="left")


def _headings(assignments: Sequence[Assignment], taken: Sequence[str] = ()) -> list[str]:
    """Their titles, told apart by their ids where two are alike."""
    titles = [*taken, *(each.title for each in assignments)]
    return [
        each.title if titles.count(each.title) == 1 else f"{each.title} [{each.external_id}]" for each in assignments
    ]


def term_table(course: Course, section: str = "") -> pl.DataFrame:
    """One row per student: their total first, then each released grade, and what does not count towards it."""
    assignments = _released(course)
    grades = term_grades(course, assignments)
    person = {name: (name, pl.String) for name in ("name", "email", "section")}
    table = read_frame(students_in(course, section), rater_id=("pk", pl.Int64), id=("external_id", pl.String), **person)
    table = table.join(grades.select("rater_id", "total").unique(), "rater_id", "left").sort("name", "id")
    marks = {"dropped": pl.col("dropped"), "excused": EXCUSED, "late": pl.col("days_late") > 0}
    marks["missing"] = pl.col("state") == StudentGrade.State.MISSING.value
    headings = dict(zip(assignments, _headings(assignments, [*table.columns, *marks]), strict=True))
    table = table.hstack([_in_order_of(table, grades, each)["value"].alias(name) for each, name in headings.items()])
    titles = {each.pk: name for each, name in headings.items()}
    titled = grades.sort("assignment_id").with_columns(
        title=pl.col("assignment_id").replace_strict(titles, return_dtype=pl.String)
    )
    for name, mark in marks.items():
        marked = titled.filter(mark).group_by("rater_id").agg(pl.col("title").str.join("; ").alias(name))
        table = table.join(marked, "rater_id", "left", maintain_order="left")
    return table.drop("rater_id")


def term_file(
    course: Course,
    platform: str,
    *,
    section: str = "",
    total_only: bool = False,
    export: Sheet | None = None,
    column: str = "",
    new_columns: bool = False,
) -> TableFile:
    """A column for each assignment with released grades, or the total alone, in the `export`'s `column` if given.

    An empty cell can erase a grade. So a file that would have one needs the `export`, or `new_columns`.
    """
    assignments = _released(course)
    grades = term_grades(course, assignments)
    students = with_platform_ids(course, students_in(course, section), platform, export).sort("name", "id")
    if total_only:
        totals = grades.select("rater_id", grade="total").unique()
        totals = students.join(totals, "rater_id", maintain_order="left")
        return gradebook(platform, totals, column or _("Peer assessment total"), 100, export)
    students = students.join(
        grades.filter(pl.col("value").is_not_null() | EXCUSED), "rater_id", "semi", maintain_order="left"
    )
    columns = []
    for assignment, title in zip(assignments, _headings(assignments), strict=True):
        own = _in_order_of(students, grades, assignment)
        columns.append(Column(title, assignment.high, own["value"], own.select(EXCUSED).to_series()))
    book = gradebook_of_columns(platform, students, columns, export)
    if export is None and not new_columns:
        _refuse_gaps(platform, columns)
    return book


def _refuse_gaps(platform: str, columns: Sequence[Column]) -> None:
    if gaps := [column.title for column in columns if cells_of(platform, column).has_nulls()]:
        message = _(
            "Some students have no grade in %(titles)s, and an empty cell can erase one in your LMS. "
            "Give the LMS's own gradebook, export the total alone, or confirm that these columns are new there."
        )
        raise NeedsConfirmation(message % {"titles": listing(gaps)})
