"""Ratings in, grades out."""

from dataclasses import replace

import numpy as np
import polars as pl

from consensus_grading.consensus import model
from consensus_grading.consensus.arrays import Floats, extremes, sums
from consensus_grading.consensus.cells import WORK
from consensus_grading.consensus.estimate import Z_90, Estimate
from consensus_grading.consensus.methods import DEFAULT_METHOD, METHODS
from consensus_grading.consensus.ratings import Ratings, peer_rows
from consensus_grading.consensus.result import Consensus
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.consensus.staff import Checks, read_checks
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MOST_LIFT = 0.15  # How far above its highest score peers alone can put a grade, as a share of the scale.


def grade(
    ratings: pl.DataFrame,
    rubric: Rubrics,
    *,
    staff: pl.DataFrame | None = None,
    practice: pl.DataFrame | None = None,
    method: str = DEFAULT_METHOD,
) -> Consensus:
    """Grade a course. docs/library.md describes the tables."""
    if method not in METHODS:
        raise InputError(_("There is no grading method named “%(name)s”.") % {"name": method})
    coded = Ratings.from_rows(peer_rows(ratings, rubric), rubric)
    checks = None if staff is None or staff.is_empty() else read_checks(staff, coded, rubric)
    estimate = model.fit(coded.item, coded.rater, coded.share, coded.item_assignment, len(coded.raters))
    if method in ("mean", "median"):
        plain = coded.item_mean if method == "mean" else coded.item_median
        estimate = replace(estimate, quality=(plain - coded.item_low) / coded.item_span)
    return Consensus(_with_checks(_peer_grades(coded, estimate), checks), method, coded, estimate, checks)


def _peer_grades(ratings: Ratings, estimate: Estimate) -> pl.DataFrame:
    items, item = len(ratings.submissions), ratings.item
    least, greatest = extremes(item, ratings.share, items)
    greatest = np.where(greatest > 0, np.minimum(greatest + MOST_LIFT, 1), 0)

    def points(share: Floats) -> Floats:
        return (ratings.item_low + ratings.item_span * share).clip(ratings.item_low, ratings.item_high)

    pull = sums(item, estimate.slope * (ratings.share - estimate.offset) / estimate.scatter, items)
    corrected = points((pull / sums(item, estimate.slope**2 / estimate.scatter, items)).clip(least, greatest))
    final, reach = points(estimate.quality.clip(least, greatest)), Z_90 * np.sqrt(estimate.variance)
    return ratings.submissions.with_columns(
        grade=final,
        low=np.minimum(points(estimate.quality - reach), final),
        high=np.maximum(points(estimate.quality + reach), final),
        mean=ratings.item_mean,
        median=ratings.item_median,
        ratings=ratings.item_reviews,
        reviewer_step=corrected - ratings.item_mean,
        class_step=final - corrected,
        staff_step=0.0,
        checked=False,
        check_priority=estimate.variance,
    )


def _with_checks(grades: pl.DataFrame, checks: Checks | None) -> pl.DataFrame:
    """A staff grade is final for its submission."""
    if checks is None:
        return grades
    staff, checked = checks.grades.select(*WORK, "staff"), pl.col("staff").is_not_null()
    return (
        grades.cast(staff.select(WORK).schema)
        .join(staff, on=WORK, how="full", coalesce=True)
        .with_columns(
            *(pl.coalesce("staff", name).alias(name) for name in ("grade", "low", "high")),
            pl.col("ratings", "reviewer_step", "class_step").fill_null(0),
            staff_step=pl.when(checked).then(pl.col("staff") - pl.col("grade").fill_null(0)).otherwise("staff_step"),
            checked=checked,
            check_priority=pl.when(checked).then(0.0).otherwise("check_priority"),
        )
        .drop("staff")
        .sort(WORK)
    )
