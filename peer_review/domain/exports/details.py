"""What lies behind an assignment's grades, as tables for staff: every review, and each criterion's grade."""

import polars as pl
from django.db.models import Q, TextField
from django.db.models.functions import Cast

from consensus_grading.grade_rules import half_up
from peer_review.db.bulk import read_frame, stream_frame
from peer_review.db.snapshots import snapshot
from peer_review.models import Assignment, Authorship, Comment, Rating, Review, StudentGrade


def _criteria(assignment: Assignment) -> pl.DataFrame:
    rubric = [(each.pk, each.key, each.low, each.high, each.weight) for each in assignment.criteria.all()]
    kinds = {"criterion_id": pl.Int64, "criterion": pl.String} | dict.fromkeys(("low", "high", "weight"), pl.Float64)
    return pl.DataFrame(rubric, kinds, orient="row").with_row_index("position")


@snapshot()
def reviews_table(assignment: Assignment) -> pl.DataFrame:
    """One row per finished review and criterion. A comment on the work as a whole has a row of its own, without one."""
    finished = assignment.reviews.filter(state__in=(Review.State.SUBMITTED, Review.State.EXCLUDED))
    reviews = stream_frame(
        finished,
        review_id=("pk", pl.Int64),
        submission_id=("submission_id", pl.Int64),
        submission=("submission__external_id", pl.String),
        rater=("rater__external_id", pl.String),
        kind=("kind", pl.String),
        state=("state", pl.String),
        submitted_at=("submitted_at", pl.Datetime("us", "UTC")),
    )
    keys = ["review_id", "criterion_id"]
    scores, comments = (
        stream_frame(rows.filter(review__assignment=assignment), **{name: (name, pl.Int64) for name in keys}, **column)
        for rows, column in (
            (Rating.objects.all(), {"score": ("score", pl.Float64)}),
            (Comment.objects.all(), {"comment": ("text", pl.String)}),
        )
    )
    criteria = _criteria(assignment)
    if criteria.height == 1:
        comments = comments.with_columns(criterion_id=pl.lit(criteria["criterion_id"][0], pl.Int64))
    authors = read_frame(
        Authorship.objects.filter(submission__assignment=assignment),
        submission_id=("submission_id", pl.Int64),
        author=("rater__external_id", pl.String),
    )
    return (
        scores.join(comments, keys, "full", coalesce=True)
        .join(reviews, "review_id")
        .join(criteria, "criterion_id", "left")
        .join(authors.group_by("submission_id").agg(pl.col("author").sort().str.join("; ")), "submission_id", "left")
        .sort("submission", "review_id", "position", nulls_last=True)
        .select(
            pl.lit(assignment.title).alias("assignment"),
            *("submission", "author", "rater", "criterion", "score", "comment", "kind", "state"),
            pl.col("submitted_at").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        )
    )


@snapshot()
def criteria_table(assignment: Assignment) -> pl.DataFrame:
    """One row per student and criterion, after their final grade and their work's, as in the table of grades.

    An override says nothing of the criteria, so they have no grade then.
    """
    kept = Q(status=StudentGrade.Status.KEPT)
    students = pl.concat(
        read_frame(
            assignment.student_grades.filter(which, **{f"{side}work__isnull": False}).annotate(
                parts=Cast(f"{side}result__criteria", TextField())
            ),
            submission=(f"{side}submission__external_id", pl.String),
            author=("rater__external_id", pl.String),
            name=("rater__name", pl.String),
            grade=(f"{side}value", pl.Float64),
            status=("status", pl.String),
            released_grade=("released_value", pl.Float64),
            work_grade=(f"{side}work", pl.Float64),
            computed=(f"{side}result__grade", pl.Float64),
            parts=("parts", pl.String),
        )
        for side, which in (("", ~kept), ("released_", kept))
    ).with_row_index("row")
    part = pl.col("parts").list
    parts = (
        students.select("row", pl.col("parts").str.json_decode(pl.List(pl.List(pl.Float64))))
        .explode("parts")
        .select(
            "row",
            criterion_id=part.get(0).cast(pl.Int64),
            criterion_grade=part.get(1),
            criterion_mean=part.get(2),
        )
    )
    return (
        students.join(_criteria(assignment), how="cross")
        .join(parts, ["row", "criterion_id"], "left")
        .sort("submission", "author", "position")
        .select(
            pl.lit(assignment.title).alias("assignment"),
            *("submission", "author", "name", "grade", "status", "released_grade", "work_grade", "criterion"),
            pl.when(pl.col("computed") == pl.col("work_grade")).then(
                half_up(pl.col("criterion_grade"), assignment.decimals)
            ),
            half_up(pl.col("criterion_mean"), assignment.decimals),
            *("low", "high", "weight"),
        )
    )
