"""Flags for a whole table of ratings, in one call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from consensus_grading.comments.analyser import Analyser
from consensus_grading.comments.flags import FACTS, REVIEW, Findings, Grouping, find_flags
from consensus_grading.comments.lexicon import DIMENSIONS
from consensus_grading.comments.mismatch import ScoreReader
from consensus_grading.comments.profiles import Overview, overview, rater_profiles
from consensus_grading.comments.reasons import Reason, Skipped, explain, split_at, telling_spans
from consensus_grading.consensus.cells import WORK
from consensus_grading.consensus.grading import grade
from consensus_grading.consensus.ratings import only_assignment
from consensus_grading.consensus.result import Consensus
from consensus_grading.consensus.scale import Rubrics

_FLAG = [*REVIEW, "criterion", "reason"]


@dataclass(frozen=True)
class CommentReport:
    """docs/comments.md describes each table."""

    comments: pl.DataFrame
    findings: Findings = field(repr=False)
    analyser: Analyser = field(repr=False)

    @cached_property
    def flags(self) -> pl.DataFrame:
        flags = self.findings.flags
        return flags.select(
            *REVIEW,
            "criterion",
            "score",
            self.comments["comment"].gather(flags["position"]),
            "reason",
            pl.col("reason").replace_strict({reason.value: reason.kind for reason in Reason}).alias("kind"),
            "priority",
            pl.Series("evidence", [explain(flag["reason"], flag) for flag in flags.iter_rows(named=True)], pl.String),
        )

    @property
    def profile(self) -> pl.DataFrame:
        return self.findings.deviations.centroids

    @cached_property
    def raters(self) -> pl.DataFrame:
        return rater_profiles(self.findings.deviations, self.comments["rater"])

    @cached_property
    def overview(self) -> Overview:
        return overview(self.findings.deviations, self.findings.unusual)

    def marked(self, flag: Mapping[str, Any]) -> list[tuple[str, bool]]:
        """The comment of a row of `flags`, in pieces, each with whether it is a telling word."""
        text = flag["comment"] or ""
        facts = self.findings.flags.select(FACTS).row(self._rows[tuple(flag[name] for name in _FLAG)], named=True)
        return split_at(text, telling_spans(self.analyser, text, flag["reason"], facts))

    @cached_property
    def _rows(self) -> dict[tuple[Any, ...], int]:
        return {key: row for row, key in enumerate(self.findings.flags.select(_FLAG).iter_rows())}


def flag_comments(
    ratings: pl.DataFrame,
    rubric: Rubrics,
    analyser: Analyser | None = None,
    *,
    consensus: Consensus | None = None,
    alpha: float | None = None,
    group_by: Grouping = "score",
) -> CommentReport:
    """`ratings` is the table that `grade` takes, with a `comment` column. Pass its `consensus` if you have it."""
    analyser = analyser or Analyser()
    consensus = consensus or grade(ratings, rubric)
    reviews = (
        consensus.reviews.select(*REVIEW, "score", "expected", "surprise")
        .join(consensus.grades.select(*WORK, "grade"), on=WORK)
        .join(consensus.assignments.select("assignment", "low", "high"), on="assignment")
    )
    columns = [*REVIEW, "criterion", "score", "low", "high"]
    totals = reviews.with_columns(criterion=pl.lit(None, pl.String)).select(columns)
    scores = pl.concat([totals, consensus.ratings.cells.select(columns).cast(totals.schema)])
    comments = _scored_comments(ratings, rubric, scores)
    comments = comments.hstack(analyser.read(comments["comment"]))
    comments = comments.hstack(ScoreReader(comments).compare(comments)).drop("terms")
    findings = find_flags(comments, scores, reviews, alpha=alpha, group_by=group_by)
    return CommentReport(_summary(comments, findings), findings, analyser)


def _scored_comments(ratings: pl.DataFrame, rubric: Rubrics, scores: pl.DataFrame) -> pl.DataFrame:
    """Each comment once, beside the score that it explains: its criterion's, or the total if it is the review's own.

    A comment is the review's own if it stands on several criteria, or if nobody in that assignment wrote two.
    The score is null where none counts: a blank, or a rating of one's own work.
    """
    defaults = {"assignment": only_assignment(rubric), "criterion": pl.lit(None), "comment": pl.lit(None)}
    table = (
        ratings.with_columns(**{name: value for name, value in defaults.items() if name not in ratings.columns})
        .select(*REVIEW, pl.col("criterion", "comment").cast(pl.String))
        .cast(scores.select(REVIEW).schema)
        .filter(pl.col("comment").str.strip_chars() != "")
        .with_columns(several=pl.col("comment").n_unique().over(REVIEW) > 1, repeated=pl.len().over(REVIEW) > 1)
    )
    key = [*REVIEW, "criterion"]
    by_criterion = pl.col("several") | (pl.col("several").any().over("assignment") & ~pl.col("repeated"))
    scored = scores.select(*key, scored=True)
    return (
        table.join(scored, on=key, how="left", maintain_order="left")
        .with_columns(criterion=pl.when(by_criterion & pl.col("scored")).then("criterion"))
        .group_by(key, maintain_order=True)
        .agg(pl.col("comment").unique(maintain_order=True).str.join("\n"))
        .join(scores, on=key, how="left", nulls_equal=True, maintain_order="left")
    )


def _summary(comments: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    comments = comments.with_row_index("position")
    own = findings.flags.drop_nulls("position").select("position", "reason", "priority")
    of_review = comments.select("position", *REVIEW).join(
        findings.flags.filter(pl.col("position").is_null()), on=REVIEW
    )
    reasons = (
        pl.concat([own, of_review.select(own.columns)])
        .sort("priority", descending=True)
        .group_by("position")
        .agg(flags=pl.col("reason").str.join(";"))
    )
    return comments.join(reasons, on="position", how="left", maintain_order="left").select(
        *REVIEW,
        "criterion",
        "score",
        "comment",
        *DIMENSIONS,
        pl.Series("deviation", findings.deviations.deviation, nan_to_null=True),
        "mismatch",
        "reads_like",
        pl.col("flags").fill_null(""),
        note=pl.col("skipped").replace({cause.value: cause.label for cause in Skipped}).fill_null(""),
    )
