"""Tables as the sheets of one xlsx workbook."""

import io
import re
from collections.abc import Callable, Mapping

import polars as pl

from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MAX_ROWS = 1_048_575
WIDEST = 60
ROWS_PER_REPORT = 10_000


def workbook(sheets: Mapping[str, pl.DataFrame], report: Callable[[float], None] = lambda share: None) -> bytes:
    """Text is written as text, so no cell can become a formula or a link. `report` is told the share done."""
    import xlsxwriter

    if any(len(table) > MAX_ROWS for table in sheets.values()):
        raise InputError(_("There are more rows than a workbook can hold. Export CSV instead."))
    file, written, rows = io.BytesIO(), 0, sum(map(len, sheets.values()))
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        bold, two_decimals = book.add_format({"bold": True}), book.add_format({"num_format": "0.00"})
        for name, table in sheets.items():
            table = pl.DataFrame([_text_or_numbers(column) for column in table])
            sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\]", " ", name)[:31])
            writers = [sheet.write_number if kind.is_numeric() else sheet.write_string for kind in table.dtypes]
            for place, column in enumerate(table):
                sample = column.head(200).drop_nulls().to_list() if column.dtype == pl.String else []
                width = min(WIDEST, max([8, len(column.name) + 2, *map(len, sample)]) + 2)
                sheet.set_column(place, place, width, two_decimals if column.dtype.is_float() else None)
                sheet.write_string(0, place, column.name, bold)
            for line, row in enumerate(table.iter_rows(), 1):
                for place, value in enumerate(row):
                    if value is not None:
                        writers[place](line, place, value)
                written += 1
                if written % ROWS_PER_REPORT == 0:
                    report(written / rows)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), max(table.width - 1, 0))
    return file.getvalue()


def _text_or_numbers(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.set(~column.is_finite().fill_null(True), None)
    if column.dtype.is_numeric():
        return column
    text = column.cast(pl.List(pl.String)).list.join("; ") if column.dtype == pl.List else column.cast(pl.String)
    # XlsxWriter copies text between <r> and </r> into the file as markup.
    return text.str.replace(r"\A<r>", " <r>")
