"""The program that `spreadsheets` starts: a workbook on standard input, its sheets as CSV in JSON on standard output.

Any failure is an exit status other than 0. It imports nothing of this package, so it starts at once.
"""

import csv
import io
import json
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from python_calamine import CalamineSheet


def as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return str(getattr(cell, "value", cell))  # An error cell has a value, such as #DIV/0!


def as_csv(sheet: "CalamineSheet", merges: bool) -> str:
    rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell merged down over several rows, such as a submission beside its ratings, holds for each of them.
    for (top, left), (bottom, _right) in (sheet.merged_cell_ranges or ()) if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in rows)
    return text.getvalue()


def main(max_cells: int, max_characters: int) -> int:
    import python_calamine as calamine

    data = sys.stdin.buffer.read()
    merges = b"content.xml" not in data  # The parser cannot list merged cells in OpenDocument.
    book = calamine.load_workbook(io.BytesIO(data))
    found = [
        book.get_sheet_by_name(about.name, load_merged_cells=merges)
        for about in book.sheets_metadata
        if about.visible == calamine.SheetVisibleEnum.Visible and about.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    if sum((sheet.end[0] + 1) * (sheet.end[1] + 1) for sheet in found if sheet.end) > max_cells:
        return 1
    sheets = {sheet.name: as_csv(sheet, merges) for sheet in found}
    if sum(map(len, sheets.values())) > max_characters:
        return 1
    json.dump({name: text for name, text in sheets.items() if text}, sys.stdout)
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
