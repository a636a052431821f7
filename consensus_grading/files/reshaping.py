"""Turns any layout into one row per score."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from consensus_grading.files.comment_columns import tie_to_criteria
from consensus_grading.files.headings import criterion_in, is_part_of_name
from consensus_grading.files.layout import Layout
from consensus_grading.files.options import Assume
from consensus_grading.files.own_work import follow_word_self, join_aliases
from consensus_grading.files.problems import at_rows, quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.sheet import Sheet
from consensus_grading.files.sides import aliases
from consensus_grading.translation import gettext as _

TEXT_COLUMNS = ("assignment", "submission", "rater", "criterion", "author", "comment", "score")
UNKNOWN_RATER = "unknown reviewer "


def names_across(layout: Layout) -> list[str]:
    """What each score column stands for: a criterion, or in a grid a rater or a submission."""
    scores = list(layout.columns["score"])
    if layout.grid:
        return scores
    names = [criterion_in(heading) for heading in scores] if len(scores) > 1 or layout.names_criterion else [""]
    return names if len(set(names)) == len(names) else scores


def one_row_per_score(layout: Layout, *, staff: bool = False) -> pl.DataFrame:
    """TEXT_COLUMNS and `row`, unchecked."""
    sheet, columns, scores = layout.sheet, layout.columns, layout.columns["score"]
    tied = {} if layout.grid else tie_to_criteria(sheet, columns["comment"], scores)
    general = _joined_comments(sheet, [heading for heading in columns["comment"] if heading not in tied])
    table = _who_and_what(layout, staff).with_columns(general)
    if len(scores) == 1 and not layout.grid:
        if layout.names_criterion:
            table = table.with_columns(criterion=pl.lit(names_across(layout)[0]))
        return table.with_columns(score=sheet.columns[scores[0]]).select(*TEXT_COLUMNS, "row")
    lines, parts = pl.int_range(len(sheet.rows), eager=True), []
    for place, heading in enumerate(scores):
        cells = sheet.columns[heading]
        kept = cells.is_not_null().arg_true().cast(pl.Int64) if layout.grid else lines  # A grid is mostly blank.
        part = pl.DataFrame({"line": kept, "score": cells.gather(kept)}).with_columns(place=place)
        about = [comment for comment, score in tied.items() if score == heading]
        parts.append(part.with_columns(_joined_comments(sheet, about)) if tied else part)
    if tied:  # A comment on the whole review then needs a row of its own. Otherwise it stands beside every criterion.
        parts.append(pl.DataFrame({"line": lines, "comment": general}).drop_nulls())
    stacked = pl.concat(parts, how="diagonal").sort("line", maintain_order=True)
    across = pl.Series(layout.across, names_across(layout)).gather(stacked["place"])
    table = table[stacked["line"]].with_columns(across, *stacked.drop("line", "place"))
    if layout.grid and not staff:
        table = _under_other_names(table, layout, stacked["line"])
    return table.select(*TEXT_COLUMNS, "row")


def _who_and_what(layout: Layout, staff: bool) -> pl.DataFrame:
    sheet, columns = layout.sheet, layout.columns
    roles = ("assignment", "submission", "rater", "criterion", "author")
    table = pl.DataFrame([*(_one_name(sheet, role, columns[role]) for role in roles), sheet.rows])
    if not columns["submission"]:
        table = table.with_columns(submission="author")
    if staff or layout.grid:
        return table
    if not columns["rater"]:
        # Counted within each submission, so that the same file gives the same reviews again.
        nth = pl.int_range(1, pl.len() + 1).over("assignment", "submission", "criterion")
        work = pl.concat_str("assignment", "submission", separator=" ", ignore_nulls=True).str.head(200)
        return table.with_columns(rater=pl.format(UNKNOWN_RATER + "{} of {}", nth, work))
    kinds = [sheet.columns[heading] for heading in layout.unused]
    table = _under_other_names(follow_word_self(table, kinds), layout)
    if {"Completion time", "Name"} <= sheet.columns.keys() and columns["rater"] == ["Email"] and columns["author"]:
        # Microsoft Forms records each respondent's name, so an author who was picked by name can get their address.
        known = pl.DataFrame({"name": sheet.columns["Name"], "email": sheet.columns["Email"]}).drop_nulls().unique()
        known = known.unique("name", keep="none")
        table = table.with_columns(pl.col("author", "rater").replace(known["name"], known["email"]))
    return table


def _under_other_names(table: pl.DataFrame, layout: Layout, lines: pl.Series | None = None) -> pl.DataFrame:
    """Authors may be known by name and raters by address, which would hide a rating of one's own work."""
    sheet, unused = layout.sheet, layout.unused

    def others(role: str) -> list[pl.Series]:
        found = aliases(sheet, role, layout.columns[role], unused) if layout.columns[role] else []
        whole = [sheet.columns[heading] for heading in found if not is_part_of_name(heading)]
        return [cells if lines is None else cells.gather(lines) for cells in whole]

    rated = table["author" if layout.columns["author"] else "submission"]
    return join_aliases(table, [table["rater"], *others("rater")], [rated, *others("author")])


def _one_name(sheet: Sheet, role: str, headings: Sequence[str]) -> pl.Series:
    if len(headings) == 2 and all(map(is_part_of_name, headings)):
        return _joined(sheet, sorted(headings, key=lambda heading: "first" not in heading.lower()), " ").alias(role)
    return sheet.only(role, headings)


def _joined_comments(sheet: Sheet, headings: Sequence[str]) -> pl.Series:
    return sheet.only("comment", headings) if len(headings) < 2 else _joined(sheet, headings, "\n\n").alias("comment")


def _joined(sheet: Sheet, headings: Sequence[str], separator: str) -> pl.Series:
    joined = pl.concat_str([pl.lit(sheet.columns[h]) for h in headings], separator=separator, ignore_nulls=True)
    return pl.select(pl.when(joined != "").then(joined)).to_series()


def mend_decimal_commas(layout: Layout, assumed: Collection[Assume]) -> Layout:
    """In a file of commas, an unquoted 7,5 spills into the column of text that follows the scores."""
    sheet, scores, headings = layout.sheet, layout.columns["score"], list(layout.sheet.columns)
    if sheet.separator != "," or Assume.NO_DECIMAL_COMMAS in assumed or scores[-1] == headings[-1]:
        return layout
    after = headings[headings.index(scores[-1]) + 1]
    score, text = sheet.columns[scores[-1]], sheet.columns[after]
    if not (after in layout.columns["comment"] or after in layout.unused) or not (text.str.len_bytes() <= 2).any():
        return layout
    spilled = text.str.contains(r"^\d{1,2}$").fill_null(False) & score.str.contains(r"^\d+$").fill_null(False)
    is_text = after in layout.columns["comment"] or text.str.contains(r"\p{L}{2}").sum() > text.count() / 2
    if not is_text or not spilled.any():
        return layout
    if Assume.DECIMAL_COMMAS in assumed and len(scores) == 1:
        mended = {scores[0]: (score + "," + text).zip_with(spilled, score), after: text.set(spilled, None)}
        return replace(layout, sheet=replace(sheet, columns=sheet.columns | mended))
    first = spilled.arg_true()[0]
    facts = {"column": quoted(after), "digits": text[first], "score": f"{score[first]},{text[first]}"}
    cause = _("%(column)s holds only %(digits)s. Is that the end of a score with a decimal comma, as in %(score)s?")
    answers = [Answer.assuming(_("No. It is what the reviewer wrote."), Assume.NO_DECIMAL_COMMAS)]
    if len(scores) == 1:
        answers.insert(0, Answer.assuming(_("Yes. Read the score as %(score)s.") % facts, Assume.DECIMAL_COMMAS))
    else:
        cause += " " + _("If so, write such scores with a point, or in quotation marks.")
    raise Unclear(Question(at_rows(sheet.rows.filter(spilled), cause % facts), answers, [scores[-1], after]))
