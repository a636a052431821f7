"""The options that several commands share, as decorators that hand a command its tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus_grading.cli.output import note
from consensus_grading.consensus.scale import Criterion, Rubric, Scale
from consensus_grading.errors import InputError

if TYPE_CHECKING:
    from consensus_grading.files import ReadOptions

Command = Callable[..., Any]
Ranges = Sequence[tuple[str, float, float]]
Weights = Sequence[tuple[str, float]]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS, _RUBRICS = "consensus_grading.options", "consensus_grading.rubrics"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in any error, since a command may read several."""
    from consensus_grading.files.sheet import SeveralSheets, UnclearColumns

    hints: dict[type, list[str]] = {
        UnclearColumns: [
            "For ratings, use --column ROLE=HEADING to say what a column is, ROLE= for none, and --grid for a grid."
        ],
        SeveralSheets: ["For ratings, use --sheet NAME. Any other table must be the only one in its file."],
    }
    try:
        yield
    except InputError as error:
        raise InputError([f"{path.name} cannot be used.", *error.problems, *hints.get(type(error), [])]) from error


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

        columns: dict[str, list[str]] = {}
        for role, equals, heading in (pair.partition("=") for pair in column):
            if not equals:
                raise click.BadParameter(f"write {role!r} as ROLE=HEADING.", param_hint="--column")
            columns.setdefault(role.strip().lower(), []).extend([heading] if heading else [])
        try:
            labels = {text: float(points) for text, points in (pair.rsplit("=", 1) for pair in label)}
        except ValueError:
            raise click.BadParameter("write it as LABEL=POINTS, such as Good=4.", param_hint="--label") from None
        click.get_current_context().meta[_OPTIONS] = ReadOptions(encoding, labels=labels)  # For the staff's file.
        return command(options=ReadOptions(encoding, sheet, columns, labels), **given)

    return with_parameters(
        run,
        click.option(
            "--column",
            multiple=True,
            metavar="ROLE=HEADING",
            help="Say what a column is, such as rater='Your name'. Repeat score= for one column per criterion.",
        ),
        click.option("--label", multiple=True, metavar="LABEL=POINTS", help="Give a label its points, such as B+=8."),
        click.option("--sheet", metavar="NAME", help="The sheet to read, in a workbook with several."),
        click.option("--encoding", metavar="NAME", help="For text that is not Unicode or Western, such as cp1251."),
    )


def ratings_input(command: Command) -> Command:
    """Adds RATINGS and the options to read it, and passes `ratings` (the table) and `rubric`.

    `rubric` is a Scale if --scale says all; else a Rubric, or one per assignment if they differ.
    """

    @wraps(command)
    def run(
        ratings: Path,
        scale: tuple[float, float] | None,
        ranges: Ranges,
        weights: Weights,
        grid: bool | None,
        options: "ReadOptions",
        **given: Any,
    ) -> Any:
        from dataclasses import replace

        from consensus_grading.files.layout import ROLES
        from consensus_grading.files.ratings import arrange_ratings, check_ratings

        if not scale and not ranges:
            raise click.UsageError("Give --scale LOW HIGH. The scale is never guessed from the scores.")
        check_roles(options, ROLES)
        default = Scale(*scale) if scale else None
        with reading(ratings):
            named = set() if default or len(ranges) == 1 else {name for name, _low, _high in ranges}
            raw = arrange_ratings(ratings, replace(options, grid=grid), named)
            uniform = None if ranges or weights else default
            found = check_ratings(raw, uniform or _rubrics(raw.criteria, default, ranges, weights), options.labels)
        note(*found.notes)
        click.get_current_context().meta[_RUBRICS] = found.rubrics
        first, *others = set(found.rubrics.values())
        return command(ratings=found.table, rubric=uniform or (found.rubrics if others else first), **given)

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
        click.option("--grid/--no-grid", default=None, help="Whether each score column is a rater or a submission."),
        file_options,
    )


def _rubrics(
    criteria: dict[str, list[str]], scale: Scale | None, ranges: Ranges, weights: Weights
) -> dict[str, Rubric]:
    from consensus_grading.files.headings import simplified
    from consensus_grading.files.problems import listing

    range_of = {simplified(name): Scale(low, high) for name, low, high in ranges}
    weight_of = {simplified(name): weight for name, weight in weights}
    named = [option[0] for option in ranges] + [option[0] for option in weights]
    present = {simplified(name): name for names in criteria.values() for name in names}
    if not any(present):
        raise InputError("It has one score and no criteria. Give --scale, without --range or --weight.")
    if unknown := [name for name in named if simplified(name) not in present]:
        raise InputError(f"It has no criterion {listing(unknown)}. Its criteria are {listing(present.values())}.")

    def criterion(name: str) -> Criterion:
        own = range_of.get(simplified(name), scale)
        if own is None:
            raise InputError(f"The criterion {listing([name])} has no range. Give it a --range, or give --scale.")
        return Criterion(name, own.low, own.high, weight_of.get(simplified(name), 1.0))

    return {
        assignment: Rubric(tuple(map(criterion, sorted(filter(None, names)) or [""])))
        for assignment, names in criteria.items()
    }


def staff_input(command: Command) -> Command:
    """Adds --staff, and passes `staff` (a table or None). Put it below `ratings_input`, or beside a --scale option."""

    @wraps(command)
    def run(staff: Path | None, **given: Any) -> Any:
        import polars as pl

        from consensus_grading.files import read_staff
        from consensus_grading.files.ids import unify_spellings
        from consensus_grading.files.problems import listing

        if staff is None:
            return command(staff=None, **given)
        meta = click.get_current_context().meta
        scales = meta.get(_RUBRICS) or given["scale"]
        with reading(staff):
            scales = Scale(*scales) if isinstance(scales, tuple) else scales
            found = read_staff(staff, scales, meta.get(_OPTIONS))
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
