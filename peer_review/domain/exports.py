"""An assignment's results as tables: for staff to read, and for a gradebook to import."""

import polars as pl
from django.utils.translation import gettext as _

from consensus_grading.files import TableFile
from consensus_grading.files.gradebooks import gradebook
from consensus_grading.files.sheet import Sheet
from consensus_grading.files.workbook import workbook
from peer_review.db.bulk import read_frame
from peer_review.domain.flags.queue import flags_table
from peer_review.domain.grades.final_grades import final_grades
from peer_review.domain.imports.rosters import CANVAS, USERNAME
from peer_review.domain.rater_reports.reports import rater_table
from peer_review.models import Assignment, Authorship, Grade, OutsideId, Role

NUMBERS = ("low", "high", "mean", "median")


def grades_table(assignment: Assignment) -> pl.DataFrame:
    """One row per submission. Held work has no grade here, so that none reaches a gradebook by way of this file."""
    grades = read_frame(
        assignment.grades.all(),
        key=("submission_id", pl.Int64),
        submission=("submission__external_id", pl.String),
        attempt=("submission__attempt", pl.Int64),
        grade=("value", pl.Float64),
        **{name: (f"result__{name}", pl.Float64) for name in NUMBERS},
        ratings=("ratings", pl.Int64),
        released_grade=("released_value", pl.Float64),
        held=("held", pl.Boolean),
        override=("override_id", pl.Int64),
    )
    authors = read_frame(
        Authorship.objects.filter(submission__assignment=assignment),
        key=("submission_id", pl.Int64),
        author=("rater__external_id", pl.String),
        name=("rater__name", pl.String),
        email=("rater__email", pl.String),
    )
    authors = authors.sort("author").group_by("key").agg(pl.all().replace("", None).str.join("; "))
    held, released, overridden = pl.col("held"), pl.col("released_grade"), pl.col("override").is_not_null()
    status = (
        pl.when(held)
        .then(pl.lit(Grade.Status.HELD.value))
        .when(released.is_null())
        .then(pl.lit(Grade.Status.READY.value))
        .when(released == pl.col("grade"))
        .then(pl.lit(Grade.Status.RELEASED.value))
        .otherwise(pl.lit(Grade.Status.CHANGED.value))
    )
    return (
        grades.join(authors, on="key", how="left")
        .sort("submission")
        .select(
            pl.lit(assignment.title).alias("assignment"),
            *("submission", "attempt", "author", "name", "email"),
            pl.when(~held).then("grade"),
            pl.when(~held & ~overridden).then(pl.col("low", "high").round(assignment.decimals)),
            pl.col("mean", "median").round(assignment.decimals),
            "ratings",
            overridden.alias("overridden"),
            status.alias("status"),
            released,
        )
    )


def results_workbook(assignment: Assignment) -> bytes:
    return workbook(
        {
            _("Grades"): grades_table(assignment),
            _("Reviewers"): rater_table(assignment),
            _("Flags"): flags_table(assignment),
        }
    )


def gradebook_file(assignment: Assignment, platform: str, export: Sheet | None = None, column: str = "") -> TableFile:
    """The released grade of each student who is still in the course. `column` is a heading in the `export`."""
    students = read_frame(
        assignment.course.raters.filter(role=Role.STUDENT, active=True),
        rater_id=("pk", pl.Int64),
        id=("external_id", pl.String),
        name=("name", pl.String),
        email=("email", pl.String),
    ).with_columns(pl.col("name", "email").replace("", None))
    for name, source in (("username", USERNAME), ("canvas_id", CANVAS)):
        aliases = OutsideId.objects.filter(course=assignment.course_id, source=source)
        ids = read_frame(aliases, key=("pk", pl.Int64), rater_id=("rater_id", pl.Int64), **{name: ("value", pl.String)})
        students = students.join(ids.sort("key").unique("rater_id", keep="last").drop("key"), on="rater_id", how="left")
    grades = students.join(final_grades(assignment).select("rater_id", grade="value"), on="rater_id")
    return gradebook(platform, grades.sort("name", "id"), column or assignment.title, assignment.high, export)
