"""How far one assignment's ratings can be trusted, and where they cannot."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from consensus_grading import Consensus
from consensus_grading.consensus.diagnostics import evidence
from consensus_grading.consensus.diagnostics.reviews import scale_of, unexplained, within
from consensus_grading.consensus.links import linked_groups

GOOD_RELIABILITY = 0.8
# Scores closer than this share of the scale are no dispute, however well the rest of the class agrees.
WIDE_RANGE = 0.2
MAX_LISTED = 50
EXAMPLES = 5


@dataclass(frozen=True)
class Disputed:
    submission: Any
    grade: float
    ratings: int
    lowest: float
    highest: float


@dataclass(frozen=True)
class Group:
    """Submissions that are linked by raters, here or in another assignment of the course."""

    submissions: int
    raters: int
    mean: float
    examples: list[Any]


@dataclass(frozen=True)
class ClassReport:
    """Holds plain values only, so `dataclasses.asdict` gives JSON. Lists keep their first 50 entries."""

    low: float
    high: float
    submissions: int
    raters: int
    ratings: int
    reliability: float | None
    single_reliability: float | None
    ratings_needed: int | None
    margin: float | None
    hard_to_grade_count: int
    hard_to_grade: list[Disputed]
    group_count: int
    groups: list[Group]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "ClassReport":
        hard_to_grade = [Disputed(**row) for row in stored["hard_to_grade"]]
        return cls(**{**stored, "hard_to_grade": hard_to_grade, "groups": [Group(**row) for row in stored["groups"]]})


def class_report(consensus: Consensus, assignment: object) -> ClassReport:
    return class_reports(consensus, [assignment])[0]


def class_reports(consensus: Consensus, assignments: Iterable[object]) -> list[ClassReport]:
    reviews = consensus.reviews.with_columns(group=linked_groups(consensus.ratings.rater, consensus.ratings.item))
    return [_report(consensus, assignment, reviews.filter(within(assignment))) for assignment in assignments]


def _report(consensus: Consensus, assignment: object, reviews: pl.DataFrame) -> ClassReport:
    low, high = scale_of(consensus, assignment)
    grades = consensus.grades.filter(within(assignment))
    score = pl.col("score")
    work = (
        reviews.with_columns(disagreement=unexplained())
        .group_by("submission")
        .agg(
            ratings=pl.len(),
            mean=score.mean(),
            variance=score.var(),
            disagreement=pl.col("disagreement").mean(),
            lowest=score.min(),
            highest=score.max(),
        )
    )
    single, reliability = _reliability(work, high - low)
    needed = None
    if single:
        # The Spearman-Brown formula, solved for the number of ratings.
        needed = max(1, math.ceil(GOOD_RELIABILITY / (1 - GOOD_RELIABILITY) * (1 - single) / single - 1e-9))
    disputed = _disputed(work.join(grades.select("submission", "grade"), on="submission"), high - low)
    groups = _groups(reviews)
    return ClassReport(
        low=low,
        high=high,
        submissions=work.height,
        raters=reviews["rater"].n_unique(),
        ratings=reviews.height,
        reliability=reliability,
        single_reliability=single,
        ratings_needed=needed,
        margin=grades.filter(~pl.col("checked")).select(((pl.col("high") - pl.col("low")) / 2).median()).item(),
        hard_to_grade_count=disputed.height,
        hard_to_grade=[Disputed(**row) for row in disputed.head(MAX_LISTED).iter_rows(named=True)],
        group_count=groups.height,
        groups=[Group(**row) for row in groups.head(MAX_LISTED).iter_rows(named=True)],
    )


def _reliability(work: pl.DataFrame, span: float) -> tuple[float | None, float | None]:
    """The one-way intraclass correlations of one rating and of the plain mean, for unequal numbers of ratings."""
    count, mean, variance = (
        work[name].fill_null(0).to_numpy().astype(float) for name in ("ratings", "mean", "variance")
    )
    if len(count) < 3 or count.sum() - len(count) < 2:
        return None, None
    inside = np.average(variance, weights=count - 1)
    between = count @ (mean - np.average(mean, weights=count)) ** 2 / (len(count) - 1)
    if inside + between < (1e-9 * span) ** 2:
        return None, None
    typical_count = (count.sum() - count @ count / count.sum()) / (len(count) - 1)
    true = max(between - inside, 0) / typical_count
    return float(true / (true + inside)), float(true / (true + inside * np.mean(1 / count)))


def _disputed(work: pl.DataFrame, span: float) -> pl.DataFrame:
    """Work whose scores differ more than the class's do, even after each rater is corrected."""
    freedom, disagreement = pl.col("ratings") - 1, pl.col("disagreement")
    noise = ((freedom * disagreement).sum() / freedom.sum()).clip((evidence.MIN_NOISE * span) ** 2)
    return (
        work.drop_nulls("disagreement")
        .with_columns(strength=evidence.normal_from_f(disagreement / noise, freedom, freedom.sum()))
        .filter(pl.col("strength") > evidence.DISPUTED, pl.col("highest") - pl.col("lowest") >= WIDE_RANGE * span)
        .sort(-pl.col("strength"), "submission")
        .select("submission", "grade", "ratings", "lowest", "highest")
    )


def _groups(reviews: pl.DataFrame) -> pl.DataFrame:
    return (
        reviews.group_by("group")
        .agg(
            submissions=pl.col("submission").n_unique(),
            raters=pl.col("rater").n_unique(),
            mean=pl.col("score").mean(),
            examples=pl.col("submission").unique().sort().head(EXAMPLES),
        )
        .sort(-pl.col("submissions").cast(pl.Int64), pl.col("examples").list.first())
        .drop("group")
    )
