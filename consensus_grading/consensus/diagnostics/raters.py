"""One row for each rater: what they gave, how it compares, and the labels that the evidence supports."""

import polars as pl

from consensus_grading import Consensus
from consensus_grading.consensus.diagnostics import evidence
from consensus_grading.consensus.diagnostics.reviews import compared_reviews, within

COLUMNS = (
    *("rater", "ratings", "bias", "bias_low", "bias_high", "competence", "label"),
    *("observed_average", "others_average", "fair_average", "gap", "misfit", "erratic", "agreement", "distance"),
    *("lowest", "highest", "scale_use", "top_share", "same_score", "change", "changed", "surprising"),
    *("course_ratings", "course_gap", "why_no_label"),
)
MIN_TO_COMPARE = 3
ABOUT = 0.9


def rater_report(consensus: Consensus, assignment: object = None) -> pl.DataFrame:
    """The raters of one assignment, or of the whole course. docs/checking.md explains each column.

    Bias and labels always draw on the whole course. The other columns describe the chosen ratings.
    """
    raters = consensus.raters if assignment is None else consensus.raters_for(assignment)
    reviews = compared_reviews(consensus)
    chosen = reviews.filter(within(assignment))
    low, span, leaning = pl.col("low"), pl.col("span"), pl.col("leaning")
    noticeable = pl.col("bias").abs() >= evidence.NOTICEABLE * span
    bias, label = pl.col("bias"), pl.col("label")
    model_is_sure = (pl.col("bias_low") > 0) | (pl.col("bias_high") < 0)
    # A reader would wonder at a bias that is about as large as a labelled one, or whose range leaves out zero.
    stands_out = model_is_sure | (bias.abs() >= ABOUT * bias.abs().filter(label.is_not_null()).min())
    class_average = low + span * chosen.select(pl.col("share").mean().fill_null(0)).item()
    return (
        raters.lazy()
        .drop("ratings")
        .join(_habits(chosen.lazy()), on="rater", maintain_order="left")
        .join(_tests(reviews.lazy()), on="rater", how="left", maintain_order="left")
        .with_columns(
            pl.col("observed_average", "others_average", "lowest", "highest") * span + low,
            pl.col("gap", "distance", "change", "course_gap") * span,
            pl.col("course_ratings").fill_null(0),
            pl.col("erratic", "changed").fill_null(False),
            fair_average=(class_average + pl.col("bias")).clip(low, low + span),
            # The model and the plain comparison with the other raters must both say so.
            label=pl.when(noticeable, pl.col("bias_low") > 0, leaning > evidence.LEANING)
            .then(pl.lit("lenient"))
            .when(noticeable, pl.col("bias_high") < 0, leaning < -evidence.LEANING)
            .then(pl.lit("harsh")),
        )
        .with_columns(
            why_no_label=pl.when(label.is_null(), stands_out).then(
                pl.when(~noticeable)
                .then(pl.lit("small"))
                .when(~model_is_sure)
                .then(pl.lit("range"))
                .otherwise(pl.lit("gaps"))
            )
        )
        .select(COLUMNS)
        .collect()
    )


def _habits(reviews: pl.LazyFrame) -> pl.LazyFrame:
    share, others, surprise = pl.col("share"), pl.col("others"), pl.col("surprise")
    enough = pl.col("compared") >= MIN_TO_COMPARE
    comparable = enough & (pl.col("others_spread") > 1e-6)
    return (
        reviews.with_columns(own=pl.when(others.is_not_null()).then(share))
        .with_columns(product=pl.col("own") * others)
        .group_by("rater")
        .agg(
            pl.col("low", "span").mean(),
            ratings=pl.len(),
            compared=others.count(),
            observed_average=share.mean(),
            others_average=others.mean(),
            misfit=pl.col("misfit").mean(),
            gap=pl.col("gap").mean(),
            distance=pl.col("gap").abs().mean(),
            lowest=share.min(),
            highest=share.max(),
            top_share=(share > 1 - 1e-9).mean(),
            surprising=evidence.is_surprising(surprise).sum(),
            own_spread=pl.col("own").std(ddof=0),
            others_spread=others.std(ddof=0),
            covariance=pl.col("product").mean() - pl.col("own").mean() * others.mean(),
        )
        .with_columns(
            agreement=pl.when(comparable, pl.col("own_spread") > 1e-6).then(
                (pl.col("covariance") / pl.col("own_spread") / pl.col("others_spread")).clip(-1, 1)
            ),
            scale_use=pl.when(comparable).then(pl.col("own_spread") / pl.col("others_spread")),
            same_score=(pl.col("ratings") >= MIN_TO_COMPARE) & (pl.col("highest") - pl.col("lowest") < 1e-9),
        )
    )


def _tests(reviews: pl.LazyFrame) -> pl.LazyFrame:
    """An analysis of variance of each rater's gaps from the others, within and between assignments."""
    gap, weight, freedom, squares = pl.col("gap"), pl.col("weight"), pl.col("freedom"), pl.col("squares")
    noise, total, steps = pl.col("noise"), pl.col("total"), pl.col("steps")
    cells = (
        reviews.drop_nulls("gap")
        .with_columns(weight=1 / pl.col("spread"))
        .group_by("rater", "assignment")
        .agg(
            weight.sum(),
            gaps=gap.sum(),
            misfit=pl.col("misfit").sum(),
            total=(weight * gap).sum(),
            raw=(weight * gap**2).sum(),
            freedom=pl.len() - 1,
        )
        .with_columns(gap=total / weight, squares=(pl.col("raw") - total**2 / weight).clip(0))
        # Noise is the scatter around each rater's own mean gap. One raw gap stands in where nobody rated twice.
        .with_columns(
            noise=((squares.sum() + pl.col("raw").sum() / (freedom + 1).sum()) / (freedom.sum() + 1))
            .over("assignment")
            .clip(evidence.MIN_NOISE**2),
            class_freedom=freedom.sum() + 1,
        )
    )
    typical = pl.col("class_freedom").clip(upper_bound=evidence.TYPICAL_RATINGS)
    own_freedom, own_noise = pl.col("own_freedom"), pl.col("own_noise")
    between = (pl.col("between") - total**2 / weight) / steps
    scatter = squares / freedom
    # Raw gaps also scatter when the other raters are biased, so the model must find the rater erratic too.
    unexplained = pl.col("misfit") / (freedom + steps + 1)
    return (
        cells.with_columns(weight / noise, total / noise, squares / noise)
        .group_by("rater")
        .agg(
            pl.col("weight", "total", "squares", "freedom", "misfit").sum(),
            pl.col("class_freedom").first(),
            between=(total * gap).sum(),
            course_ratings=(freedom + 1).sum(),
            course_gap=pl.col("gaps").sum() / (freedom + 1).sum(),
            steps=pl.len() - 1,
            change=pl.when(pl.len() > 1).then(gap.max() - gap.min()),
        )
        .with_columns(own_freedom=typical + freedom, own_noise=(typical + squares) / (typical + freedom))
        .select(
            "rater",
            "change",
            "course_ratings",
            "course_gap",
            leaning=evidence.normal_from_t(total / (weight * own_noise).sqrt(), own_freedom),
            # Real scores have heavier tails than the normal curve, so the class's noise is never taken as exact.
            erratic=pl.when(freedom >= MIN_TO_COMPARE - 1, scatter >= 2, unexplained >= 2).then(
                evidence.normal_from_f(scatter, freedom, pl.col("class_freedom").clip(upper_bound=60))
                > evidence.ERRATIC
            ),
            changed=pl.when(steps > 0, pl.col("change") >= 2 * evidence.NOTICEABLE).then(
                evidence.normal_from_f(between / own_noise, steps, own_freedom) > evidence.CHANGED
            ),
        )
    )
