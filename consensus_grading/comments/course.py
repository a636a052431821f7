"""Flags for a whole table of ratings, in one call."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from consensus_grading.comments.analyser import Analyser
from consensus_grading.comments.encoder import ModelUnavailable
from consensus_grading.comments.flags import FACTS, REVIEW, SPANS, Findings, Grouping, find_flags
from consensus_grading.comments.lexicon import DIMENSIONS
from consensus_grading.comments.mismatch import ScoreReader
from consensus_grading.comments.profiles import Overview, overview, rater_profiles
from consensus_grading.comments.reasons import Reason, Skipped, explain, split_at, telling_spans
from consensus_grading.consensus.cells import WORK
from consensus_grading.consensus.grading import grade
from consensus_grading.consensus.ratings import only_assignment
from consensus_grading.consensus.result import Consensus
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.translation import gettext as _

logger = logging.getLogger(__name__)

_FLAG = [*REVIEW, "criterion", "reason"]


@dataclass(frozen=True)
class CommentReport:
    """docs/comments.md describes each table."""

    comments: pl.DataFrame
    findings: Findings = field(repr=False)
    analyser: Analyser = field(repr=False)
    unscreened: str = ""  # why abuse was not looked for, if it was not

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
            self.comments["comment"].gather(flags["typical"]).alias("typical"),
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

    def marked(self, flag: Mapping[str, Any], column: str = "comment") -> list[tuple[str, bool]]:
        """The `comment` or the `typical` one of a row of `flags`, in pieces, each with whether it is a telling word."""
        text = flag[column] or ""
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
    ranges = [
        pl.Series(end, [getattr(s, end) for s in consensus.ratings.scales], pl.Float64) for end in ("low", "high")
    ]
    reviews = (
        consensus.reviews.select(*REVIEW, "score", "expected", "surprise")
        # Reviews cover only the peers' part of the rubric, and work with an unscored criterion has no grade.
        .join(consensus.grades.select(*WORK, grade=pl.col("grade") - pl.col("staff_part")), on=WORK, how="left")
        .join(pl.DataFrame([consensus.ratings.assignments, *ranges]), on="assignment")
    )
    columns = [*REVIEW, "criterion", "score", "low", "high"]
    totals = reviews.with_columns(criterion=pl.lit(None, pl.String)).select(columns)
    scores = pl.concat([totals, consensus.ratings.cells.select(columns).cast(totals.schema)])
    comments = _scored_comments(ratings, rubric, scores)
    spans, unscreened = _screen(comments["comment"], analyser)
    comments = comments.hstack(analyser.read(comments["comment"])).with_columns(spans=spans)
    comments = comments.hstack(ScoreReader(comments).compare(comments)).drop("terms")
    findings = find_flags(comments, scores, reviews, alpha=alpha, group_by=group_by)
    return CommentReport(_summary(comments, findings), findings, analyser, unscreened)


def _screen(texts: pl.Series, analyser: Analyser) -> tuple[pl.Series, str]:
    """Without the model, the grades and the other flags that a report holds are still worth having."""
    try:
        return pl.Series([analyser.screener.insults(text) or None for text in texts], dtype=SPANS), ""
    except ModelUnavailable as error:
        cause = f"{_('The comments were not screened for abuse.')} {error}"
        logger.warning(cause)
        return pl.Series(dtype=SPANS).clear(len(texts)), cause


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
