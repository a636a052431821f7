"""`consensus-grading essays`: a second opinion on each essay."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus_grading.cli.comments import analyser_input
from consensus_grading.cli.inputs import FILE, check_roles, file_options, protect_inputs, reading, staff_input
from consensus_grading.cli.output import note, show
from consensus_grading.consensus.scale import Scale
from consensus_grading.essays.options import LEARNERS, MAX_ALPHA, STRATEGIES

if TYPE_CHECKING:
    import polars as pl

    from consensus_grading.comments import Analyser
    from consensus_grading.files import ReadOptions

SECONDS_BETWEEN_NOTES = 10
REQUIRED, OPTIONAL = ("submission", "score", "text"), ("assignment", "comment")


@click.command("essays")
@click.argument("essays", type=FILE)
@click.option("--scale", type=(float, float), required=True, metavar="LOW HIGH", help="The range of an essay's score.")
@click.option("--prompts", type=FILE, help="A table of assignment and prompt.")
@file_options
@staff_input
@analyser_input
@click.option("--learner", type=click.Choice(LEARNERS), default=LEARNERS[0], show_default=True, help="The scorer.")
@click.option("--compare", is_flag=True, help="Compare all the learners by five-fold kappa.")
@click.option("--alpha", type=click.FloatRange(0, MAX_ALPHA), default=0.0, help="The share of ratings to drop.")
@click.option(
    "--drop-by", type=click.Choice(STRATEGIES), default=STRATEGIES[0], show_default=True, help="How to choose them."
)
@click.option("--sweep", is_flag=True, help="Try each alpha and way of dropping, judged on the staff grades.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for the report and the training set."
)
def command(
    essays: Path,
    scale: tuple[float, float],
    prompts: Path | None,
    options: "ReadOptions",
    staff: "pl.DataFrame | None",
    analyser: "Analyser",
    out: Path | None,
    **choices: Any,
) -> None:
    """Give a second opinion on essays. It is never the grade.

    ESSAYS has the columns submission, score and text, and optionally assignment and the rater's comment.
    Each prediction comes from a model that never saw that essay's score. Staff grades only judge the scorer.
    """
    if choices["sweep"] and staff is None:
        raise click.UsageError("--sweep judges by trusted grades. Give them with --staff.")
    from consensus_grading.essays.scoring import score_essays
    from consensus_grading.essays.summary import findings, tables
    from consensus_grading.files import ReadOptions, read_table

    check_roles(options, (*REQUIRED, *OPTIONAL))
    if out:
        protect_inputs(*(out / f"{name}.csv" for name in ("predictions", "training", "learners", "sweep")))
    bounds, asked = Scale(*scale), None
    with reading(essays):
        found = read_table(essays, REQUIRED, OPTIONAL, scale=bounds, options=options)
    note(*found.notes)
    if prompts:
        with reading(prompts):
            asked = read_table(prompts, ["prompt"], ["assignment"], options=ReadOptions(options.encoding))
        note(*(f"{prompts.name}: {text}" for text in asked.notes))
    with _progress() as progress:
        result = score_essays(
            found.table,
            bounds,
            click.get_current_context().params["language"],
            prompts=asked.table if asked else None,
            staff=staff,
            analyser=analyser,
            progress=progress,
            **choices,
        )
    show(result.essays)
    for title, table in tables(result):
        note("", title, *_aligned(table))
    note("", *findings(result))
    if out:
        from consensus_grading.essays.report import write_report

        write_report(out, result)
        note(f"Wrote {out / 'essays.html'} and the tables beside it.")


def _aligned(table: "pl.DataFrame") -> list[str]:
    cells = [[value if isinstance(value, str) else f"{value:z.2f}" for value in row] for row in table.iter_rows()]
    return ["".join(f"{cell:>14}" for cell in row) for row in (table.columns, *cells)]


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    from rich.console import Console
    from rich.progress import Progress

    watched, noted = sys.stderr.isatty(), time.monotonic()
    with Progress(console=Console(stderr=True), transient=True, disable=not watched) as bar:
        line = bar.add_task("Starting", total=None)

        def report(task: str, done: int, total: int) -> None:
            nonlocal noted
            bar.update(line, description=task, completed=done, total=total)
            if not watched and time.monotonic() - noted > SECONDS_BETWEEN_NOTES:
                noted = time.monotonic()
                note(f"{task}: {done} of {total}")

        yield report
