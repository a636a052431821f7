"""`consensus-grading models`: the paper's ten models, side by side."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from consensus_grading.cli.inputs import protect_inputs, ratings_input
from consensus_grading.cli.output import note, progress, show
from consensus_grading.consensus.scale import Rubrics

if TYPE_CHECKING:
    import polars as pl

    from consensus_grading.consensus.paper.fit import Fitter, Fixable, Fixing

KINDS = click.Choice(["quality", "competence", "additive", "multiplicative"])


@click.command("models")
@ratings_input
@click.option(
    "--fitter",
    type=click.Choice(["fixed-point", "gradient", "derivative-free"]),
    default="fixed-point",
    show_default=True,
    help="How to find the maximum.",
)
@click.option(
    "--fix", type=KINDS, multiple=True, help="Hold these parameters at their values in the model with no bias."
)
@click.option("--fix-first", type=KINDS, multiple=True, help="Hold only the first of them: the paper's partial fix.")
@click.option("--most-competence", default=math.inf, help="Cap competence, in 1 / points². The paper's tables use 5.")
@click.option("--plain", is_flag=True, help="Report a fit that collapses as such, and try no penalised one.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Also write models.csv and models.html, with plots."
)
def command(
    ratings: "pl.DataFrame",
    rubric: Rubrics,
    fitter: "Fitter",
    fix: Sequence["Fixable"],
    fix_first: Sequence["Fixable"],
    most_competence: float,
    plain: bool,
    out: Path | None,
) -> None:
    """Compare the consensus paper's models of rater bias. The lowest AIC fits best."""
    from consensus_grading.consensus.paper import Options, comparison_table, fit_all
    from consensus_grading.consensus.paper.fit import penalty_notice
    from consensus_grading.consensus.ratings import Ratings

    fixed: Fixing = {kind: "full" if kind in fix else "partial" for kind in (*fix, *fix_first)}
    options = Options(fitter, fixed, most_competence, plain=plain)
    with progress("Fitting ten models"):
        fits = list(fit_all(Ratings.from_table(ratings, rubric), options))
    if out:
        from consensus_grading.report.files import write_comparison

        protect_inputs(out / "models.csv")
        write_comparison(out, fits)
    show(comparison_table(fits))
    note(*sorted({fit.reason for fit in fits} - {""}))
    if any(fit.status == "penalised" for fit in fits):
        note(f"Where the status is “penalised”, AIC is only a rough guide. {penalty_notice()}")
