"""Reviewers keep the credit for their reviews of work that staff removed."""

import polars as pl
from django.utils.crypto import salted_hmac

from peer_review.db.bulk import read_frame
from peer_review.models import Assignment, Review, Submission
from peer_review.models.reviewing_grades import RemovedReview


def _digest(assignment: Assignment, id_: str) -> str:
    return salted_hmac("peer_review.removed", f"{assignment.pk}:{id_}", algorithm="sha256").hexdigest()


def credit_reviews(submission: Submission) -> None:
    """Call before deleting it."""
    assignment = submission.assignment
    done = submission.reviews.filter(kind=Review.Kind.PEER, state=Review.State.SUBMITTED)
    digest = _digest(assignment, submission.external_id)
    RemovedReview.objects.bulk_create(
        RemovedReview(assignment=assignment, rater_id=rater, digest=digest, optional=optional is not None)
        for rater, optional in done.values_list("rater", "optional")
    )


def credited_counts(assignment: Assignment) -> pl.DataFrame:
    """`rater_id`, `asked` and `done`, with a row for each review that has not been imported again."""
    rows = read_frame(
        assignment.removed_reviews.all(),
        rater_id=("rater_id", pl.Int64),
        digest=("digest", pl.String),
        optional=("optional", pl.Boolean),
    ).unique(["rater_id", "digest"])
    if rows.height:
        theirs = assignment.reviews.filter(rater__in=assignment.removed_reviews.values("rater"))
        live = theirs.exclude(state=Review.State.VOID).values_list("rater", "submission__external_id")
        back = [(rater, _digest(assignment, id_)) for rater, id_ in live]
        keys = {"rater_id": pl.Int64, "digest": pl.String}
        rows = rows.join(pl.DataFrame(back, keys, orient="row"), on=list(keys), how="anti")
    return rows.select("rater_id", asked=(~pl.col("optional")).cast(pl.Int64), done=pl.lit(1, pl.Int64))
