"""A grade for reviewing, from completion, agreement on order and helpfulness. Every part runs from 0 to 1.

Closeness to other reviewers alone would reward giving everyone the class average. So agreement on order asks whether
a reviewer puts stronger work above weaker work, which no one can do without reading it, and which a steady habit of
marking high or low does not change.
"""

import polars as pl

from consensus_grading.consensus.scale import Scale

FOR_FINISHING, FOR_ORDER, FOR_HELPFULNESS = 0.3, 0.5, 0.2
# Other reviewers err too, so this much agreement on the order earns full marks.
GOOD_ORDER = 0.85
# Benefit of the doubt for each review after the first, in the class's usual disagreements.
ALLOWANCE = 0.75
# A reviewer loses nothing up to the first multiple of the class's usual disagreement, and everything at the second.
NEAR, FAR = 2.0, 5.0
# The least that counts as a usual disagreement, as a share of the scale.
MIN_DISAGREEMENT = 0.04
# With fewer other reviews of the same works, only that part of a loss is taken. A staff grade counts as several.
ENOUGH_WITNESSES, STAFF_WITNESSES = 8, 3


def reviewing_grades(
    counts: pl.DataFrame, reviews: pl.DataFrame, scale: Scale, votes: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Add `completion`, `order_agreement`, `helpfulness` and `share` to `counts`, of `rater`, `asked` and `done`.

    `reviews` and `votes` are as for `order_agreement` and `helpfulness`. A part that cannot be judged is null,
    and earns full marks in `share`.
    """
    table = counts.join(order_agreement(reviews, scale), on="rater", how="left")
    if votes is None:
        table = table.with_columns(helpfulness=pl.lit(None, pl.Float64))
    else:
        table = table.join(helpfulness(votes), on="rater", how="left")
    quality = (
        FOR_FINISHING
        + FOR_ORDER * pl.col("order_agreement").fill_null(1)
        + FOR_HELPFULNESS * pl.col("helpfulness").fill_null(1)
    )
    completion = pl.when(pl.col("asked") > 0).then((pl.col("done") / pl.col("asked")).clip(0, 1))
    share = pl.when(pl.col("asked") > 0).then(completion * quality).otherwise(1.0)
    return table.with_columns(completion=completion, share=share.round(2))


def order_agreement(reviews: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    """`rater` and `order_agreement`, from one assignment's `Consensus.reviews`. `staff` may hold staff grades."""
    judged = _with_reference(reviews).filter(pl.col("witnesses") > 0)
    gap = pl.col("score") - pl.col("reference")

    def ordered_by(name: str) -> pl.Expr:
        """The sum over all pairs of works of their difference, signed by the order that this column gives them."""
        return (pl.col("reference") * (2 * pl.col(name).rank() - pl.len() - 1)).sum()

    raters = judged.group_by("rater").agg(
        count=pl.len(),
        witnesses=pl.col("witnesses").sum(),
        agreed=ordered_by("score"),
        possible=ordered_by("reference"),
        # Grading corrects a steady habit, so most of it is forgiven here.
        distance=((gap - gap.sum() / (pl.len() + 1)) ** 2).mean().sqrt(),
    )
    usual = pl.col("distance").median().clip(MIN_DISAGREEMENT * scale.span)
    allowance = ALLOWANCE * usual * (pl.col("count") - 1)
    order = ((pl.col("agreed") + allowance) / (pl.col("possible") + allowance)).fill_nan(1)
    closeness = (FAR - pl.col("distance") / usual) / (FAR - NEAR)
    loss = 1 - (order / GOOD_ORDER).clip(0, 1) * closeness.clip(0, 1)
    return raters.select("rater", order_agreement=1 - loss * (pl.col("witnesses") / ENOUGH_WITNESSES).clip(0, 1))


def _with_reference(reviews: pl.DataFrame) -> pl.DataFrame:
    """What each work is worth, and on how many `witnesses` besides the reviewer that rests.

    It is the staff's grade, or else the median of the corrected scores. The reviewer's own is among them, since the
    median of two others would be their mean, which either one could drag anywhere.
    """
    table = reviews.with_columns(
        reference=pl.col("corrected").median().over("submission"), witnesses=pl.len().over("submission") - 1
    )
    if "staff" not in reviews.columns:
        return table
    # Staff may mark lower than the whole class, which must not change the order of checked and unchecked work.
    level = (pl.col("corrected") - pl.col("staff")).mean()
    return table.with_columns(
        reference=pl.coalesce(pl.col("staff") + level, "reference"),
        witnesses=pl.col("witnesses") + STAFF_WITNESSES * pl.col("staff").is_not_null(),
    )


def helpfulness(votes: pl.DataFrame) -> pl.DataFrame:
    """`rater` and `helpfulness`, from `rater`, `submission`, `value` (0 to 1) and `strict`.

    `strict` says that the review's score was below the work's grade. Against spite, a poor vote is left out if the
    review was strict, or if the work's authors found none of several reviews any help. Each reviewer's lowest
    remaining vote is then raised to full marks. A team has one vote, its mean.
    """
    value = pl.col("value")
    by_work = votes.group_by("rater", "submission").agg(value.mean(), pl.col("strict").any())
    against_all = (value.max().over("submission") == 0) & (pl.len().over("submission") > 1)
    counted = by_work.filter(~(pl.col("strict") & (value < 1)) & ~against_all)
    return counted.group_by("rater").agg(helpfulness=(value.sum() - value.min() + 1) / pl.len())
