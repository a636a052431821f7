"""Any file of rows and columns, as text under its headings. Every reader starts here."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from consensus_grading.errors import InputError
from consensus_grading.files.delimited import decode, split_cells
from consensus_grading.files.headings import headings_for, is_known, is_summary, simplified
from consensus_grading.files.limits import MAX_BYTES, check_size
from consensus_grading.files.options import Assume, ReadOptions
from consensus_grading.files.problems import at_rows, listing, quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.spreadsheets import is_spreadsheet, sheets_as_csv
from consensus_grading.translation import gettext as _

ROWS_SEARCHED = 40


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, pl.Series]  # By heading. Cells are trimmed, and null if blank.
    rows: pl.Series  # The numbers that a spreadsheet program shows beside them.
    notes: tuple[str, ...] = ()
    sheet_names: tuple[str, ...] = ()  # Of a workbook, with this one first.
    separator: str = ""  # Of a text file.
    has_headings: bool = True

    def heading(self, name: str) -> str:
        """The heading that a person means by `name`, which may also be the column's position."""
        found = [name] if name in self.columns else [h for h in self.columns if simplified(h) == simplified(name)]
        if not found and (position := re.fullmatch(r"(?:column)?([1-9]\d{0,3})", simplified(name))):
            found = [h for h, cells in self.columns.items() if cells.name == str(int(position[1]) - 1)]
        if len(found) != 1:
            message = _("There is no column %(name)s. The columns are %(columns)s.")
            raise InputError(message % {"name": quoted(name), "columns": listing(self.columns)})
        return found[0]

    def samples(self, heading: str) -> list[str]:
        return self.columns[heading].drop_nulls().head(200).unique(maintain_order=True).head(4).to_list()

    def find(self, roles: Sequence[str], options: ReadOptions) -> dict[str, list[str]]:
        """The headings for each role: those given, or else the usual spellings. No column gets two roles by a guess."""
        given, ignored = options.columns, set(map(self.heading, options.ignored))
        found = {role: [self.heading(name) for name in given[role]] for role in roles if role in given}
        for role in roles:
            taken = ignored | {heading for headings in found.values() for heading in headings}
            found.setdefault(role, headings_for(role, (h for h in self.columns if h not in taken)))
        return found

    def only(self, role: str, headings: Sequence[str]) -> pl.Series:
        """The one column of a role, or blanks if it has none."""
        if not headings:
            return pl.repeat(None, len(self.rows), dtype=pl.String, eager=True).alias(role)
        if any(not self.columns[other].equals(self.columns[headings[0]]) for other in headings[1:]):
            raise Unclear(which_column(role, headings))
        return self.columns[headings[0]].alias(role)

    def missing(self, role: str) -> str:
        message = _("No column was recognised as %(role)s. Choose or rename one of %(columns)s.")
        return message % {"role": quoted(role), "columns": listing(self.columns)}


Source = Path | bytes | Sheet


def which_column(role: str, headings: Sequence[str]) -> Question:
    message = _("Several columns could be %(role)s: %(columns)s. Choose one.")
    answers = [Answer.columns(f"{quoted(heading)}.", role, [heading]) for heading in headings]
    return Question(message % {"role": quoted(role), "columns": listing(headings)}, answers, headings)


class SeveralSheets(InputError):
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        super().__init__(_("Several sheets hold a table: %(names)s. Choose one.") % {"names": listing(names)})


def open_sheet(source: Source, options: ReadOptions | None = None) -> Sheet:
    """The kind of file is told from its content: Blackboard, for one, names tab-separated text `.xls`."""
    if isinstance(source, Sheet):
        return source
    options = options or ReadOptions()
    data = _load(source)
    if not is_spreadsheet(data):
        text, notes = decode(data, options.encoding)
        cells, separator = _cells(text, options)
        return _under_headings(cells, options, notes, separator)
    sheets = {name: _cells(text, options)[0] for name, text in sheets_as_csv(data).items()}
    name = _choose_sheet(sheets, options)
    notes = [_("Only the sheet %(name)s was read.") % {"name": quoted(name)}] if len(sheets) > 1 else []
    sheet = _under_headings(sheets[name], options, notes)
    return replace(sheet, sheet_names=tuple(dict.fromkeys([name, *sheets])))


def _load(source: Path | bytes) -> bytes:
    if isinstance(source, Path):
        check_size(source.stat().st_size)
        with source.open("rb") as file:
            source = file.read(MAX_BYTES + 1)  # A pipe has no size.
    check_size(len(source))
    return source


def _cells(text: str, options: ReadOptions) -> tuple[pl.DataFrame, str]:
    """The rows that are not blank, with their number in the last column; and the separator."""
    for invisible in "\0\ufeff\u200b":
        text = text.replace(invisible, "")
    cells, separator = split_cells(unicodedata.normalize("NFC", text.replace("\xa0", " ")), options.max_cells)
    if any(mark in text for mark in ' \t"') or not text.isascii():
        cells = cells.select(pl.all().str.strip_chars()).select(pl.when(pl.all() != "").then(pl.all()))
    cells = cells.rechunk().with_columns(row=pl.int_range(1, pl.len() + 1))
    return cells.filter(pl.any_horizontal(pl.exclude("row").is_not_null())), separator


def _choose_sheet(sheets: Mapping[str, pl.DataFrame], options: ReadOptions) -> str:
    if options.sheet:
        for name in sheets:
            if name.casefold() == options.sheet.casefold():
                return name
        message = _("There is no sheet %(name)s. The sheets are %(names)s.")
        raise InputError(message % {"name": quoted(options.sheet), "names": listing(sheets)})
    if not sheets:
        raise InputError(_("The file is empty."))
    tables = [name for name, cells in sheets.items() if cells.height > 1 and cells.width > 2] or list(sheets)[:1]
    likely = [name for name in tables if max(_known_per_row(sheets[name], options), default=0) > 2] or tables
    if len(likely) > 1:
        raise SeveralSheets(tables)
    return likely[0]


def _known_per_row(cells: pl.DataFrame, options: ReadOptions) -> list[int]:
    given = {simplified(name) for names in options.columns.values() for name in names if not name.isdigit()}
    rows = cells.head(ROWS_SEARCHED).drop("row").iter_rows()
    return [len({cell for cell in row if cell and (is_known(cell) or simplified(cell[:200]) in given)}) for row in rows]


def _heading_row(cells: pl.DataFrame, options: ReadOptions) -> int:
    """Of the rows as wide as the table, the first; unless another has more of the usual headings."""
    rows = cells.head(ROWS_SEARCHED).drop("row").rows()
    spans = [max(place for place, cell in enumerate(row) if cell) for row in rows]
    usual_span = sorted(spans)[len(spans) * 3 // 4]
    known = _known_per_row(cells, options)
    first_wide = next(index for index, span in enumerate(spans) if span >= usual_span)
    best = known.index(max(known))
    is_title = best < first_wide and known[best] == 2 and known[first_wide]  # Such as "Assignment: | Essay".
    return best if (known[best] > 1 or usual_span == 0) and not is_title else first_wide


def _starts_with_data(cells: pl.DataFrame, options: ReadOptions) -> bool:
    """Whether the first row is like the others: it has a number or an address wherever they do."""
    if options.assumed & {Assume.HEADINGS, Assume.NO_HEADINGS}:
        return Assume.NO_HEADINGS in options.assumed
    if len(cells) < 2 or _known_per_row(cells.head(1), options)[0] or not cells.item(0, 0):
        return False
    columns = [column.to_list() for column in cells.head(ROWS_SEARCHED).drop("row")]
    like_data = re.compile(r"[+-]?\d+([.,]\d+)?|\S+@\S+").fullmatch
    firsts = [first for first, *rest in columns if first and any(rest) and all(map(like_data, filter(None, rest)))]
    if not firsts or not all(map(like_data, firsts)):
        return False
    # A grid may number its columns. But a heading does not come again below itself, as an id does.
    numbers = [int(first) for first in firsts if first.isdecimal()]
    is_numbering = len(numbers) == len(firsts) > 1 and numbers == sorted(set(numbers))
    return not is_numbering or columns[0][0] in columns[0][1:] or bool(like_data(columns[0][0]))


def _under_headings(cells: pl.DataFrame, options: ReadOptions, notes: list[str], separator: str = "") -> Sheet:
    if cells.is_empty():
        raise InputError(_("The file is empty."))
    body = cells.slice(_heading_row(cells, options))
    if len(cells) > 2 and (cells.item(2, 0) or "").startswith('{"ImportId"'):
        # Qualtrics heads a column three times: with a code, with the question, and with its own id.
        body = pl.concat([cells.slice(1, 1), cells.slice(3)])
    headings: dict[str, str | None] = dict(zip(cells.columns, body.row(0)[:-1], strict=False))
    named = [place for place, heading in headings.items() if heading]
    has_headings = not _starts_with_data(body, options)
    if has_headings:
        # Files that were pasted together repeat their headings.
        body = body.slice(1).filter(~pl.all_horizontal(pl.col(p).eq_missing(headings[p]) for p in named[:8]))
        if separator and (beyond := str(int(named[-1]) + 1)) in headings and body[beyond].count():
            cause = _("there are more cells than headings. Put quotation marks around a cell that holds the separator.")
            raise InputError(at_rows(body.filter(pl.col(beyond).is_not_null())["row"], cause))
    else:
        headings = dict.fromkeys(headings)
        notes.append(_("The file has no row of headings, so its first row was read like the others."))
    while not body.is_empty() and _is_summary_row(body):
        notes.append(at_rows(body["row"].tail(1), _("this looks like a total or an average, and was left out.")))
        body = body.head(-1)
    columns: dict[str, pl.Series] = {}
    for place, heading in headings.items():
        if heading or body[place].count():
            name = " ".join(heading.split()) if heading else ""
            while not name or name in columns:
                name = f"{name} (column {int(place) + 1})".lstrip()
            columns[name] = body[place]
    return Sheet(columns, body["row"], tuple(notes), separator=separator, has_headings=has_headings)


def _is_summary_row(body: pl.DataFrame) -> bool:
    """Whether the last row is a word such as Total, which no other row has there, and then only figures."""
    (place, first), *others = ((place, cell) for place, cell in enumerate(body.row(-1)[:-1]) if cell)
    has_words = any(letter.isalpha() for _place, cell in others for letter in cell)
    return len(body) > 2 and is_summary(first) and not has_words and (body.to_series(place) == first).sum() == 1
