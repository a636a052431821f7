"""In a file with a row for each criterion, a review's total may have a row too."""

import polars as pl

from consensus_grading.files.behaviour import MAX_PARTS, computed_columns
from consensus_grading.files.options import Assume, Expected, ReadOptions
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.score_columns import MIN_CERTAIN_ROWS, is_headed_as_total, seems_scale_of_total
from consensus_grading.files.scores import ScoreReader
from consensus_grading.translation import gettext as _

MAX_ASSIGNMENTS = 200
ROWS_READ = 1_000  # Of each assignment.


def without_totals(table: pl.DataFrame, options: ReadOptions, expected: Expected) -> tuple[pl.DataFrame, list[str]]:
    """A total's row loses its score. A comment in it is about the whole review."""
    tops = table.select("assignment").with_row_index().group_by("assignment").agg(pl.col("index").head(ROWS_READ))
    each = tops.sort("assignment").head(MAX_ASSIGNMENTS)
    parts = zip(each["assignment"], each["index"], strict=True)
    found = [(assignment, name) for assignment, rows in parts for name in _totals(table[rows], options, expected)]
    if not found:
        return table, []
    kept = ~pl.struct("assignment", "criterion").is_in([{"assignment": a, "criterion": c} for a, c in found])
    table = table.filter(kept | pl.col("comment").is_not_null()).with_columns(
        score=pl.when(kept).then("score"), criterion=pl.when(kept).then("criterion").otherwise(pl.lit(""))
    )
    names = listing(dict.fromkeys(name for _assignment, name in found))
    return table, [_("These are totals and not criteria, so their rows were not used: %(names)s.") % {"names": names}]


def _totals(top: pl.DataFrame, options: ReadOptions, expected: Expected) -> list[str]:
    if not 1 < top["criterion"].n_unique() <= MAX_PARTS:
        return []
    top = top.select(
        "criterion",
        ScoreReader(options.labels).numbers(top["score"]).alias("number"),
        review=top.select("submission", "rater").hash_rows(),
    )
    reviews = top.select("review").unique(maintain_order=True)
    numbers = {
        str(name): reviews.join(rows.unique("review", keep="last"), "review", "left", maintain_order="left")["number"]
        for (name,), rows in top.partition_by("criterion", as_dict=True).items()
    }
    totals = [name for name in numbers if is_headed_as_total(name, numbers[name])]
    if not totals:
        totals = [name for name, (rows, _is_sum) in computed_columns(numbers).items() if rows >= MIN_CERTAIN_ROWS]
    totals = [name for name in totals if not expected.has_criterion(name)]
    parts = [numbers[name] for name in numbers if name not in totals]
    if not totals or not parts:
        return []
    scale, is_said = expected.scale, expected.ranges or Assume.GIVEN_RANGES in options.assumed
    if scale and not is_said and len(parts) > 1 and seems_scale_of_total(scale, numbers[totals[-1]], parts):
        facts = {"high": scale.high, "total": quoted(totals[-1])}
        text = _("Is each criterion out of %(high)g, or is %(total)s?") % facts
        each = Answer.assuming(_("Each criterion is out of %(high)g.") % facts, Assume.GIVEN_RANGES)
        raise Unclear(Question(f"{text} " + _("If it is the total, give the scale of one criterion instead."), [each]))
    return totals
