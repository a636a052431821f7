"""Turns any layout into one row per score."""

from collections.abc import Sequence

import polars as pl

from consensus_grading.files.ids import SMALL_NUMBER, comparable
from consensus_grading.files.layout import Layout, criterion_in
from consensus_grading.files.problems import listing
from consensus_grading.files.sheet import Sheet, UnclearColumns
from consensus_grading.translation import gettext as _

TEXT_COLUMNS = ("assignment", "submission", "rater", "criterion", "author", "comment", "score")


def one_row_per_score(sheet: Sheet, layout: Layout, *, staff: bool = False) -> pl.DataFrame:
    """TEXT_COLUMNS and `row`, with nothing checked but that the needed columns exist."""
    columns, scores = layout.columns, layout.columns["score"]
    _require_columns(sheet, layout, staff)
    single = [sheet.only(role, columns[role]) for role in ("assignment", "submission", "rater", "criterion", "author")]
    table = pl.DataFrame([*single, _joined_comments(sheet, columns["comment"]), sheet.rows])
    if not columns["submission"]:
        table = table.with_columns(submission="author")
    for heading in layout.rater_aliases(sheet) if columns["author"] and columns["rater"] else ():
        # Authors may be known by name and raters by address, which would hide a rating of one's own work.
        alias, author = pl.lit(sheet.columns[heading]), pl.col("author")
        is_own = (comparable(alias) == comparable(author)) & ~author.str.contains(SMALL_NUMBER)
        table = table.with_columns(rater=pl.when(is_own).then(author).otherwise("rater"))
    if {"Completion time", "Name"} <= sheet.columns.keys() and columns["rater"] == ["Email"]:
        # Microsoft Forms records each respondent's name, so an author who was picked by name can get their address.
        known = pl.DataFrame({"name": sheet.columns["Name"], "email": sheet.columns["Email"]}).drop_nulls().unique()
        known = known.unique("name", keep="none")
        table = table.with_columns(pl.col("author", "rater").replace(known["name"], known["email"]))
    if len(scores) == 1 and not layout.grid:
        return table.with_columns(score=sheet.columns[scores[0]]).select(*TEXT_COLUMNS, "row")
    names = list(scores) if layout.grid else [criterion_in(heading) for heading in scores]
    names = names if len(set(names)) == len(names) else list(scores)
    lines, parts = pl.int_range(len(sheet.rows), eager=True), []
    for place, heading in enumerate(scores):
        cells = sheet.columns[heading]
        kept = cells.is_not_null().arg_true().cast(pl.Int64) if layout.grid else lines  # A grid is mostly blank.
        parts.append(pl.DataFrame({"line": kept, "score": cells.gather(kept)}).with_columns(place=place))
    stacked = pl.concat(parts).sort("line", maintain_order=True)
    across = pl.Series(layout.across, names).gather(stacked["place"])
    # A comment that stands beside every criterion is understood to be about the whole review.
    table = table[stacked["line"]].with_columns(across, stacked["score"])
    return table.select(*TEXT_COLUMNS, "row")


def _require_columns(sheet: Sheet, layout: Layout, staff: bool) -> None:
    columns = layout.columns
    has = {
        "submission": bool(columns["submission"] or columns["author"]),
        "rater": bool(columns["rater"]) or staff,
        "score": bool(columns["score"]),
    }
    if layout.grid:
        if has["submission"] == has["rater"]:
            raise UnclearColumns(
                _("A grid needs one column of raters or one of submissions, with the other kind as its headings.")
            )
        has[layout.across] = True
    problems = [sheet.missing(role) for role, found in has.items() if not found]
    if problems and len(columns["score"]) > 1 and not layout.grid:
        problems.append(_("If each score column is one rater or one submission, read the file as a grid."))
    if len(columns["score"]) > 1 and not layout.grid and columns["criterion"]:
        message = _("Several columns could be %(role)s: %(columns)s. Choose one.")
        problems.append(message % {"role": '"score"', "columns": listing(columns["score"])})
    if problems or layout.doubts:
        raise UnclearColumns(problems or layout.doubts)


def _joined_comments(sheet: Sheet, headings: Sequence[str]) -> pl.Series:
    if len(headings) < 2:
        return sheet.only("comment", headings)
    joined = pl.concat_str([pl.lit(sheet.columns[h]) for h in headings], separator="\n\n", ignore_nulls=True)
    return pl.select(comment=pl.when(joined != "").then(joined)).to_series()
