"""The options that several commands share, as decorators that hand a command its tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus_grading.cli.output import note
from consensus_grading.consensus.scale import Blank, Scale
from consensus_grading.errors import InputError

if TYPE_CHECKING:
    from consensus_grading.files import ReadOptions

Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS, _RUBRICS = "consensus_grading.options", "consensus_grading.rubrics"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in any error, since a command may read several."""
    from consensus_grading.files.sheet import SeveralSheets

    try:
        yield
    except InputError as error:
        hint = "For ratings, use --sheet NAME. Any other table must be the only one in its file."
        hints = [hint] if isinstance(error, SeveralSheets) else []
        raise InputError([f"{path.name} cannot be used.", *error.problems, *hints]) from error


def protect_inputs(*targets: Path) -> None:
    """Refuses to write over a file that the command was given to read."""
    given = click.get_current_context().params
    inputs = [path for name, path in given.items() if isinstance(path, Path) and name != "out"]
    for target in targets:
        if target.exists() and any(map(target.samefile, inputs)):
            raise InputError(f"{target} is an input, and would be overwritten. Choose another --out.")


def check_roles(options: "ReadOptions", roles: Sequence[str]) -> None:
    if unknown := set(options.columns) - set(roles):
        raise click.BadParameter(f"{min(unknown)!r} is not one of {', '.join(roles)}.", param_hint="--column")


def with_parameters(command: Command, *parameters: Callable[[Command], Command]) -> Command:
    for parameter in reversed(parameters):
        command = parameter(command)
    return command


def file_options(command: Command) -> Command:
    """Adds --column, --label, --sheet and --encoding, and passes `options`."""

    @wraps(command)
    def run(column: Sequence[str], label: Sequence[str], sheet: str | None, encoding: str | None, **given: Any) -> Any:
        from consensus_grading.files import ReadOptions

        labelled = ReadOptions(encoding).choosing(("label", pair) for pair in label)
        click.get_current_context().meta[_OPTIONS] = labelled  # For the staff's file.
        return command(options=replace(labelled, sheet=sheet).choosing(("column", pair) for pair in column), **given)

    return with_parameters(
        run,
        click.option(
            "--column",
            multiple=True,
            metavar="ROLE=HEADING",
            help="Say what a column is, such as rater='Your name'. Repeat score= for one column per criterion.",
        ),
        click.option(
            "--label",
            multiple=True,
            metavar="LABEL=POINTS",
            help="Give a label its points, such as B+=8, or Skipped=missing.",
        ),
        click.option("--sheet", metavar="NAME", help="The sheet to read, in a workbook with several."),
        click.option("--encoding", metavar="NAME", help="For text that is not Unicode or Western, such as cp1251."),
    )


def ratings_input(command: Command) -> Command:
    """Adds RATINGS and the options to read it, and passes `ratings` (the table) and `rubric`.

    `rubric` is a Scale if --scale says all; else a Rubric, or one per assignment if they differ.
    """

    @wraps(command)
    def run(ratings: Path, grid: bool | None, options: "ReadOptions", **given: Any) -> Any:
        from consensus_grading.cli.advice import read_or_advise
        from consensus_grading.cli.rubrics import RubricOptions
        from consensus_grading.files.summary import summary, worked_example

        asked = RubricOptions(*(given.pop(name) for name in ("scale", "ranges", "weights", "staff_marks", "blank")))
        chosen = [(name, value) for name in ("ignore", "assume") for value in given.pop(name)]
        with reading(ratings):
            found = read_or_advise(ratings, replace(options, grid=grid).choosing(chosen), asked.read)
        note(f"{summary(found)} {worked_example(found)}".strip(), *found.notes)
        click.get_current_context().meta[_RUBRICS] = found.rubrics
        return command(ratings=found.table, rubric=asked.simplest(found.rubrics), **given)

    return with_parameters(
        run,
        click.argument("ratings", type=FILE),
        click.option("--scale", type=(float, float), metavar="LOW HIGH", help="The range of each criterion."),
        click.option(
            "--range",
            "ranges",
            type=(str, float, float),
            multiple=True,
            metavar="CRITERION LOW HIGH",
            help="One criterion's own range.",
        ),
        click.option(
            "--weight",
            "weights",
            type=(str, float),
            multiple=True,
            metavar="CRITERION WEIGHT",
            help="How many times a criterion counts in the grade (1 by default).",
        ),
        click.option(
            "--staff-marks", multiple=True, metavar="CRITERION", help="A criterion that staff mark, and peers do not."
        ),
        click.option(
            "--blank",
            type=click.Choice([meaning.value for meaning in Blank]),
            default=Blank.HOLD.value,
            help="A criterion without a score holds the work (the default), is its lowest score, or does not apply.",
        ),
        click.option("--grid/--no-grid", default=None, help="Whether each score column is a rater or a submission."),
        click.option("--ignore", multiple=True, metavar="HEADING", help="Leave a column out."),
        click.option("--assume", multiple=True, metavar="ANSWER", help="Answer a question that the command has asked."),
        file_options,
    )


def staff_input(command: Command) -> Command:
    """Adds --staff, and passes `staff` (a table or None). Put it below `ratings_input`, or beside a --scale option."""

    @wraps(command)
    def run(staff: Path | None, **given: Any) -> Any:
        import polars as pl

        from consensus_grading.cli.advice import read_staff_or_advise
        from consensus_grading.files.ids import unify_spellings
        from consensus_grading.files.problems import listing

        if staff is None:
            return command(staff=None, **given)
        meta = click.get_current_context().meta
        scales = meta.get(_RUBRICS) or given["scale"]
        with reading(staff):
            scales = Scale(*scales) if isinstance(scales, tuple) else scales
            found = read_staff_or_advise(staff, scales, meta[_OPTIONS], given.get("rubric"))
        note(*(f"{staff.name}: {text}" for text in found.notes))
        table = found.table
        if not table["score"].count():
            note(f"{staff.name}: there are no staff grades in it.")
        if "ratings" in given:
            both = pl.concat([given["ratings"].select("submission").unique(), table.select("submission")])
            as_in_ratings = unify_spellings(both, ["submission"], codes=True)[0]["submission"]
            table = table.with_columns(as_in_ratings.tail(len(table)))
            unrated = table.join(given["ratings"], on="submission", how="anti")["submission"].unique().sort()
            if len(unrated):
                note(f"{staff.name}: no peer rated these, so they cannot calibrate the class: {listing(unrated)}.")
        return command(staff=table, **given)

    return click.option("--staff", type=FILE, help="Staff grades for some submissions, which calibrate the class.")(run)
