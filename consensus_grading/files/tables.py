"""Tables other than ratings, such as essays and their prompts."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from consensus_grading.consensus.scale import Scale
from consensus_grading.errors import InputError
from consensus_grading.files.ids import unify_spellings
from consensus_grading.files.options import ReadOptions
from consensus_grading.files.problems import Problems
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Source, open_sheet


@dataclass(frozen=True)
class TableFile:
    table: pl.DataFrame
    notes: tuple[str, ...]


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    scale: Scale | None = None,
    options: ReadOptions | None = None,
) -> TableFile:
    """The named columns as text, null where blank or absent, and `row`.

    With a `scale`, `score` is read as checked numbers.
    """
    options = options or ReadOptions()
    sheet = open_sheet(source, options)
    # "Essay" heads the text in a table that has texts, though elsewhere it heads a submission's id.
    found = sheet.find(sorted([*required, *optional], key=lambda role: role != "text"), options)
    if missing := [sheet.missing(role) for role in required if not found[role]]:
        raise InputError(missing)
    table = pl.DataFrame([*(sheet.only(role, found[role]) for role in (*required, *optional)), sheet.rows])
    if "assignment" in table:
        table = unify_spellings(table, ["assignment"], codes=False)[0]
    if scale:
        problems = Problems()
        ranged = table.select("score", "row", criterion=pl.lit(""), low=float(scale.low), high=float(scale.high))
        table = table.with_columns(ScoreReader(options.labels).points(ranged, problems))
        problems.raise_if_any()
    return TableFile(table, sheet.notes)
