"""`consensus-grading raters`."""

import sys
from typing import TYPE_CHECKING

import click

from consensus_grading.cli.grade import fit, method_option
from consensus_grading.cli.inputs import ratings_input, staff_input
from consensus_grading.cli.output import show
from consensus_grading.consensus.scale import Rubrics

if TYPE_CHECKING:
    import polars as pl

ON_A_TERMINAL = ("rater", "ratings", "bias", "bias_low", "bias_high", "competence", "label")


@click.command("raters")
@ratings_input
@staff_input
@method_option
@click.option("--criteria", is_flag=True, help="How far each rater is from the others on each criterion.")
def command(
    ratings: "pl.DataFrame", rubric: Rubrics, staff: "pl.DataFrame | None", method: str, criteria: bool
) -> None:
    """Show each rater's bias in points, with a 90% interval, and their competence (1 is typical)."""
    from consensus_grading.consensus.diagnostics import criterion_bias, rater_report

    consensus = fit(ratings, rubric, staff, method)
    if criteria:
        show(criterion_bias(consensus.ratings.cells), "Bias by criterion")
        return
    report = rater_report(consensus)
    show(report.select(ON_A_TERMINAL) if sys.stdout.isatty() else report, "Raters")
