"""Telling a rater's new review from a repeat of one that was retracted."""

from typing import Any

import polars as pl
from django.db.models import Model

from peer_review.db.bulk import read_matching
from peer_review.models import Comment, Rating, Review
from peer_review.models.import_history import ReplacedComment, ReplacedScore

PAIR = ["submission_id", "rater_id"]


def without_retracted(rows: pl.DataFrame) -> pl.DataFrame:
    """Leave out each review that says nothing but what its retracted self said at some time."""
    pair: dict[str, Any] = {name: (name, pl.Int64) for name in PAIR}
    reviews = Review.objects.exclude(kind=Review.Kind.SPOT_CHECK)
    void = reviews.filter(state=Review.State.VOID)
    gone = read_matching(void, "submission_id", rows["submission_id"].unique(), review_id=("pk", pl.Int64), **pair)
    gone = gone.join(rows, PAIR, "semi")
    if gone.is_empty():
        return rows
    live = read_matching(reviews.exclude(state=Review.State.VOID), "submission_id", gone["submission_id"], **pair)
    gone = gone.join(live, PAIR, "anti")

    def once_held(*models: type[Model], **columns: tuple[str, Any]) -> pl.DataFrame:
        columns["review_id"] = ("review_id", pl.Int64)
        found = [read_matching(each._base_manager.all(), "review_id", gone["review_id"], **columns) for each in models]
        return pl.concat(found).join(gone, "review_id")

    scores = once_held(Rating, ReplacedScore, criterion_id=("criterion_id", pl.Int64), score=("score", pl.Float64))
    comments = once_held(Comment, ReplacedComment, comment=("text", pl.String))
    suspect = rows.join(gone, PAIR, "semi")
    news = [
        suspect.drop_nulls("score").join(scores, [*PAIR, "criterion_id", "score"], "anti"),
        suspect.drop_nulls("comment").join(comments, [*PAIR, "comment"], "anti"),
    ]
    return rows.join(gone.join(pl.concat(news), PAIR, "anti"), PAIR, "anti", maintain_order="left")
