"""Ratings as validated, integer-coded arrays, with one entry per review."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from consensus_grading.consensus.arrays import Codes, Floats, counts, means, sums
from consensus_grading.consensus.cells import (
    MAX_PROBLEMS,
    WORK,
    checked_cells,
    criteria_table,
    rubrics_of,
    scored_rows,
)
from consensus_grading.consensus.scale import Rubric, Rubrics, Scale
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _


@dataclass(frozen=True)
class Ratings:
    """A review is one rater's weighted total for one submission. An item is a submission with a review.

    Codes index the sorted tables of ids, and reviews are sorted by item, then rater.
    """

    assignments: pl.Series
    rubrics: tuple[Rubric, ...]  # per assignment
    submissions: pl.DataFrame  # per item: assignment, submission
    item_assignment: Codes  # per item
    raters: pl.Series  # ending in one null for each review from an unknown rater
    item: Codes  # per review
    rater: Codes  # per review
    score: Floats  # per review, in points
    cells: pl.DataFrame  # the scores behind the reviews, one per criterion

    @classmethod
    def from_table(cls, table: pl.DataFrame, rubric: Rubrics) -> "Ratings":
        rows = peer_rows(table, rubric)
        if rows.is_empty():
            raise InputError(_("There are no peer ratings to grade."))
        return cls.from_rows(rows, rubric)

    @classmethod
    def from_rows(cls, rows: pl.DataFrame, rubric: Rubrics) -> "Ratings":
        """From the result of `scored_rows`."""
        assignments = rows["assignment"].unique().sort()
        rubrics = rubrics_of(rubric, assignments, [rows])
        criteria = criteria_table(assignments, rubrics)
        cells = checked_cells(rows, criteria)
        (raters, rater), (names, item) = _coded_raters(cells), _coded(cells["submission"])
        works = np.arange(len(names))
        if len(assignments) > 1:
            works, item = np.unique(encode(cells["assignment"], assignments) * len(names) + item, return_inverse=True)
        cells = cells.with_columns(item=item, review=item * len(raters) + rater)
        _refuse_repeats(cells)
        submissions = pl.DataFrame([assignments.gather(works // len(names)), names.gather(works % len(names))])
        reviews = _review_totals(cells, submissions, criteria)
        item, rater = np.divmod(reviews["review"].to_numpy(), len(raters))
        score = reviews["score"].to_numpy()
        return cls(assignments, rubrics, submissions, works // len(names), raters, item, rater, score, cells)

    @cached_property
    def scales(self) -> tuple[Scale, ...]:
        """The range of each assignment's grade."""
        return tuple(rubric.scale for rubric in self.rubrics)

    @cached_property
    def item_low(self) -> Floats:
        return np.array([scale.low for scale in self.scales], float)[self.item_assignment]

    @cached_property
    def item_high(self) -> Floats:
        return np.array([scale.high for scale in self.scales], float)[self.item_assignment]

    @cached_property
    def item_span(self) -> Floats:
        return self.item_high - self.item_low

    @cached_property
    def share(self) -> Floats:
        """Each review's score on a scale from 0 to 1. Rounded, so that top marks are exactly 1 in any units."""
        return np.round((self.score - self.item_low[self.item]) / self.item_span[self.item], 12).clip(0, 1)

    @cached_property
    def assignment(self) -> Codes:
        """Per review."""
        return self.item_assignment[self.item]

    @cached_property
    def rater_reviews(self) -> Codes:
        return counts(self.rater, len(self.raters))

    @cached_property
    def item_reviews(self) -> Codes:
        return counts(self.item, len(self.submissions))

    @cached_property
    def item_share(self) -> Floats:
        return means(self.item, self.share, len(self.submissions))

    @cached_property
    def item_mean(self) -> Floats:
        return means(self.item, self.score, len(self.submissions))

    @cached_property
    def item_median(self) -> Floats:
        ordered = pl.DataFrame({"item": self.item, "score": self.score}).set_sorted("item")
        return ordered.group_by("item", maintain_order=True).median()["score"].to_numpy()

    def share_of_item(self, weight: Floats) -> Floats:
        """Scales one weight per review so that each item's add up to 1."""
        return weight / sums(self.item, weight, len(self.submissions))[self.item]

    def item_points(self, share: Floats) -> Floats:
        """From a scale of 0 to 1 back to each item's own, whose ends come out exactly."""
        share = share.clip(0, 1)
        return (self.item_low * (1 - share) + self.item_high * share).clip(self.item_low, self.item_high)

    @cached_property
    def criterion_means(self) -> pl.DataFrame:
        """The mean score of every item on every criterion of its rubric."""
        return criterion_means(self.cells, self.submissions, criteria_table(self.assignments, self.rubrics))


def only_assignment(rubric: Rubrics) -> pl.Expr:
    """The id of the assignment in a table that names none."""
    return pl.lit(next(iter(rubric)) if isinstance(rubric, Mapping) and len(rubric) == 1 else "")


def peer_rows(table: pl.DataFrame, rubric: Rubrics) -> pl.DataFrame:
    """The scores that count: all but the blank ones and those that authors gave their own work."""
    if "rater" not in table.columns:
        table = table.with_columns(rater=pl.lit(None, pl.String))
    if "author" in table.columns and table["author"].null_count() < len(table):
        table = table.filter((pl.col("rater").cast(pl.String) != pl.col("author").cast(pl.String)).fill_null(True))
    return scored_rows(table, ["submission", "rater"], only_assignment(rubric))


def encode(ids: pl.Series, known: pl.Series) -> Codes:
    """The position of each id among the known ones, or -1."""
    positions = known.to_frame("id").with_row_index("code")
    found = ids.to_frame("id").join(positions, on="id", how="left", maintain_order="left")
    return found["code"].cast(pl.Int64).fill_null(-1).to_numpy()


def _coded(ids: pl.Series) -> tuple[pl.Series, Codes]:
    """The distinct ids in order, and each row's position among them. Text is hashed once, which is what takes time."""
    rows = ids.to_frame("id").with_row_index()
    first = rows.select(pl.col("index").first().over("id")).to_series()
    distinct = rows.filter(pl.col("index") == first).sort("id")
    position = np.empty(len(ids), np.intp)
    position[distinct["index"].to_numpy()] = np.arange(len(distinct))
    return distinct["id"].rename(ids.name), position[first.to_numpy()]


def _coded_raters(cells: pl.DataFrame) -> tuple[pl.Series, Codes]:
    """Of the scores without a rater, a submission's nth on each criterion make up one unknown rater's review."""
    unknown = cells["rater"].is_null()
    if not unknown.any():
        return _coded(cells["rater"])
    known = cells["rater"].drop_nulls().unique().sort()
    place = pl.int_range(pl.len()).over(*WORK, "criterion")
    review = cells.filter(unknown).select(pl.struct(*WORK, place=place).rank("dense")).to_series().to_numpy()
    rater = encode(cells["rater"], known).copy()
    rater[unknown.to_numpy()] = len(known) + review - 1
    return known.extend_constant(None, int(review.max())), rater


def _refuse_repeats(cells: pl.DataFrame) -> None:
    key = cells.select("review", "criterion")
    if key["review"].n_unique() < len(key) and key.n_unique() < len(key):
        repeats = cells.filter(key.is_duplicated()).unique("review", maintain_order=True).head(MAX_PROBLEMS)
        message = _("Rater %(rater)s scored submission %(submission)s more than once.")
        raise InputError([message % cell for cell in repeats.iter_rows(named=True)])


def criterion_means(cells: pl.DataFrame, submissions: pl.DataFrame, criteria: pl.DataFrame) -> pl.DataFrame:
    """A criterion that nobody scored gets the share of its range that the submission earned on the others."""
    span = pl.col("high") - pl.col("low")
    earned = ((pl.col("mean") - pl.col("low")) * pl.col("weight")).sum().over("item")
    possible = (span * pl.col("weight") * pl.col("mean").is_not_null()).sum().over("item")
    return (
        submissions.select(WORK)
        .with_columns(item=pl.int_range(pl.len()))
        .join(criteria, on="assignment", maintain_order="left_right")
        .join(
            cells.group_by("item", "criterion").agg(mean=pl.col("score").mean()),
            on=["item", "criterion"],
            how="left",
            maintain_order="left",
        )
        .with_columns(pl.col("mean").fill_null(pl.col("low") + span * earned / possible))
    )


def _review_totals(cells: pl.DataFrame, submissions: pl.DataFrame, criteria: pl.DataFrame) -> pl.DataFrame:
    """A criterion that a rater left blank counts as the submission's mean on it, never as zero."""
    points = pl.col("score") * pl.col("weight")
    if not criteria["assignment"].is_duplicated().any():
        return cells.select("review", points).sort("review")
    typical = criterion_means(cells, submissions, criteria).select(
        "item", "criterion", usual=pl.col("mean") * pl.col("weight"), criteria=pl.len().over("item")
    )
    blanks = pl.when(pl.len() < pl.col("criteria").first()).then(pl.col("total").first() - pl.col("usual").sum())
    return (
        cells.join(typical.with_columns(total=pl.col("usual").sum().over("item")), on=["item", "criterion"])
        .sort("review", "criterion")
        .group_by("review", maintain_order=True)
        .agg(points.sum() + blanks.otherwise(0))
    )
