"""Opens xlsx, xls and ods files in a process of their own, with capped memory and time.

A file of a few kilobytes can ask for gigabytes: by compression, by one cell in the far corner, or by a repeated row.
The parser allocates first and aborts if it cannot, so no check inside this process would be enough.
"""

import io
import json
import zipfile
from pathlib import Path

from consensus_grading.errors import InputError
from consensus_grading.files.limits import (
    MAX_BYTES,
    MAX_COMPRESSION,
    MEGABYTE,
    SPREADSHEET_CELLS,
    SPREADSHEET_MEMORY,
    SPREADSHEET_SECONDS,
    check_size,
)
from consensus_grading.limited_process import run_limited
from consensus_grading.translation import gettext as _

ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_spreadsheet(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_OFFICE))


def sheets_as_csv(data: bytes) -> dict[str, str]:
    """Each visible sheet that has cells, by its name."""
    # The parser gives up on some oversized sheets just as it does on damaged ones.
    unreadable = _(
        "The file is damaged, has a password, is not a spreadsheet, or is too large to open. "
        "Delete any cells far outside the table, or save it as CSV."
    )
    if data.startswith(ZIP):
        try:
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(unreadable) from None
        check_size(sum(part.file_size for part in parts))
        if any(part.file_size > 10 * MEGABYTE + MAX_COMPRESSION * part.compress_size for part in parts):
            raise InputError(unreadable)
    script = Path(__file__).with_name("spreadsheet_process.py")
    answer = run_limited(
        script, data, SPREADSHEET_CELLS, MAX_BYTES // 4, memory=SPREADSHEET_MEMORY, seconds=SPREADSHEET_SECONDS
    )
    if answer is None:
        raise InputError(unreadable)
    sheets: dict[str, str] = json.loads(answer)
    return sheets
