"""Keeping each student's reviewing grade up to date for staff."""

from datetime import timedelta

import msgspec
import polars as pl
from django.db import transaction
from django.db.models import Max, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from consensus_grading.reviewing_grade import reviewing_grades
from peer_review.db.bulk import read_frame, stream_frame, write_frame
from peer_review.db.locks import lock_assignment
from peer_review.domain import jobs
from peer_review.domain.assignments.gaps import peer_scale
from peer_review.domain.grades.parts import People
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.progress import review_counts
from peer_review.domain.reviewing.workflows import allots_reviews
from peer_review.models import Assignment, Authorship, GradingRun, Review, Role
from peer_review.models.assignments import Policy
from peer_review.models.reviewing_grades import Helpfulness, ReviewingGrade, Vote

PARTS = ("asked", "done", "order_agreement", "helpfulness")


class _Score(msgspec.Struct, array_like=True):
    """The start of a `CountedReview`. Parsing the rest would take most of a second in a large course."""

    review_id: int
    score: float | None
    corrected: float | None


def _newest_run(assignment: Assignment) -> int | None:
    number: int | None = assignment.runs.filter(state=GradingRun.State.DONE).aggregate(last=Max("number"))["last"]
    return number


def is_scored(assignment: Assignment, policy: Policy) -> bool:
    return policy.scored_run is not None and policy.scored_run == _newest_run(assignment)


def request_scoring(assignment: Assignment, delay_seconds: int = 0) -> None:
    if Policy.of(assignment).reviewing_weight:
        due = timezone.now() + timedelta(seconds=delay_seconds)
        jobs.enqueue(score_reviewers, assignment.course_id, run_after=due, assignment_id=assignment.pk)


def score_afresh(assignment: Assignment) -> None:
    """For a change that needs no new run. A release that comes before the job does its work first."""
    Policy.objects.filter(assignment=assignment).update(scored_run=None)
    request_scoring(assignment)


def score_reviewers(assignment_id: int, people: People = None) -> None:
    """A release names its `people`, whose figures it cannot wait for. The job stores everyone's."""
    assignment = Assignment.objects.filter(pk=assignment_id).first()
    if assignment is None or (run := _newest_run(assignment)) is None:
        return
    expected = Policy.of(assignment).expected_reviews
    table = _calculate(assignment, expected)
    with transaction.atomic():
        lock_assignment(assignment)
        # Otherwise a newer job is on its way.
        if (run, expected) != (_newest_run(assignment), Policy.of(assignment).expected_reviews):
            return
        members = stream_frame(assignment.course.raters.all(), rater=("pk", pl.Int64), role=("role", pl.String))
        if not table["rater"].is_in(members["rater"].implode()).all():
            # Two records of one person were merged meanwhile, and the one that stays has the other's reviews now.
            table = _calculate(assignment, expected)
        students = members.filter(role=Role.STUDENT.value).select("rater")
        if people is None:
            Policy.objects.filter(assignment=assignment).update(scored_run=run)
        else:
            students = students.filter(pl.col("rater").is_in(people))
        rows = table.join(students, on="rater").select(*PARTS, "share", rater_id="rater").sort("rater_id")
        write_frame(ReviewingGrade, rows, update_on=["assignment_id", "rater_id"], assignment_id=assignment.pk)
        refresh_pending(assignment, people)


def _calculate(assignment: Assignment, expected: int) -> pl.DataFrame:
    authors = stream_frame(
        Authorship.objects.filter(submission__assignment=assignment), rater_id=("rater_id", pl.Int64)
    ).unique()
    counts = authors.join(review_counts(assignment), on="rater_id", how="full", coalesce=True).fill_null(0)
    if not allots_reviews(plan_of(assignment)) and not assignment.is_open:
        counts = counts.with_columns(pl.col("asked").clip(expected))
    # An assignment's own votes come after its release, so its first reviewing grades rest on the earlier ones'.
    votes = read_frame(
        Vote.objects.filter(review__assignment__course=assignment.course_id, review__state=Review.State.SUBMITTED),
        rater=("review__rater_id", pl.Int64),
        submission=("review__submission_id", pl.Int64),
        value=("value", pl.Float64),
        strict=("strict", pl.Boolean),
    ).with_columns(pl.col("value") / Helpfulness.MUCH.value)
    scale = peer_scale(assignment.pk)
    return reviewing_grades(counts.rename({"rater_id": "rater"}), _counted_reviews(assignment), scale, votes)


def _counted_reviews(assignment: Assignment) -> pl.DataFrame:
    results = stream_frame(
        assignment.grades.filter(result__isnull=False).annotate(text=Cast("result__reviews", TextField())),
        submission=("submission_id", pl.Int64),
        grade=("result__grade", pl.Float64),
        checked=("result__checked", pl.Boolean),
        text=("text", pl.String),
    )
    decode = msgspec.json.Decoder(list[_Score]).decode
    rows = [
        (review.review_id, submission, review.score, review.corrected, grade if checked else None)
        for submission, grade, checked, text in results.iter_rows()
        for review in decode(text)
    ]
    columns = {"review": pl.Int64, "submission": pl.Int64} | dict.fromkeys(("score", "corrected", "staff"), pl.Float64)
    raters = stream_frame(assignment.reviews.all(), review=("pk", pl.Int64), rater=("rater_id", pl.Int64))
    return pl.DataFrame(rows, columns, orient="row").join(raters, on="review")
