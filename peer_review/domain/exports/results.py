"""An assignment's results as tables: for staff to read, and for a gradebook to import."""

import io
from collections.abc import Callable

import polars as pl
from django.db.models import Case, Exists, F, Q, QuerySet, When
from django.utils.translation import gettext as _

from consensus_grading.files import TableFile, write_csv
from consensus_grading.files.gradebooks import Column, gradebook_of_columns
from consensus_grading.files.sheet import Sheet
from consensus_grading.files.workbook import workbook
from peer_review.db.bulk import read_frame, read_matching
from peer_review.db.snapshots import snapshot
from peer_review.domain.flags.queue import flags_table
from peer_review.domain.grades.parts import KINDS
from peer_review.domain.imports.rosters import CANVAS, USERNAME
from peer_review.domain.rater_reports.reports import rater_table
from peer_review.models import Assignment, Authorship, Course, OutsideId, Rater, Role
from peer_review.models.grades import STATUS
from peer_review.models.student_grades import GradeState, GradeStatus

NUMBERS = ("low", "high", "mean", "median")
PARTS = ("submission_id", "value", "work", "reviewing", "reviewing_weight", "days_late", "penalty")
PERSON = {"author": "rater__external_id", "name": "rater__name", "email": "rater__email"}


@snapshot()
def grades_table(assignment: Assignment) -> pl.DataFrame:
    """One row per student, with their final grade and then its parts, and one for each piece of work left over.

    Held work has no grade here, so that none reaches a gradebook by way of this file.
    """
    works = read_frame(
        assignment.grades.annotate(shown=Case(When(held=False, then="value")), stands=STATUS),
        submission_id=("submission_id", pl.Int64),
        submission=("submission__external_id", pl.String),
        attempt=("submission__attempt", pl.Int64),
        own_grade=("shown", pl.Float64),
        **{name: (f"result__{name}", pl.Float64) for name in NUMBERS},
        ratings=("ratings", pl.Int64),
        own_released=("released_value", pl.Float64),
        own_status=("stands", pl.String),
        override=("override_id", pl.Int64),
    )
    students = _students(assignment)
    left_over = works.select("submission_id").join(students, on="submission_id", how="anti")["submission_id"]
    columns = {name: (lookup, pl.String) for name, lookup in PERSON.items()}
    authors = read_matching(
        Authorship.objects.all(), "submission_id", left_over, submission_id=("submission_id", pl.Int64), **columns
    )
    rows = pl.concat([students, authors.with_columns(status=pl.lit("not_counted"))], how="diagonal")
    authorless, overridden = pl.col("status").is_null(), pl.col("override").is_not_null()
    return (
        rows.join(works, on="submission_id", how="full")
        .sort("submission", "author", nulls_last=True)
        .select(
            pl.lit(assignment.title).alias("assignment"),
            *("submission", "attempt", "author"),
            pl.col("name", "email").replace("", None),
            pl.when(authorless).then("own_grade").otherwise("value").alias("grade"),
            pl.coalesce("status", "own_status"),
            pl.when(authorless).then("own_released").otherwise("released_grade").alias("released_grade"),
            pl.coalesce("work", "own_grade").alias("work_grade"),
            pl.col("reviewing").alias("reviewing_grade"),
            "reviewing_weight",
            "days_late",
            pl.col("penalty").alias("late_penalty"),
            pl.when(pl.col("state").is_in([GradeState.MISSING.value, GradeState.EXCUSED.value]))
            .then("state")
            .alias("no_work"),
            pl.when(pl.col("own_grade").is_not_null() & ~overridden).then(
                pl.col("low", "high").round(assignment.decimals)
            ),
            pl.col("mean", "median").round(assignment.decimals),
            "ratings",
            overridden.alias("overridden"),
        )
    )


def _students(assignment: Assignment) -> pl.DataFrame:
    """Each student's newest grade, or their released one where an instructor kept that."""
    rows, kept = assignment.student_grades.present(), Q(status=GradeStatus.KEPT)
    return pl.concat(
        read_frame(
            chosen,
            **{name: (lookup, pl.String) for name, lookup in PERSON.items()},
            **{name: (side + name, KINDS[name]) for name in ("state", *PARTS)},
            released_grade=("seen", pl.Float64),
            status=("status", pl.String),
        )
        for side, which in (("", ~kept), ("released_", kept))
        for chosen in [rows.filter(which).annotate(seen=F("released_value"))]
    )


def results_workbook(assignment: Assignment, report: Callable[[float], None] = lambda share: None) -> bytes:
    """`report` is told the share that is done. Reading the tables is about half of the work."""
    sheets = {}
    for name, table in ((_("Grades"), grades_table), (_("Reviewers"), rater_table), (_("Flags"), flags_table)):
        sheets[name] = table(assignment)
        report(len(sheets) / 6)
    return workbook(sheets)


def off_the_roster(course: Course) -> QuerySet[Rater]:
    """People who are known only from ratings. Nobody is, in a course that has no roster."""
    students = course.raters.filter(role=Role.STUDENT, active=True)
    return students.filter(Exists(students.filter(enrolled=True)), enrolled=False)


def csv_file(table: pl.DataFrame) -> bytes:
    """For a spreadsheet program."""
    file = io.BytesIO()
    write_csv(table, file, bom=True)
    return file.getvalue()


def with_platform_ids(course: Course, people: QuerySet[Rater], platform: str, export: Sheet | None) -> pl.DataFrame:
    """`rater_id`, and the columns by which a gradebook file names a student."""
    if platform == "moodle" and export is None:  # One person whom it does not know cancels its whole import.
        people = people.exclude(pk__in=off_the_roster(course))
    students = read_frame(
        people,
        rater_id=("pk", pl.Int64),
        id=("external_id", pl.String),
        name=("name", pl.String),
        email=("email", pl.String),
    ).with_columns(pl.col("name", "email").replace("", None))
    for name, source in (("username", USERNAME), ("canvas_id", CANVAS)):
        aliases = OutsideId.objects.filter(course=course, source=source)
        ids = read_frame(aliases, key=("pk", pl.Int64), rater_id=("rater_id", pl.Int64), **{name: ("value", pl.String)})
        students = students.join(ids.sort("key").unique("rater_id", keep="last").drop("key"), on="rater_id", how="left")
    return students


def gradebook_file(assignment: Assignment, platform: str, export: Sheet | None = None, column: str = "") -> TableFile:
    """The released grade of each student who is still in the course. `column` is a heading in the `export`."""
    course = assignment.course
    students = with_platform_ids(course, course.raters.filter(role=Role.STUDENT, active=True), platform, export)
    # Only Canvas has a mark for an excused student. Elsewhere they are left out, like all without a grade.
    shown = assignment.student_grades.shown()
    released = read_frame(
        shown if platform == "canvas" else shown.exclude(released_value=None),
        rater_id=("rater_id", pl.Int64),
        grade=("released_value", pl.Float64),
    )
    rows = students.join(released, on="rater_id").sort("name", "id")
    grades = Column(column or assignment.title, assignment.high, rows["grade"], excused=rows["grade"].is_null())
    return gradebook_of_columns(platform, rows, [grades], export)
