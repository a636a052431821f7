"""`consensus-grading teams`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from consensus_grading.cli.inputs import FILE, file_options, reading
from consensus_grading.cli.output import note, show
from consensus_grading.consensus.scale import Blank

if TYPE_CHECKING:
    from consensus_grading.files import ReadOptions


@click.command("teams")
@click.argument("ratings", type=FILE)
@click.option("--scale", type=(float, float), required=True, metavar="LOW HIGH", help="The range of each question.")
@click.option(
    "--min-raters",
    type=click.IntRange(1),
    default=1,
    help="A factor stays 1 unless this many team-mates compared the student with another (1 by default).",
)
@click.option("--grid/--no-grid", default=None, help="Whether each score column is a team-mate.")
@click.option("--ignore", multiple=True, metavar="HEADING", help="Leave a column out.")
@click.option("--assume", multiple=True, metavar="ANSWER", help="Answer a question that the command has asked.")
@file_options
def command(
    ratings: Path,
    scale: tuple[float, float],
    min_raters: int,
    grid: bool | None,
    ignore: Sequence[str],
    assume: Sequence[str],
    options: "ReadOptions",
) -> None:
    """Show each student's part in their team's work, from team-mates' ratings. A factor of 1 is an equal share."""
    import polars as pl

    from consensus_grading.cli.advice import read_or_advise
    from consensus_grading.cli.rubrics import RubricOptions
    from consensus_grading.files.summary import summary
    from consensus_grading.files.teams import read_team_ratings, totals
    from consensus_grading.teams import team_factors

    read = partial(read_team_ratings, read=RubricOptions(scale, (), (), (), Blank.HOLD).read)
    chosen = [*(("ignore", heading) for heading in ignore), *(("assume", answer) for answer in assume)]
    with reading(ratings):
        found = read_or_advise(ratings, replace(options, grid=grid).choosing(chosen), read)
        table = pl.concat(
            team_factors(
                totals(found.table.filter(assignment=name), rubric), rubric.scale, min_raters=min_raters
            ).with_columns(assignment=pl.lit(name))
            for name, rubric in sorted(found.rubrics.items())
        )
    note(summary(found), *found.notes)
    if alone := (table["raters"] < min_raters).sum():
        note(f"{alone} of the factors are 1 because too few team-mates could compare, as in a team of two.")
    show(table if any(found.rubrics) else table.drop("assignment"), "Team-mate factors")
