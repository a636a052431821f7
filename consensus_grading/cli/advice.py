"""Where a file is unclear, the command prints whole commands that it has tried on that file."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import click

from consensus_grading.cli import AS_TYPED
from consensus_grading.consensus.scale import Rubrics, Scale
from consensus_grading.errors import InputError
from consensus_grading.files.options import Choice, Expected, ReadOptions, Scales
from consensus_grading.files.questions import Unclear, tried_answers
from consensus_grading.files.ratings import RatingsFile, read_staff
from consensus_grading.files.sheet import Sheet, open_sheet
from consensus_grading.files.summary import summary

IN_GENERAL = "Use --column ROLE=HEADING to say what a column is, ROLE= for none, and --ignore HEADING to leave one out."


def read_or_advise(path: Path, options: ReadOptions, read: Callable[[Sheet, ReadOptions], RatingsFile]) -> RatingsFile:
    sheet = open_sheet(path, options)
    try:
        return read(sheet, options)
    except Unclear as unclear:
        lines = list(unclear.problems)
        tried = tried_answers(
            unclear.question, lambda choices: summary(read(sheet, options.choosing(choices))), len(sheet.rows)
        )
        for advice in tried:
            lines += [
                "",
                f"{advice.answer.text} That reads as {advice.outcome}",
                f"  {whole_command(advice.answer.choices)}",
            ]
        raise InputError(lines if tried else [*lines, IN_GENERAL]) from unclear


def read_staff_or_advise(path: Path, scales: Scales, options: ReadOptions, rubric: Rubrics | None) -> RatingsFile:
    """The options that say what a column is are the ratings', so a staff file is mended by renaming its columns."""
    sheet = open_sheet(path, options)
    try:
        return read_staff(sheet, scales, options)
    except Unclear as unclear:
        mend = 'Keep only the columns "submission" and "score", or one for each criterion, and one row for each.'
        raise InputError([*unclear.problems, mend]) from unclear
    except InputError as error:
        if not isinstance(rubric, Scale):
            raise
        with suppress(InputError):
            known = Expected.of(scales)
            names = (
                read_staff(sheet, rubric, options).table.drop_nulls("score")["criterion"].unique(maintain_order=True)
            )
            if choices := [("staff-marks", name) for name in names if name and not known.has_criterion(name)]:
                error = InputError(
                    [*error.problems, "", "If staff mark these instead of peers:", f"  {whole_command(choices)}"]
                )
        raise error from None


def whole_command(choices: Sequence[Choice]) -> str:
    added = [word for name, value in choices for word in _words(name, value)]
    typed = shlex.join(["consensus-grading", *click.get_current_context().meta[AS_TYPED], *added])
    # A heading must not be able to redraw the terminal. Headings are matched by their letters and digits.
    return "".join(letter for letter in typed if letter.isprintable())


def _words(name: str, value: str) -> list[str]:
    if name == "grid":
        return ["--grid" if value == "true" else "--no-grid"]
    return [f"--{name}", value]
