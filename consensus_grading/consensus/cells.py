"""Checks a table of scores against its rubrics. A cell is one score for one criterion."""

from collections.abc import Mapping, Sequence

import polars as pl

from consensus_grading.consensus.scale import Criterion, Rubric, Rubrics, Scale
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MAX_PROBLEMS = 20
WHOLE_GRADE = ""  # The criterion of a score that stands for the whole rubric.
WORK = ["assignment", "submission"]


def scored_rows(table: pl.DataFrame, ids: Sequence[str], only_assignment: pl.Expr) -> pl.DataFrame:
    """The rows that hold a score, with the optional columns filled in."""
    if absent := [name for name in (*ids, "score") if name not in table.columns]:
        raise InputError(_("The table has no column named %(names)s.") % {"names": ", ".join(absent)})
    if not (table["score"].dtype.is_numeric() or table["score"].dtype == pl.Null):
        raise InputError(_("Scores must be numbers."))
    given = table.columns
    table = table.select(
        pl.col("assignment") if "assignment" in given else only_assignment.alias("assignment"),
        *ids,
        (pl.col("criterion").cast(pl.String) if "criterion" in given else pl.lit(None, pl.String))
        .fill_null(WHOLE_GRADE)
        .alias("criterion"),
        pl.col("score").cast(pl.Float64).fill_nan(None),
    ).drop_nulls("score")
    if blank := [name for name in ("assignment", *ids) if name != "rater" and table[name].has_nulls()]:
        raise InputError(_("A score has no %(names)s.") % {"names": ", ".join(blank)})
    return table


def rubrics_of(rubric: Rubrics, assignments: pl.Series, tables: Sequence[pl.DataFrame]) -> tuple[Rubric, ...]:
    """The rubric of each assignment. A Scale stands for the criteria in the first table that has the assignment."""
    if isinstance(rubric, Rubric):
        return (rubric,) * len(assignments)
    if isinstance(rubric, Mapping):
        if absent := [str(name) for name in assignments if name not in rubric]:
            raise InputError(_("No rubric was given for %(names)s.") % {"names": ", ".join(absent[:MAX_PROBLEMS])})
        return tuple(rubric[name] for name in assignments)
    found: dict[object, list[str]] = {}
    for table in reversed(tables):
        pairs = table.select("assignment", "criterion")
        # Dropping runs of equal rows first is much quicker than hashing them.
        pairs = pairs.filter(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())))
        found.update(pairs.group_by("assignment").agg(pl.col("criterion").unique()).iter_rows())
    return tuple(_uniform_rubric(found[name], rubric) for name in assignments)


def _uniform_rubric(names: list[str], scale: Scale) -> Rubric:
    named = sorted(set(names) - {WHOLE_GRADE}) or [WHOLE_GRADE]
    return Rubric(tuple(Criterion(name, scale.low, scale.high) for name in named))


def criteria_table(assignments: pl.Series, rubrics: Sequence[Rubric]) -> pl.DataFrame:
    """One row per assignment and criterion: assignment, criterion, low, high, weight."""
    rows = [
        (code, criterion.name, criterion.low, criterion.high, criterion.weight)
        for code, rubric in enumerate(rubrics)
        for criterion in rubric.criteria
    ]
    schema = {"assignment": pl.Int64, "criterion": pl.String, "low": pl.Float64, "high": pl.Float64}
    table = pl.DataFrame(rows, {**schema, "weight": pl.Float64}, orient="row")
    return table.with_columns(assignment=assignments.gather(table["assignment"]))


def checked_cells(rows: pl.DataFrame, criteria: pl.DataFrame) -> pl.DataFrame:
    """Adds each row's range and weight. A score for the whole rubric is shared out over its criteria."""
    whole = criteria.group_by("assignment").agg(
        pl.lit(WHOLE_GRADE).alias("criterion"),
        (pl.col("low", "high") * pl.col("weight")).sum(),
        weight=pl.lit(1.0),
    )
    ranges = pl.concat([criteria.with_columns(whole=False), whole.with_columns(whole=True)])
    ranges = ranges.unique(["assignment", "criterion"], keep="first", maintain_order=True)
    cells = rows.join(ranges, on=["assignment", "criterion"], how="left")
    # A weighted total may miss the end of its scale by a rounding error.
    slack = (pl.col("high") - pl.col("low")) * 1e-9
    wrong = cells.filter(~pl.col("score").is_between(pl.col("low") - slack, pl.col("high") + slack).fill_null(False))
    if len(wrong):
        raise InputError([_describe(cell) for cell in wrong.head(MAX_PROBLEMS).iter_rows(named=True)])
    if cells["whole"].any():
        share = (pl.col("score") - pl.col("low")) / (pl.col("high") - pl.col("low"))
        shared_out = (
            cells.filter("whole")
            .with_columns(score=share)
            .drop("criterion", "low", "high", "weight")
            .join(criteria, on="assignment")
            .with_columns(score=pl.col("low") + pl.col("score") * (pl.col("high") - pl.col("low")))
        )
        cells = pl.concat([cells.filter(~pl.col("whole")), shared_out.select(cells.columns)])
    return cells.drop("whole")


def _describe(cell: dict[str, object]) -> str:
    if cell["low"] is None:
        return _("Submission %(submission)s has a score for “%(criterion)s”, which is not in the rubric.") % cell
    return _("Submission %(submission)s has the score %(score)g, outside the scale %(low)g to %(high)g.") % cell
