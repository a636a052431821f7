"""From the readings of a course's comments, and its scores, to flags in order of importance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from consensus_grading.comments.centroids import Deviations, centroid_deviation
from consensus_grading.comments.lexicon import DIMENSIONS
from consensus_grading.comments.mismatch import share
from consensus_grading.comments.reasons import IMPORTANCE, Reason
from consensus_grading.consensus.arrays import Mask
from consensus_grading.consensus.cells import WORK

Grouping = Literal["score", "misalignment"]
REVIEW = [*WORK, "rater"]
FACTS = ["score", "reads_like", "telling", "expected", "others", "copies", "dimension", "direction", "typical", "spans"]
SPANS = pl.List(pl.List(pl.Int32))
SURPRISING = 2.5  # standard deviations
FAR = 0.25  # of the scale
MAX_NEIGHBOURS = 50  # other scores kept as evidence

_CORROBORATION = 15  # more where the other raters side with the words, and less where they side with the score


@dataclass(frozen=True)
class Findings:
    deviations: Deviations
    unusual: Mask
    in_points: bool  # or else the groups are in per cent of the scale
    flags: pl.DataFrame  # position (in `comments`; null for a review), the review, criterion, reason, priority, FACTS


def find_flags(
    comments: pl.DataFrame,
    scores: pl.DataFrame,
    reviews: pl.DataFrame,
    *,
    alpha: float | None = None,
    group_by: Grouping = "score",
) -> Findings:
    """All three tables have assignment, submission, rater and score. A null criterion stands for the whole review.

    comments: criterion, low, high, a reading (`terms` is not needed), `spans` (null unless it insults) and what
        `ScoreReader.compare` said.
    scores: criterion; every score that a comment could be compared with.
    reviews: low, high, grade, expected, surprise.
    """
    comments = comments.with_row_index("position")
    groups, in_points = _groups(comments, reviews, group_by)
    deviations = centroid_deviation(comments.select(DIMENSIONS).to_numpy(), groups, comments["words"])
    unusual = deviations.unusual(alpha)
    about = ["position", *REVIEW, "criterion", "score"]
    found = {
        Reason.INSULTING: comments.drop_nulls("spans").select(*about, "spans"),
        Reason.MISMATCH: _mismatches(comments, scores).select(*about, "reads_like", "telling", "others", "strength"),
        Reason.OUTLIER: _outliers(reviews, scores).select(*about[1:], "expected", "others", "strength"),
        Reason.PASTED: _pasted(comments).select(*about, "copies", strength=_saturating(pl.col("copies"))),
        Reason.EMPTY: comments.filter(pl.col("contentless"), pl.col("spans").is_null()).select(
            *about, strength=1 - share()
        ),
        Reason.SUBJECTIVITY: _unusual(comments, deviations, unusual).select(
            *about, "dimension", "direction", "typical", "strength"
        ),
    }
    flags = pl.concat(
        [
            table.with_columns(reason=pl.lit(reason.value), priority=pl.lit(IMPORTANCE[reason]))
            for reason, table in found.items()
        ],
        how="diagonal",
    ).with_columns(priority=(pl.col("priority") + pl.col("strength").fill_null(0)).round(3))
    flags = flags.sort("priority", *REVIEW, "position", descending=[True, False, False, False, False])
    return Findings(
        deviations, unusual, in_points, flags.select("position", *REVIEW, "criterion", "reason", "priority", *FACTS)
    )


def _groups(comments: pl.DataFrame, reviews: pl.DataFrame, group_by: Grouping) -> tuple[pl.Series, bool]:
    """Each comment's score or misalignment, and whether those are in points. Mixed scales need per cent."""
    if group_by == "score":
        table = comments.select("low", "high", points="score", percent=100 * share())
    else:
        gap = pl.col("score") - pl.col("grade")
        gaps = reviews.select(*REVIEW, "low", "high", points=gap, percent=100 * gap / (pl.col("high") - pl.col("low")))
        table = comments.select(REVIEW).join(gaps, on=REVIEW, how="left", maintain_order="left")
    in_points = table.select("low", "high").drop_nulls().n_unique() <= 1
    return table["points" if in_points else "percent"], in_points


def _saturating(value: pl.Expr) -> pl.Expr:
    """From 0 to 9: it orders the flags of one reason."""
    return 9 * value / (value + 5)


def _with_others(table: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    """Adds what the other raters gave the same work on the same criterion."""
    key = [*WORK, "criterion"]
    given = (
        scores.join(table, on=key, how="semi", nulls_equal=True)
        .sort("rater")
        .group_by(key)
        .head(MAX_NEIGHBOURS)
        .select(*key, other="rater", others="score")
    )
    others = (
        table.select(*key, "rater")
        .unique()
        .join(given, on=key, nulls_equal=True)
        .filter(pl.col("rater") != pl.col("other"))
        .group_by(*key, "rater")
        .agg(pl.col("others").sort())
    )
    return table.join(others, on=[*key, "rater"], how="left", nulls_equal=True)


def _mismatches(comments: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    table = _with_others(comments.filter(pl.col("telling").is_not_null()), scores)
    theirs = pl.col("others").list.median()
    side = ((theirs - pl.col("score")).abs() - (theirs - pl.col("reads_like")).abs()).sign().fill_null(0)
    return table.with_columns(strength=_saturating(pl.col("mismatch")) + _CORROBORATION * side)


def _outliers(reviews: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    """One stray score makes the rest look surprising too, so a score must stand apart from most of the others."""
    score, far = pl.col("score"), FAR * (pl.col("high") - pl.col("low"))
    table = reviews.filter(pl.col("surprise").abs() > SURPRISING, (score - pl.col("expected")).abs() >= far)
    table = _with_others(table.with_columns(criterion=pl.lit(None, scores.schema["criterion"])), scores)
    lower, upper = (pl.col("others").list.eval(pl.element().quantile(q, "nearest")).list.first() for q in (0.2, 0.8))
    apart = pl.max_horizontal(lower - score, score - upper) >= far
    return table.filter(pl.col("others").list.len() >= 2, apart).with_columns(
        strength=_saturating(pl.col("surprise").abs())
    )


def _pasted(comments: pl.DataFrame) -> pl.DataFrame:
    """A short remark repeats by chance. The longer it is, the fewer copies it takes, and at last anyone's count."""
    table = comments.filter(~pl.col("contentless"), pl.col("words") >= 3).filter(pl.col("fingerprint").is_duplicated())
    works, words = pl.struct(WORK).n_unique(), pl.col("words")
    copies = pl.when(words >= 20).then(works.over("fingerprint")).otherwise(works.over("fingerprint", "rater"))
    return table.with_columns(copies=copies).filter(pl.col("copies") >= pl.when(words >= 8).then(2).otherwise(3))


def _unusual(comments: pl.DataFrame, deviations: Deviations, unusual: Mask) -> pl.DataFrame:
    rows = np.flatnonzero(unusual)
    # Nearer to a lexicon means more of its kind of word.
    nearer = deviations.centroids.select(DIMENSIONS).to_numpy()[deviations.group[rows]] - deviations.vectors[rows]
    dimension = abs(nearer).argmax(axis=1)
    return comments[rows].with_columns(
        dimension=pl.Series(DIMENSIONS).gather(dimension),
        direction=np.sign(nearer[np.arange(len(rows)), dimension]),
        typical=_typical(comments, deviations, unusual).gather(rows),
        strength=_saturating(pl.lit(pl.Series(deviations.standard[rows].clip(0)))),
    )


def _typical(comments: pl.DataFrame, deviations: Deviations, unusual: Mask) -> pl.Series:
    """For each comment, the position of the ordinary one nearest to its centroid: with the same score, if any has."""
    table = comments.select("position", "score", "contentless", "spans").with_columns(
        group=deviations.group, deviation=deviations.deviation, unusual=unusual
    )
    ordinary = ~pl.col("contentless") & ~pl.col("unusual") & pl.col("spans").is_null()
    nearest = pl.col("position").filter(ordinary).sort_by(pl.col("deviation").filter(ordinary)).first()
    return table.select(pl.coalesce(nearest.over("group", "score"), nearest.over("group"))).to_series()
