"""The program that `spreadsheets` starts: a workbook on standard input, its sheets as CSV in JSON on standard output.

It imports nothing of this package, so that it starts at once and within its memory cap.
"""

import csv
import io
import json
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

UNREADABLE, TOO_LARGE = 3, 4


def as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return str(getattr(cell, "value", cell))  # An error cell has a value, such as #DIV/0!


def as_csv(sheet: "CalamineSheet") -> str:
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell merged down over several rows, such as a submission beside its ratings, holds for each of them.
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in rows)
    return text.getvalue()


def main(memory: int, max_characters: int) -> int:
    import python_calamine as calamine

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        resource.setrlimit(resource.RLIMIT_AS, (min(memory, inherited) if inherited > 0 else memory,) * 2)
    try:
        book = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read()))
        sheets = {
            about.name: as_csv(book.get_sheet_by_name(about.name))
            for about in book.sheets_metadata
            if about.visible == calamine.SheetVisibleEnum.Visible and about.typ == calamine.SheetTypeEnum.WorkSheet
        }
    except calamine.CalamineError:
        return UNREADABLE
    if sum(map(len, sheets.values())) > max_characters:
        return TOO_LARGE
    json.dump({name: text for name, text in sheets.items() if text}, sys.stdout)
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
