"""Tables other than ratings, such as essays and their prompts."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from consensus_grading.consensus.scale import Scale
from consensus_grading.errors import InputError
from consensus_grading.files.problems import Problems, quoted
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import ReadOptions, Source, open_sheet
from consensus_grading.translation import gettext as _


@dataclass(frozen=True)
class TableFile:
    table: pl.DataFrame
    notes: tuple[str, ...]


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    filled: Sequence[str] = (),
    scale: Scale | None = None,
    options: ReadOptions | None = None,
) -> TableFile:
    """The named columns as text, null where blank or absent, and `row`.

    No cell may be blank in the columns that must be `filled`. With a `scale`, `score` is read as checked numbers.
    """
    options = options or ReadOptions()
    sheet = open_sheet(source, options)
    # "Essay" heads the text in a table that has texts, though elsewhere it heads a submission's id.
    found = sheet.find(sorted([*required, *optional], key=lambda role: role != "text"), options.columns)
    if missing := [sheet.missing(role) for role in required if not found[role]]:
        raise InputError(missing)
    table = pl.DataFrame([*(sheet.only(role, found[role]) for role in (*required, *optional)), sheet.rows])
    problems = Problems()
    for role in filled:
        blank = table.filter(pl.col(role).is_null())["row"] if found[role] else ()
        problems.add(blank, _("%(column)s is blank.") % {"column": quoted(role)})
    if scale:
        ranged = table.select("score", "row", criterion=pl.lit(""), low=float(scale.low), high=float(scale.high))
        table = table.with_columns(ScoreReader(options.labels).points(ranged, problems))
    problems.raise_if_any()
    return TableFile(table, sheet.notes)
