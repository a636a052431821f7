"""`consensus-grading gradebook`: grades in the form that a learning platform imports."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import polars as pl

from consensus_grading import Consensus
from consensus_grading.cli.comments import analyser_input
from consensus_grading.cli.grade import fit, method_option
from consensus_grading.cli.inputs import FILE, protect_inputs, ratings_input, reading, staff_input
from consensus_grading.cli.output import note
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.errors import InputError
from consensus_grading.files import read_roster
from consensus_grading.files.gradebooks import PLATFORMS, as_csv, gradebook, grades_by_student
from consensus_grading.files.problems import listing
from consensus_grading.files.sheet import open_sheet
from consensus_grading.grade_rules import is_held

if TYPE_CHECKING:
    from consensus_grading.comments import Analyser


@click.command()
@ratings_input
@staff_input
@click.option(
    "--for",
    "target",
    type=click.Choice([*PLATFORMS, "workbook"], case_sensitive=False),
    required=True,
    help="What to write.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The file to write, if not a pipe.")
@click.option("--into", type=FILE, help="The gradebook as the platform exports it, to take its ids and column from.")
@click.option("--roster", type=FILE, help="A class list, to find each student's other ids.")
@click.option("--assignment", help="Which assignment, if the ratings have several.")
@click.option("--title", help="The assignment's name in the gradebook, if it differs.")
@click.option("--min-ratings", default=2, show_default=True, help="Leave out work with fewer, unless staff graded it.")
@method_option
@analyser_input
def command(
    ratings: pl.DataFrame,
    rubric: Rubrics,
    staff: pl.DataFrame | None,
    target: str,
    out: Path | None,
    method: str,
    analyser: "Analyser",
    **choices: Any,
) -> None:
    """Write a gradebook file for Canvas, Moodle, Blackboard or Brightspace, or an Excel workbook.

    Students are known by the `author` column, or else by their submission's id.
    """
    if target == "workbook" and not out:
        raise click.UsageError("A workbook needs --out FILE.xlsx.")
    if out:
        protect_inputs(out)
    consensus = fit(ratings, rubric, staff, method)
    if target == "workbook":
        from consensus_grading.files.workbook import workbook
        from consensus_grading.report.files import result_tables

        content = workbook(
            {name.title(): table for name, table in result_tables(consensus, ratings, rubric, analyser).items()}
        )
    else:
        content = _gradebook(target, consensus, ratings, **choices)
    if out is None:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
        return
    try:
        out.write_bytes(content)
    except OSError as error:
        raise click.FileError(str(out), error.strerror) from error


def _gradebook(
    platform: str,
    consensus: Consensus,
    ratings: pl.DataFrame,
    into: Path | None,
    roster: Path | None,
    assignment: str | None,
    title: str | None,
    min_ratings: int,
) -> bytes:
    maximums = dict(consensus.assignments.select("assignment", "high").iter_rows())
    if assignment is None and len(maximums) == 1:
        assignment = next(iter(maximums))
    assignment = {name.casefold(): name for name in maximums}.get((assignment or "").casefold())
    if assignment not in maximums:
        raise InputError(f"Choose one assignment with --assignment: {listing(maximums)}.")
    grades = consensus.grades.filter(assignment=assignment)
    enough = ~is_held(pl.col("ratings"), pl.col("checked"), min_ratings)
    if held := grades.filter(~enough)["submission"].to_list():
        note(f"Left out, with fewer than {min_ratings} ratings and no staff grade: {listing(held)}.")
    people = export = None
    if roster:
        with reading(roster):
            found = read_roster(roster)
        people = found.table
        note(*(f"{roster.name}: {text}" for text in found.notes))
    if into:
        with reading(into):
            export = open_sheet(into)
    students = grades_by_student(grades.filter(enough), ratings.filter(assignment=assignment), people)
    book = gradebook(platform, students.table, title or assignment or "Peer grade", maximums[assignment], export)
    note(*students.notes, *book.notes)
    return as_csv(platform, book.table)
