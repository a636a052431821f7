"""Collects what is wrong with a file, so that one message can list all of it."""

from collections.abc import Callable, Iterable
from typing import Any

import polars as pl

from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

LISTED = 20
CAUSES_LISTED = 200


def quoted(text: object) -> str:
    """A user's text inside a message: short, on one line, and without control characters."""
    shown = "".join(letter if letter.isprintable() else " " for letter in str(text)[:61])
    return f'"{shown[:60]}…"' if len(shown) > 60 else f'"{shown}"'


def listing(values: Iterable[Any], show: Callable[[Any], str] = quoted) -> str:
    values = list(values)
    shown = ", ".join(map(show, values[:LISTED]))
    if len(values) <= LISTED:
        return shown
    return _("%(some)s and %(count)s more") % {"some": shown, "count": len(values) - LISTED}


def at_rows(rows: Iterable[int], cause: str) -> str:
    rows = sorted(set(rows))
    message = _("Row %(rows)s: %(cause)s") if len(rows) == 1 else _("Rows %(rows)s: %(cause)s")
    return message % {"rows": listing(rows, str), "cause": cause}


class Problems:
    """One line per cause, with the rows that have it, in the order of the file."""

    def __init__(self) -> None:
        self._found: list[tuple[int, str]] = []
        self._unlisted = 0

    def add(self, rows: Iterable[int], cause: str) -> None:
        if rows := list(rows):
            self._found.append((min(rows), at_rows(rows, cause)))

    def add_each(self, faulty: pl.DataFrame, describe: Callable[..., str]) -> None:
        """`faulty` has `row` and the values to pass to `describe`. Rows with equal values share a line."""
        causes = faulty.group_by(pl.exclude("row"), maintain_order=True).agg("row")
        for *values, rows in causes.head(CAUSES_LISTED).iter_rows():
            self.add(rows, describe(*values))
        self._unlisted += max(0, causes.height - CAUSES_LISTED)

    def raise_if_any(self) -> None:
        lines = [line for _row, line in sorted(self._found)]
        if unlisted := self._unlisted + len(lines[CAUSES_LISTED:]):
            lines[CAUSES_LISTED:] = [_("More problems, not listed: %(count)s.") % {"count": unlisted}]
        if lines:
            raise InputError(lines)
