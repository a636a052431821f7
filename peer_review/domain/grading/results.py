"""Turning a fit into Result rows, and pointing each Grade at its newest one."""

from typing import TYPE_CHECKING, Any

import polars as pl
from django.utils import timezone

from consensus_grading.grade_rules import is_held
from peer_review.db.bulk import MAX_VALUES, read_frame, write_frame
from peer_review.domain.grades.rounding import rounded
from peer_review.domain.grading.run_input import RunInput
from peer_review.models import Assignment, Grade, GradingRun, Result

if TYPE_CHECKING:
    from consensus_grading import Consensus

ROUNDED = ("grade", "low", "high", "mean", "median")
EXACT = ("ratings", "reviewer_step", "class_step", "staff_step", "checked")
LARGEST_MOVES = 5


def _json_row(*parts: str | pl.Expr) -> pl.Expr:
    texts = [
        pl.col(part).round(6).cast(pl.String).replace("NaN", None).fill_null("null") if isinstance(part, str) else part
        for part in parts
    ]
    return pl.concat_str(pl.lit("["), pl.concat_str(texts, separator=","), pl.lit("]"))


def _json_lists(table: pl.DataFrame, key: str, name: str, row: pl.Expr) -> pl.DataFrame:
    joined = table.select(key, row.alias(name)).group_by(key).agg(pl.col(name).str.join(","))
    return joined.with_columns(pl.concat_str(pl.lit("["), name, pl.lit("]")).alias(name))


def result_table(assignment: Assignment, source: RunInput, consensus: "Consensus") -> pl.DataFrame:
    """One row per submission of this assignment, with Result's columns and `check_priority`."""
    own = pl.col("assignment") == assignment.pk
    ratings, criterion = source.ratings.filter(own), pl.col("criterion")
    scores = _json_lists(ratings, "review", "scores", _json_row(criterion, "score"))
    reviews = consensus.reviews.filter(own).join(
        ratings.select("submission", "rater", "review").unique().join(scores, on="review"), on=["submission", "rater"]
    )
    counted = _json_row("review", "score", "corrected", "weight", "expected", "surprise", pl.col("scores"))
    # What a rolling run compares, to tell whether a submission needs a new result.
    basis = pl.struct("review", "criterion", "score", settings=pl.lit(f"{assignment.method} {assignment.min_ratings}"))
    fingerprints = (
        pl.concat([ratings, source.staff.filter(own)])
        .group_by("submission")
        .agg(fingerprint=(basis.hash() % 2**40).sum().cast(pl.Int64))
    )
    criteria = _json_lists(
        consensus.criteria.filter(own), "submission", "criteria", _json_row(criterion, "grade", "mean")
    )
    return (
        consensus.grades.filter(own)
        .select(
            "submission", "check_priority", *EXACT, *(rounded(pl.col(name), assignment).alias(name) for name in ROUNDED)
        )
        .join(_json_lists(reviews, "submission", "reviews", counted), "submission", "left")
        .join(criteria, "submission", "left")
        .join(fingerprints, "submission")
        .with_columns(pl.col("reviews", "criteria").fill_null("[]"))
        .rename({"submission": "submission_id"})
        .sort("submission_id")
    )


def store_results(run: GradingRun, assignment: Assignment, results: pl.DataFrame) -> dict[str, Any]:
    """Write the run's results, move each newest grade, and say how far. The caller holds the assignment's lock."""
    work = read_frame(
        assignment.submissions.filter(is_sample=False),
        submission_id=("pk", pl.Int64),
        grade_id=("grade__pk", pl.Int64),
        override_id=("grade__override_id", pl.Int64),
        override=("grade__override__value", pl.Float64),
        released=("grade__released_value", pl.Float64),
        old_result=("grade__result_id", pl.Int64),
        old_grade=("grade__result__grade", pl.Float64),
        old_fingerprint=("grade__result__fingerprint", pl.Int64),
    ).join(results, "submission_id", "left")
    if assignment.rolling_minutes:
        # Released work gets a new result only when its own ratings change.
        work = work.filter(
            pl.col("grade_id").is_null()
            | pl.col("old_fingerprint").ne_missing(pl.col("fingerprint"))
            | (pl.col("released").is_null() & pl.col("old_grade").ne_missing(pl.col("grade")))
        )
    write_frame(Result, work.drop_nulls("grade").select(results.columns).drop("check_priority"), run_id=run.pk)
    keys = read_frame(run.results.all(), submission_id=("submission_id", pl.Int64), result_id=("pk", pl.Int64))
    value, ratings = pl.coalesce("override", "grade"), pl.col("ratings").fill_null(0)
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
        held=is_held(ratings, settled, assignment.min_ratings),
    )
    write_frame(
        Grade,
        grades.sort("submission_id"),
        update_on=["submission_id"],
        assignment_id=assignment.pk,
        changed_at=timezone.now(),
    )
    if assignment.rolling_minutes:
        # No student saw these. Without them, storage grows with the ratings and not with the runs.
        for part in work.filter(pl.col("released").is_null()).drop_nulls("old_result").iter_slices(MAX_VALUES):
            Result.objects.filter(pk__in=part["old_result"].to_list()).only("pk").delete()
    return _moves(work)


def _moves(work: pl.DataFrame) -> dict[str, Any]:
    """How the grades that staff did not give differ from the run before."""
    moves = work.filter(~pl.col("checked")).select("submission_id", move=pl.col("grade") - pl.col("old_grade"))
    moved = moves.filter(pl.col("move") != 0).sort(-pl.col("move").abs(), "submission_id")
    return {"count": len(moved), "average": moves["move"].mean() or 0.0, "largest": moved.head(LARGEST_MOVES).rows()}
