"""Turning a fit into Result rows, and pointing each Grade at its newest one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl
from django.db.models import Exists, OuterRef
from django.utils import timezone

from consensus_grading.grade_rules import is_held
from peer_review.db.bulk import delete_matching, read_matching, stream_frame, write_frame
from peer_review.domain.grades.rounding import rounded
from peer_review.domain.grading.run_input import RunInput
from peer_review.models import Assignment, Grade, GradingRun, Result, StudentGrade
from peer_review.models.base import relations_to

if TYPE_CHECKING:
    from consensus_grading import Consensus

ROUNDED = ("grade", "low", "high", "mean", "median")
EXACT = ("ratings", "reviewer_step", "class_step", "staff_step", "staff_part", "checked")
# A result stands while these and its own ratings stay the same.
SHOWN = ("grade", "low", "high")
LARGEST_MOVES = 5


def _json_row(*parts: str | pl.Expr) -> pl.Expr:
    texts = [
        pl.col(part).fill_nan(None).round(6).cast(pl.String).fill_null("null") if isinstance(part, str) else part
        for part in parts
    ]
    return pl.concat_str(pl.lit("["), pl.concat_str(texts, separator=","), pl.lit("]"))


def _json_lists(table: pl.DataFrame, key: str, name: str, row: pl.Expr, *kept: str) -> pl.DataFrame:
    lists = table.with_columns(row.alias(name)).group_by(key).agg(name, *map(pl.first, kept))
    return lists.with_columns(pl.format("[{}]", pl.col(name).list.join(",")).alias(name))


@dataclass(frozen=True)
class Fit:
    """One assignment's part of a fit. `grades` has Result's numbers, and `check_priority`."""

    grades: pl.DataFrame
    ratings: pl.DataFrame
    reviews: pl.DataFrame
    criteria: pl.DataFrame

    @classmethod
    def of(cls, assignment: Assignment, source: RunInput, consensus: "Consensus") -> "Fit":
        own = pl.col("assignment") == assignment.pk
        ratings, settings = source.ratings.filter(own), pl.lit(f"{assignment.method} {assignment.min_ratings}")
        fingerprints = (
            pl.concat([ratings, source.staff.filter(own)])
            .select("submission", part=pl.struct("review", "criterion", "score", settings=settings).hash() % 2**40)
            .group_by("submission")
            .agg(fingerprint=pl.col("part").sum().cast(pl.Int64))
        )
        grades = consensus.grades.filter(own).select(
            "submission", "check_priority", *EXACT, *(rounded(pl.col(name), assignment).alias(name) for name in ROUNDED)
        )
        grades = grades.join(fingerprints, "submission").rename({"submission": "submission_id"})
        return cls(grades, ratings, consensus.reviews.filter(own), consensus.criteria.filter(own))

    def results(self, submissions: pl.Series) -> pl.DataFrame:
        """Result's columns, for those of these submissions that have a grade."""
        chosen, criterion = pl.col("submission").is_in(submissions.implode()), pl.col("criterion")
        ratings = self.ratings.filter(chosen)
        scores = _json_lists(ratings, "review", "scores", _json_row(criterion, "score"), "submission", "rater")
        reviews = self.reviews.filter(chosen).join(scores, ["submission", "rater"])
        counted = _json_row("review", "score", "corrected", "weight", "expected", "surprise", pl.col("scores"))
        by_criterion = _json_row(criterion, "grade", "mean")
        return (
            self.grades.rename({"submission_id": "submission"})
            .filter(chosen)
            .join(_json_lists(reviews, "submission", "reviews", counted), "submission", "left")
            .join(
                _json_lists(self.criteria.filter(chosen), "submission", "criteria", by_criterion), "submission", "left"
            )
            .with_columns(pl.col("reviews", "criteria").fill_null("[]"))
            .rename({"submission": "submission_id"})
            .drop("check_priority")
            .sort("submission_id")
        )


def store_results(run: GradingRun, assignment: Assignment, fit: Fit) -> dict[str, Any]:
    """Write the results that changed, point those grades at them, and return how they moved.

    The caller holds the assignment's lock.
    """
    everything = stream_frame(
        assignment.submissions.filter(is_sample=False),
        submission_id=("pk", pl.Int64),
        grade_id=("grade__pk", pl.Int64),
        override_id=("grade__override_id", pl.Int64),
        override=("grade__override__value", pl.Float64),
        declined=("grade__declined", pl.Float64),
        blocked=("grade__blocked", pl.String),
        newest=("grade__value", pl.Float64),
        released=("grade__released_value", pl.Float64),
        old_result=("grade__result_id", pl.Int64),
        old_held=("grade__held", pl.Boolean),
        old_ratings=("grade__ratings", pl.Int64),
        old_fingerprint=("grade__result__fingerprint", pl.Int64),
        **{f"old_{name}": (f"grade__result__{name}", pl.Float64) for name in SHOWN},
    ).join(fit.grades, "submission_id", "left")
    # Work that nobody scored on some criterion has reviews, but no result.
    reviewed = fit.reviews.group_by(submission_id="submission").len("reviews").cast(pl.Int64)
    everything = everything.join(reviewed, "submission_id", "left")
    everything = everything.with_columns(ratings=pl.coalesce("ratings", "reviews", 0)).drop("reviews")
    changed = pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"old_{name}")) for name in SHOWN)
    if run.following or assignment.rolling_minutes:
        # Work that is released, or whose higher grade was kept, gets a new result only when its own ratings change.
        kept = (pl.col("declined") == pl.col("newest")) | (pl.col("blocked") == Grade.Block.KEPT.value)
        changed &= ~((pl.col("released") == pl.col("newest")) | kept).fill_null(False)
    else:
        # Its hold ended with the longest wait, which may have been made longer since.
        changed |= ~pl.col("old_held") & (pl.col("ratings") < assignment.min_ratings) & ~pl.col("checked")
    changed |= pl.col("grade_id").is_null() | pl.col("old_fingerprint").ne_missing(pl.col("fingerprint"))
    work = everything.filter(changed | pl.col("old_ratings").ne_missing(pl.col("ratings")))
    # A new result takes the row of one that no student saw, so storage grows with the ratings and not with the runs.
    results, unseen = fit.results(work["submission_id"]), _unseen(work["old_result"].drop_nulls())
    write_frame(Result, results.join(unseen, "submission_id").sort("id"), update_on=["id"], run_id=run.pk)
    write_frame(Result, results.join(unseen, "submission_id", "anti", maintain_order="left"), run_id=run.pk)
    keys = stream_frame(run.results.all(), submission_id=("submission_id", pl.Int64), result_id=("pk", pl.Int64))
    value, ratings = pl.coalesce("override", "grade"), pl.col("ratings")
    settled = pl.col("override").is_not_null() | pl.col("checked")
    grades = work.join(keys, "submission_id", "left").select(
        "submission_id",
        "result_id",
        "override_id",
        "mean",
        "median",
        check_priority=pl.when(~pl.col("checked")).then("check_priority"),
        ratings=ratings,
        value=value,
        adjustment=(value - pl.col("mean")).round(assignment.decimals),
        held=value.is_null() | is_held(ratings, settled, assignment.min_ratings),
    )
    write_frame(
        Grade,
        grades.sort("submission_id"),
        update_on=["submission_id"],
        assignment_id=assignment.pk,
        changed_at=timezone.now(),
    )
    delete_matching(Result.objects.all(), unseen.join(results, "submission_id", "anti")["id"])
    unchecked = everything.filter(~pl.col("checked"))["old_grade"].count()
    return _moves(work, unchecked)


def _unseen(results: pl.Series) -> pl.DataFrame:
    """Those of these results that nothing keeps but their place as a work's newest."""
    # The page of a spot check tells what it changed from the first result that counted it.
    unseen = Result.objects.filter(checked=False)
    for field in (relation.field for relation in relations_to(Result)):
        # A student's grade only copies the work's keys, and has no index on them.
        if field.model is not StudentGrade and (field.model, field.name) != (Grade, "result"):
            unseen = unseen.filter(~Exists(field.model._base_manager.filter(**{field.name: OuterRef("pk")})))
    return read_matching(unseen, "pk", results, id=("pk", pl.Int64), submission_id=("submission_id", pl.Int64))


def _moves(work: pl.DataFrame, unchecked: int) -> dict[str, Any]:
    """How the `unchecked` grades, which staff did not give, differ from the run before."""
    moves = work.filter(~pl.col("checked")).select("submission_id", move=pl.col("grade") - pl.col("old_grade"))
    moved = moves.filter(pl.col("move") != 0).sort(-pl.col("move").abs(), "submission_id")
    average = moved["move"].sum() / max(unchecked, 1)
    return {"count": len(moved), "average": average, "largest": moved.head(LARGEST_MOVES).rows()}
