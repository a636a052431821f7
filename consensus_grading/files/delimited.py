"""CSV and its relatives, as a table of text cells with one row per row of the file."""

import csv
import io
import math
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import polars as pl

from consensus_grading.errors import InputError
from consensus_grading.files.headings import is_known
from consensus_grading.files.limits import MAX_BYTES, check_shape, is_too_large
from consensus_grading.files.problems import at_rows, quoted
from consensus_grading.translation import gettext as _

SEPARATORS = ",;\t|"
# Left to choose among all code pages, or to judge what looks like real text, the detector
# takes short Western files for Central European ones, and UTF-8 with a few symbols for Western.
USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

csv.field_size_limit(MAX_BYTES)  # An essay in one cell passes the default.


def decode(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding could only be guessed."""
    from charset_normalizer import from_bytes

    encodings = [encoding.removesuffix("-sig")] if encoding else USUAL_ENCODINGS
    matches = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None and encoding:
        raise InputError(_("The file is not text in the encoding %(encoding)s.") % {"encoding": quoted(encoding)})
    if match is None:
        raise InputError(_("The file is not CSV, xlsx or ods, or its encoding is unusual. Save it as CSV in UTF-8."))
    guess = _("The file was read as Western European text. If letters look wrong, name its encoding.")
    return str(match), [guess] if match.encoding == "cp1252" and not encoding else []


def split_cells(text: str, max_cells: int) -> tuple[pl.DataFrame, str]:
    """The cells, and what separated them."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator, width = _find_separator(text[:200_000])
    if is_too_large(text.count("\n"), width, len(text), max_cells):  # Then line breaks inside cells must not count.
        rows = pl.Series([text]).str.replace_all('"[^"]*"', "").str.count_matches("\n", literal=True).item()
        check_shape(rows, width, len(text), max_cells)
    if _is_quoted_by_the_book(text, separator):
        # Ten times as fast as the csv module, but it stops at a row that is wider than the first ones.
        with suppress(pl.exceptions.PolarsError):
            schema = {str(place): pl.String for place in range(width)}
            cells = pl.read_csv(
                text.encode(), has_header=False, separator=separator, schema=schema, raise_if_empty=False
            )
            return cells, separator
    return _split_by_hand_typed_rules(text, separator, max_cells), separator


def _find_separator(start: str) -> tuple[str, int]:
    """The separator that shows the most usual headings, or else splits the most rows alike; and the widest row."""

    def trial(separator: str) -> tuple[int, int, int, str, int]:
        rows = list(islice(csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True), 60))
        known = max((sum(map(is_known, set(row))) for row in rows), default=0)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        count, usual = max(((count, width) for width, count in widths.items()), default=(0, 1))
        return max(known, 1), count, usual, separator, max(widths, default=1)

    return max(map(trial, SEPARATORS), key=lambda found: found[:3])[3:]


def _is_quoted_by_the_book(text: str, separator: str) -> bool:
    if '"' not in text:
        return True
    ends = re.escape(separator).replace("\\\t", "\t") + r"\n"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{ends}]*)'
    return bool(pl.Series([text]).str.contains(rf"\A{cell}(?:[{ends}]{cell})*\z").item())


def _split_by_hand_typed_rules(text: str, separator: str, max_cells: int) -> pl.DataFrame:
    """Also reads quotes in the middle of a cell, a space before a quote, and rows of any width."""
    rows: list[list[str]] = []
    width = 1
    # A strict reader would refuse a space after a closing quote.
    text = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    try:
        for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True):
            rows.append(row)
            width = max(width, len(row))
            check_shape(len(rows), width, len(text), max_cells)
    except csv.Error:
        cause = _("a cell starts with a quotation mark but does not end with one. Close it, or remove it.")
        raise InputError(at_rows([len(rows) + 1], cause)) from None
    padded = [[cell or None for cell in row] + [None] * (width - len(row)) for row in rows]
    return pl.DataFrame(padded, schema={str(place): pl.String for place in range(width)}, orient="row")
