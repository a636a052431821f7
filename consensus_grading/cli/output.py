"""Results go to standard output, and everything else to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import polars as pl

ROWS_ON_A_TERMINAL = 500
DECIMALS_IN_A_PIPE = 6


def show(table: "pl.DataFrame", title: str | None = None) -> None:
    """A table on a terminal, and UTF-8 CSV into a pipe or a file."""
    if sys.stdout.isatty():
        _draw(table, title)
        return
    from consensus_grading.files import write_csv

    sys.stdout.flush()
    try:
        write_csv(table, sys.stdout.buffer, decimals=DECIMALS_IN_A_PIPE)
    except OSError as error:
        if "Broken pipe" not in str(error):  # As after `| head`. Polars gives no errno.
            raise


def note(*texts: str) -> None:
    for text in texts:
        click.echo(text, err=True)


@contextmanager
def progress(description: str) -> Iterator[None]:
    """A spinner for as long as the block runs, if someone is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(description):
        yield


def _draw(table: "pl.DataFrame", title: str | None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = table.select(column for column in table if table.is_empty() or any(map(_cell, column.unique().head(3))))
    drawn = Table(title=title and Text(title), title_justify="left", box=box.SIMPLE_HEAD, collapse_padding=True)
    for name, kind in table.schema.items():
        drawn.add_column(name, justify="right" if kind.is_numeric() else "left", overflow="fold")
    for row in table.head(ROWS_ON_A_TERMINAL).iter_rows():
        drawn.add_row(*(Text(_cell(value)) for value in row))
    Console().print(drawn)
    if len(table) > ROWS_ON_A_TERMINAL:
        note(f"Showing {ROWS_ON_A_TERMINAL} of {len(table):,} rows. Add `> results.csv` to save them all.")


def _cell(value: object) -> str:
    """Without control characters, with which a student's text could redraw the terminal."""
    if isinstance(value, float):
        return f"{value:z.2f}"
    text = "" if value is None else str(value)
    return "".join(letter if letter.isprintable() else " " for letter in text)
