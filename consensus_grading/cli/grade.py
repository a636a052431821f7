"""`consensus-grading grade`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from consensus_grading.cli.comments import analyser_input
from consensus_grading.cli.inputs import protect_inputs, ratings_input, staff_input
from consensus_grading.cli.output import note, progress, show
from consensus_grading.consensus.methods import DEFAULT_METHOD, METHODS
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from consensus_grading import Consensus
    from consensus_grading.comments import Analyser

ON_A_TERMINAL = ("assignment", "submission", "grade", "low", "high", "mean", "median", "ratings")
NOTABLE_SHIFT = 0.005  # of the scale

method_option = click.option(
    "--method",
    type=click.Choice(METHODS),
    default=DEFAULT_METHOD,
    show_default=True,
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}.",
)


def fit(ratings: "pl.DataFrame", rubric: Rubrics, staff: "pl.DataFrame | None", method: str) -> "Consensus":
    from consensus_grading import grade

    with progress("Grading"):
        consensus = grade(ratings, rubric, staff=staff, method=method)
    if len(consensus.held):
        explanation = _why_held(consensus.held)
        if consensus.grades.is_empty():
            raise InputError(explanation)
        note(*explanation)
    if consensus.grades.is_empty():
        raise InputError("There is nothing to grade: every score is blank, or is for the rater's own work.")
    if not consensus.assignments["converged"].all():
        note("The fit did not settle, so the grades are approximate. Compare them with --method mean.")
    if consensus.estimate.penalised:
        from consensus_grading.consensus.paper.fit import penalty_notice

        note(penalty_notice())
    return consensus


def _why_held(held: "pl.DataFrame") -> list[str]:
    from consensus_grading.files.problems import listing

    lines = []
    for (assignment, name), rows in held.group_by("assignment", "criterion", maintain_order=True):
        where = f" in {listing([assignment])}" if assignment else ""
        lines.append(
            f"Held without a grade{where}, since nobody scored {listing([name])}: {listing(rows['submission'])}."
        )
    return [
        *lines,
        "Give the missing scores with --staff, or say what a blank means with --blank zero or --blank skip.",
    ]


@click.command("grade")
@ratings_input
@staff_input
@method_option
@click.option("--criteria", is_flag=True, help="One row per submission and criterion.")
@click.option(
    "--next",
    "next_checks",
    type=click.IntRange(1),
    metavar="N",
    help="Only the N submissions of each assignment that staff should grade next.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write grades.csv, raters.csv, flags.csv and report.html to this folder.",
)
@analyser_input
def command(
    ratings: "pl.DataFrame",
    rubric: Rubrics,
    staff: "pl.DataFrame | None",
    method: str,
    criteria: bool,
    next_checks: int | None,
    out: Path | None,
    analyser: "Analyser",
) -> None:
    """Give each submission a grade, with a 90% interval."""
    if criteria and next_checks:
        raise click.UsageError("Give --criteria or --next, not both.")
    consensus = fit(ratings, rubric, staff, method)
    if out is not None:
        from consensus_grading.report.files import write_report

        protect_inputs(out / "grades.csv", out / "raters.csv", out / "flags.csv")
        with progress("Writing the report"):
            write_report(out, consensus, ratings, rubric, analyser)
        note(f"Wrote {out / 'report.html'} and its tables.")
    if criteria:
        show(consensus.criteria, "Grades by criterion")
    elif next_checks:
        show(consensus.next_checks(next_checks), "Grade these next")
    else:
        show(consensus.grades.select(ON_A_TERMINAL) if sys.stdout.isatty() else consensus.grades, "Grades")
    _note_moves(consensus)


def _note_moves(consensus: "Consensus") -> None:
    for row in consensus.assignments.iter_rows(named=True):
        notable = NOTABLE_SHIFT * (row["high"] - row["low"])
        where = f" in {row['assignment']}" if row["assignment"] != "" else ""
        if abs(row["average_move"]) >= notable:
            note(f"The class average{where} is {row['average_move']:+.2f} points from the plain average of the scores.")
        if abs(row["class_shift"]) >= notable:
            note(f"Staff grades moved the rest of the class{where} by {row['class_shift']:+.2f} points on average.")
    if unrated := (consensus.grades["ratings"] == 0).sum():
        note(f"Submissions with a staff grade and no peer rating: {unrated:,}. They say nothing about the class.")
