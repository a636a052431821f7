"""Where in the rubric each rater is high or low."""

import polars as pl


def criterion_bias(scores: pl.DataFrame) -> pl.DataFrame:
    """From rows of `assignment, submission, criterion, rater, score`, each rater beside the others on the same work.

    `bias` is the plain difference, in the criterion's own points. Work that nobody else scored is left out.
    """
    cell, score = ["assignment", "submission", "criterion"], pl.col("score")
    return (
        scores.filter(pl.len().over(cell) > 1)
        .with_columns(others=(score.sum().over(cell) - score) / (pl.len().over(cell) - 1))
        .drop_nulls("rater")
        .group_by("rater", "assignment", "criterion")
        .agg(ratings=pl.len(), observed_average=score.mean(), others_average=pl.col("others").mean())
        .with_columns(bias=pl.col("observed_average") - pl.col("others_average"))
        .sort("rater", "assignment", "criterion")
    )
