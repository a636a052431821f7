"""Where a file is unclear, the command prints whole commands that it has tried on that file."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from consensus_grading.cli import AS_TYPED
from consensus_grading.errors import InputError
from consensus_grading.files.options import Choice, ReadOptions
from consensus_grading.files.questions import Unclear, tried_answers
from consensus_grading.files.ratings import RatingsFile
from consensus_grading.files.sheet import Sheet, open_sheet
from consensus_grading.files.summary import summary

IN_GENERAL = "Use --column ROLE=HEADING to say what a column is, ROLE= for none, and --ignore HEADING to leave one out."


def read_or_advise(path: Path, options: ReadOptions, read: Callable[[Sheet, ReadOptions], RatingsFile]) -> RatingsFile:
    sheet = open_sheet(path, options)
    try:
        return read(sheet, options)
    except Unclear as unclear:
        lines = list(unclear.problems)
        tried = tried_answers(unclear.question, lambda choices: summary(read(sheet, options.choosing(choices))), len(sheet.rows))
        for advice in tried:
            lines += [
                "",
                f"{advice.answer.text} That reads as {advice.outcome}",
                f"  {_command(advice.answer.choices)}",
            ]
        raise InputError(lines if tried else [*lines, IN_GENERAL]) from unclear


def _command(choices: Sequence[Choice]) -> str:
    added = [word for name, value in choices for word in _words(name, value)]
    typed = shlex.join(["consensus-grading", *click.get_current_context().meta[AS_TYPED], *added])
    # A heading must not be able to redraw the terminal. Headings are matched by their letters and digits.
    return "".join(letter for letter in typed if letter.isprintable())


def _words(name: str, value: str) -> list[str]:
    if name == "grid":
        return ["--grid" if value == "true" else "--no-grid"]
    return [f"--{name}", value]
