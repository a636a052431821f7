"""Any file of rows and columns, as text under its headings. Every reader starts here."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from consensus_grading.errors import InputError
from consensus_grading.files.delimited import decode, split_cells
from consensus_grading.files.headings import headings_for, is_known, is_summary, simplified
from consensus_grading.files.limits import MAX_BYTES, MAX_CELLS, check_size
from consensus_grading.files.problems import at_rows, listing, quoted
from consensus_grading.files.spreadsheets import is_spreadsheet, sheets_as_csv
from consensus_grading.translation import gettext as _

ROWS_SEARCHED = 40


@dataclass(frozen=True)
class ReadOptions:
    """What a person can tell us about their file. Whatever is left out is recognised."""

    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Role to headings. No headings: no such column.
    labels: Mapping[str, float] = field(default_factory=dict)  # Such as {"Good": 4}
    grid: bool | None = None  # Whether the score columns are raters or submissions, rather than criteria.
    max_cells: int = MAX_CELLS


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, pl.Series]  # By heading. Cells are trimmed, and null if blank.
    rows: pl.Series  # The numbers that a spreadsheet program shows beside them.
    notes: tuple[str, ...] = ()
    sheet_names: tuple[str, ...] = ()  # Of a workbook, with this one first.

    def heading(self, name: str) -> str:
        """The heading that a person means by `name`."""
        found = [name] if name in self.columns else [h for h in self.columns if simplified(h) == simplified(name)]
        if len(found) != 1:
            message = _("There is no column %(name)s. The columns are %(columns)s.")
            raise InputError(message % {"name": quoted(name), "columns": listing(self.columns)})
        return found[0]

    def find(self, roles: Sequence[str], given: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """The headings for each role: those given, or else the usual spellings. No column gets two roles by a guess."""
        found = {role: [self.heading(name) for name in given[role]] for role in roles if role in given}
        for role in roles:
            taken = {heading for headings in found.values() for heading in headings}
            found.setdefault(role, headings_for(role, (h for h in self.columns if h not in taken)))
        return found

    def only(self, role: str, headings: Sequence[str]) -> pl.Series:
        """The one column of a role, or blanks if it has none."""
        if not headings:
            return pl.repeat(None, len(self.rows), dtype=pl.String, eager=True).alias(role)
        if any(not self.columns[other].equals(self.columns[headings[0]]) for other in headings[1:]):
            message = _("Several columns could be %(role)s: %(columns)s. Choose one.")
            raise UnclearColumns(message % {"role": quoted(role), "columns": listing(headings)})
        return self.columns[headings[0]].alias(role)

    def missing(self, role: str) -> str:
        message = _("No column was recognised as %(role)s. Choose or rename one of %(columns)s.")
        return message % {"role": quoted(role), "columns": listing(self.columns)}


Source = Path | bytes | Sheet


class UnclearColumns(InputError):
    """The file needs someone to say what its columns are."""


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
        return _under_headings(_cells(text, options), options, notes, delimited=True)
    sheets = {name: _cells(text, options) for name, text in sheets_as_csv(data).items()}
    name = _choose_sheet(sheets, options)
    notes = [_("Only the sheet %(name)s was read.") % {"name": quoted(name)}] if len(sheets) > 1 else []
    sheet = _under_headings(sheets[name], options, notes, delimited=False)
    return replace(sheet, sheet_names=tuple(dict.fromkeys([name, *sheets])))


def _load(source: Path | bytes) -> bytes:
    if isinstance(source, Path):
        check_size(source.stat().st_size)
        with source.open("rb") as file:
            source = file.read(MAX_BYTES + 1)  # A pipe has no size.
    check_size(len(source))
    return source


def _cells(text: str, options: ReadOptions) -> pl.DataFrame:
    """The rows that are not blank, with their number in the last column."""
    for invisible in "\0\ufeff\u200b":
        text = text.replace(invisible, "")
    cells = split_cells(unicodedata.normalize("NFC", text.replace("\xa0", " ")), options.max_cells)
    if any(mark in text for mark in ' \t"') or not text.isascii():
        cells = cells.select(pl.all().str.strip_chars()).select(pl.when(pl.all() != "").then(pl.all()))
    cells = cells.rechunk().with_columns(row=pl.int_range(1, pl.len() + 1))
    return cells.filter(pl.any_horizontal(pl.exclude("row").is_not_null()))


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
    given = {simplified(name) for names in options.columns.values() for name in names}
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


def _under_headings(cells: pl.DataFrame, options: ReadOptions, notes: list[str], *, delimited: bool) -> Sheet:
    if cells.is_empty():
        raise InputError(_("The file is empty."))
    start = _heading_row(cells, options)
    headings = dict(zip(cells.columns, cells.row(start)[:-1], strict=False))
    named = [place for place, heading in headings.items() if heading]
    # Files that were pasted together repeat their headings.
    body = cells.slice(start + 1).filter(~pl.all_horizontal(pl.col(p).eq_missing(headings[p]) for p in named[:8]))
    if delimited and (beyond := str(int(named[-1]) + 1)) in headings and body[beyond].count():
        cause = _("there are more cells than headings. Put quotation marks around a cell that holds the separator.")
        raise InputError(at_rows(body.filter(pl.col(beyond).is_not_null())["row"], cause))
    while not body.is_empty() and _is_summary_row(body):
        notes.append(at_rows(body["row"].tail(1), _("this looks like a total or an average, and was left out.")))
        body = body.head(-1)
    columns: dict[str, pl.Series] = {}
    for place, heading in headings.items():
        if heading or body[place].count():
            name = base = " ".join(heading.split()) if heading else f"(column {int(place) + 1})"
            while name in columns:
                name = f"{base} ({int(place) + 1})"
                base = name
            columns[name] = body[place]
    return Sheet(columns, body["row"], tuple(notes))


def _is_summary_row(body: pl.DataFrame) -> bool:
    """Whether the last row is a word such as Total, which no other row has there, and then only figures."""
    (place, first), *others = ((place, cell) for place, cell in enumerate(body.row(-1)[:-1]) if cell)
    has_words = any(letter.isalpha() for _place, cell in others for letter in cell)
    return len(body) > 2 and is_summary(first) and not has_words and (body.to_series(place) == first).sum() == 1
