"""How much a file may hold. Past these it is refused before it can exhaust the memory."""

from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MEGABYTE = 1 << 20
MAX_BYTES = 400 * MEGABYTE
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000
MAX_COMPRESSION = 150  # Several times what a real sheet reaches.
SPREADSHEET_CELLS = 10_000_000
SPREADSHEET_MEMORY = 1024 * MEGABYTE
SPREADSHEET_SECONDS = 60


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        message = _("The file holds more than %(limit)s MB. Split it into smaller files.")
        raise InputError(message % {"limit": limit // MEGABYTE})


def is_too_large(rows: int, columns: int, characters: int, max_cells: int) -> bool:
    """Short rows are padded, so a small file of wide headings and empty lines must not become a huge table."""
    return columns > MAX_COLUMNS or rows * columns > min(max_cells, 1_000_000 + 4 * characters)


def check_shape(rows: int, columns: int, characters: int, max_cells: int) -> None:
    if is_too_large(rows, columns, characters, max_cells):
        message = _(
            "The table has more than %(columns)s columns or %(cells)s cells, or is mostly empty lines. Make it smaller."
        )
        raise InputError(message % {"columns": f"{MAX_COLUMNS:,}", "cells": f"{max_cells:,}"})
