"""Tables as the sheets of one xlsx workbook."""

import io
import re
from collections.abc import Mapping

import polars as pl

from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MAX_ROWS = 1_048_575
WIDEST = 60
MAX_CELL_LENGTH = 32_767


def workbook(sheets: Mapping[str, pl.DataFrame]) -> bytes:
    """Text is written as text, so no cell can become a formula or a link."""
    from rustpy_xlsxwriter import Format, write_worksheets

    if any(len(table) > MAX_ROWS for table in sheets.values()):
        raise InputError(_("There are more rows than a workbook can hold. Export CSV instead."))
    tables = {
        re.sub(r"[\[\]:*?/\\]", " ", name)[:31]: pl.DataFrame([_text_or_numbers(column) for column in table])
        for name, table in sheets.items()
    }
    file, two_decimals = io.BytesIO(), Format().set_num_format("0.00")
    write_worksheets(
        list(tables.items()),
        file,
        bold_headers=True,
        freeze_panes={name: {"row": 1} for name in tables},
        autofilter=dict.fromkeys(tables, True),
        column_widths={name: [_width(column) for column in table] for name, table in tables.items()},
        column_formats={
            name: {column.name: two_decimals for column in table if column.dtype.is_float()}
            for name, table in tables.items()
        },
    )
    return file.getvalue()


def _width(column: pl.Series) -> float:
    sample = column.head(200).drop_nulls().to_list() if column.dtype == pl.String else []
    return min(WIDEST, max([8, len(column.name) + 2, *map(len, sample)]) + 2)


def _text_or_numbers(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.set(~column.is_finite().fill_null(True), None)
    if column.dtype.is_numeric():
        return column
    text = column.cast(pl.List(pl.String)).list.join("; ") if column.dtype == pl.List else column.cast(pl.String)
    return text.str.head(MAX_CELL_LENGTH)
