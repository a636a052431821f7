"""The outcome of grading, as tables in points on each assignment's own scale."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from consensus_grading.consensus.arrays import Mask, counts, means, sums
from consensus_grading.consensus.calibration import Calibrated
from consensus_grading.consensus.cells import WORK
from consensus_grading.consensus.estimate import Z_90, Convergence, Estimate
from consensus_grading.consensus.gaps import Gaps
from consensus_grading.consensus.held_out import held_out
from consensus_grading.consensus.methods import DEFAULT_METHOD
from consensus_grading.consensus.ratings import Ratings
from consensus_grading.consensus.staff import Checks

VERSION = "2"  # Rises whenever the same input would give other grades.


@dataclass(frozen=True)
class Consensus:
    """docs/library.md describes each table."""

    grades: pl.DataFrame
    method: str
    ratings: Ratings = field(repr=False)
    estimate: Estimate = field(repr=False)
    checks: Checks | None = field(repr=False)
    gaps: Gaps | None = field(repr=False, default=None)
    calibrated: Calibrated | None = field(repr=False, default=None)
    version: str = VERSION

    @property
    def convergence(self) -> Convergence | None:
        """None with no ratings, and for the paper's models, which raise FitError instead."""
        return self.estimate.convergence

    @property
    def held(self) -> pl.DataFrame:
        """The criteria that nobody scored, for each submission that therefore has no grade."""
        return self.gaps.held if self.gaps else self.grades.select(WORK).clear().with_columns(criterion=pl.lit(""))

    @cached_property
    def held_out(self) -> pl.DataFrame:
        """Each check of peer-rated work, beside the grade that the work would have had without it."""
        return held_out(self.ratings, self.calibrated, moves_grades=self.method == DEFAULT_METHOD)

    @cached_property
    def criteria(self) -> pl.DataFrame:
        return self.gaps.add_criteria(self._peer_criteria()) if self.gaps else self._peer_criteria()

    def _peer_criteria(self) -> pl.DataFrame:
        """A grade's move falls first on the criteria that its raters disputed, so that a unanimous score stays."""
        score, ids, key = pl.col("score"), self.grades.select(WORK).schema, ["item", "criterion"]
        given = self.ratings.cells.group_by(key).agg(least=score.min(), greatest=score.max())
        table = (
            self.ratings.criterion_means.cast(ids)
            .join(given, on=key, how="left", maintain_order="left")
            .join(
                self.grades.select(*WORK, total=pl.col("grade") - pl.col("staff_part")), on=WORK, maintain_order="left"
            )
            .with_columns(pl.col("least", "greatest").fill_null(pl.col("mean")), grade="mean")
        )
        in_class = ["assignment", "criterion"]
        for floor, ceiling in (
            (pl.col("least"), pl.col("greatest")),
            (pl.col("least").min().over(in_class), pl.col("greatest").max().over(in_class)),
            (pl.col("low"), pl.col("high")),
        ):
            table = _moved_towards_total(table.with_columns(floor=floor, ceiling=ceiling))
        table = table.select(*WORK, "criterion", pl.col("grade").clip("low", "high"), "mean")
        if self.checks is None:
            return table
        key = [*WORK, "criterion"]
        table = table.join(self.checks.criteria, on=key, how="full", coalesce=True, maintain_order="left_right")
        return table.select(*key, pl.coalesce("staff", "grade").alias("grade"), "mean").sort(WORK, maintain_order=True)

    @cached_property
    def reviews(self) -> pl.DataFrame:
        ratings, estimate, item = self.ratings, self.estimate, self.ratings.item
        items, low, span = len(ratings.submissions), ratings.item_low[item], ratings.item_span[item]
        shown, say = estimate.corrected_and_weight(ratings)
        corrected = (ratings.share - estimate.offset) / estimate.slope
        weight = estimate.slope**2 / estimate.scatter
        total = sums(item, weight, items)[item]
        others = np.where(ratings.item_reviews[item] > 1, total - weight, np.nan)
        theirs = (sums(item, weight * corrected, items)[item] - weight * corrected) / others
        expected = (estimate.offset + estimate.slope * theirs).clip(0, 1)
        return ratings.submissions[item].with_columns(
            rater=ratings.raters.gather(ratings.rater),
            score=ratings.score,
            corrected=ratings.score + span * (shown - ratings.share),
            weight=say,
            expected=pl.Series(low + span * expected, nan_to_null=True),
            surprise=pl.Series(
                (ratings.share - expected) / np.sqrt(estimate.scatter + estimate.slope**2 / others), nan_to_null=True
            ),
        )

    @cached_property
    def raters(self) -> pl.DataFrame:
        return self._raters(np.ones(len(self.ratings.item), bool))

    def raters_for(self, assignment: object) -> pl.DataFrame:
        """The raters of one assignment, with what the whole course says about them, in that assignment's points."""
        return self._raters((self.ratings.submissions["assignment"] == assignment).to_numpy()[self.ratings.item])

    def _raters(self, chosen: Mask) -> pl.DataFrame:
        ratings, estimate = self.ratings, self.estimate
        rater, raters = ratings.rater[chosen], len(ratings.raters)
        span = means(rater, ratings.item_span[ratings.item[chosen]], raters)
        reach = Z_90 * np.sqrt(estimate.bias_variance)
        return pl.DataFrame(
            {
                "rater": ratings.raters,
                "ratings": counts(rater, raters),
                "bias": span * estimate.bias,
                "bias_low": span * (estimate.bias - reach),
                "bias_high": span * (estimate.bias + reach),
                "competence": estimate.competence,
            }
        ).filter(pl.col("ratings") > 0, pl.col("rater").is_not_null())

    def next_checks(self, count: int) -> pl.DataFrame:
        """The submissions that staff should grade next, `count` for each assignment, without their peer grades."""
        waiting = self.grades.filter(~pl.col("checked")).sort("check_priority", descending=True, maintain_order=True)
        ranked = waiting.select(*WORK, rank=pl.int_range(1, pl.len() + 1).over("assignment"))
        return ranked.filter(pl.col("rank") <= count).sort("assignment", "rank")

    @cached_property
    def assignments(self) -> pl.DataFrame:
        ratings = self.ratings
        noise = self.estimate.noise * [scale.span for scale in ratings.scales]
        table = _ranges(ratings).with_columns(noise=noise).cast(self.grades.select("assignment").schema)
        if self.checks is not None:
            table = pl.concat([table, _ranges(self.checks.marks)], how="diagonal").unique("assignment", keep="first")
        checks = self.grades.group_by("assignment").agg(
            checks=pl.col("checked").sum().cast(pl.Int64),
            class_shift=pl.col("staff_step").filter(~pl.col("checked")).mean().fill_null(0),
            average_move=(pl.col("grade") - pl.col("mean")).mean().fill_null(0),
        )
        converged = self.convergence is None or self.convergence.converged
        table = table.join(checks, on="assignment", how="left").with_columns(pl.col(checks.columns[1:]).fill_null(0))
        table = table.with_columns(converged=converged).sort("assignment")
        return self.gaps.add_ranges(table) if self.gaps else table


def _moved_towards_total(criteria: pl.DataFrame) -> pl.DataFrame:
    """Each criterion goes the same share of the way to its floor or its ceiling, and no further."""
    grade, weight, move, room = pl.col("grade"), pl.col("weight"), pl.col("move"), pl.col("room")
    return (
        criteria.with_columns(move=pl.col("total") - (grade * weight).sum().over("item"))
        .with_columns(room=pl.when(move > 0).then("ceiling").otherwise("floor") - grade)
        .with_columns(grade + room * (move / (room * weight).sum().over("item")).fill_nan(0).clip(0, 1))
    )


def _ranges(ratings: Ratings) -> pl.DataFrame:
    return ratings.assignments.to_frame().with_columns(
        low=np.array([scale.low for scale in ratings.scales], float),
        high=np.array([scale.high for scale in ratings.scales], float),
    )
