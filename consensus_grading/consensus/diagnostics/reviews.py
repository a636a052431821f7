"""Each review beside the other reviews of the same work."""

import polars as pl

from consensus_grading import Consensus
from consensus_grading.consensus.cells import WORK
from consensus_grading.consensus.diagnostics.evidence import MIN_NOISE, is_surprising
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _


def scale_of(consensus: Consensus, assignment: object) -> tuple[float, float]:
    for name, low, high in consensus.assignments.select("assignment", "low", "high").iter_rows():
        if name == assignment:
            return low, high
    raise InputError(_("There are no ratings for the assignment %(assignment)s.") % {"assignment": assignment})


def within(assignment: object) -> pl.Expr:
    """Selects one assignment's rows, or for None every row."""
    return pl.lit(True) if assignment is None else pl.col("assignment") == pl.lit(assignment)


def unexplained() -> pl.Expr:
    """A review's squared distance from its expected score, less the part that is the other raters' noise."""
    return (pl.col("score") - pl.col("expected")) ** 2 * (1 - 1 / pl.len().over(WORK))


def compared_reviews(consensus: Consensus) -> pl.DataFrame:
    """Adds, as shares of the scale: the `share` given, the mean of the `others`, and the `gap` between the two.

    `spread` is the variance of that gap, in units of one rating's variance. `misfit` is the squared error of
    the expected score, with 1 for the assignment's mean. Unlike `surprise`, it makes no allowance for a noisy rater.
    """
    share, count = pl.col("share"), pl.len().over(WORK)
    return (
        consensus.reviews.lazy()
        .join(consensus.assignments.lazy().select("assignment", "low", "high"), on="assignment", maintain_order="left")
        .with_columns(span=pl.col("high") - pl.col("low"))
        .with_columns(share=(pl.col("score") - pl.col("low")) / pl.col("span"), peers=count - 1)
        .with_columns(others=pl.when(pl.col("peers") > 0).then((share.sum().over(WORK) - share) / pl.col("peers")))
        .with_columns(gap=share - pl.col("others"), spread=1 + 1 / pl.col("peers"))
        .with_columns(misfit=(unexplained() / pl.col("span") ** 2))
        .with_columns(pl.col("misfit") / pl.col("misfit").mean().over("assignment").clip(MIN_NOISE**2))
        .collect()
    )


def rater_trend(consensus: Consensus) -> pl.DataFrame:
    """Per rater and assignment: `ratings`, and the mean `gap` from the other raters, in points and as a `share`."""
    return (
        compared_reviews(consensus)
        .group_by("rater", "assignment")
        .agg(ratings=pl.len(), gap=(pl.col("gap") * pl.col("span")).mean(), share=pl.col("gap").mean())
        .sort("rater", "assignment")
    )


def surprising_ratings(consensus: Consensus, assignment: object = None) -> pl.DataFrame:
    """The reviews that neither the other raters nor the rater's own habits explain, the most surprising first."""
    return (
        consensus.reviews.filter(within(assignment), is_surprising(pl.col("surprise")))
        .select(*WORK, "rater", "score", "expected", "surprise")
        .sort(-pl.col("surprise").abs(), *WORK, "rater")
    )
