"""`consensus-grading evaluate`."""

from typing import TYPE_CHECKING

import click

from consensus_grading.cli.grade import fit, method_option
from consensus_grading.cli.inputs import ratings_input, staff_input
from consensus_grading.cli.output import note, progress, show
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.errors import InputError

if TYPE_CHECKING:
    import polars as pl


@click.command("evaluate")
@ratings_input
@staff_input
@method_option
def command(ratings: "pl.DataFrame", rubric: Rubrics, staff: "pl.DataFrame | None", method: str) -> None:
    """Test the method, the mean, the median and PG1 on staff grades that they have not seen."""
    from consensus_grading import grade
    from consensus_grading.consensus.diagnostics.evaluation import MIN_FOR_RANGE, evaluate

    if staff is None:
        raise click.UsageError("Give the staff grades to test against, with --staff FILE.")
    consensus = fit(ratings, rubric, staff, method)
    with progress("Testing each method"):
        plain = [grade(ratings, rubric, staff=staff, method=name) for name in ("mean", "median") if name != method]
        table = evaluate(consensus, *plain)
    if table.is_empty():
        raise InputError("There is nothing to test: no submission has both a staff grade and a peer rating.")
    show(table, "Error against staff grades")
    if table["checks"][0] < MIN_FOR_RANGE:
        note(f"With fewer than {MIN_FOR_RANGE} staff grades, any lead is mostly chance, and no range is given.")
    else:
        note("A share below 1 is closer to staff than the plain mean. A range that includes 1 may be chance.")
