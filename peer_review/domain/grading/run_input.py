"""What a grading run reads: its assignment's ratings and those of the course's closed ones, in one query."""

import hashlib
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db.models import Q

import consensus_grading
from peer_review.db.bulk import stream_frame
from peer_review.models import Assignment, Criterion, Rating, Review, Submission


@dataclass(frozen=True)
class RunInput:
    """The library's tables, keyed by our own keys. A criterion's name is its key as text."""

    ratings: pl.DataFrame
    staff: pl.DataFrame
    practice: pl.DataFrame
    rubrics: dict[int, consensus_grading.Rubric]

    def fit(self, method: str) -> "consensus_grading.Consensus":
        return consensus_grading.grade(
            self.ratings, self.rubrics, staff=self.staff, practice=self.practice, method=method
        )

    def describe(self) -> dict[str, Any]:
        digest = hashlib.sha256()
        for table in (self.ratings, self.staff, self.practice):
            numbers = table.select("review", pl.col("criterion").cast(pl.Int64), "score").sort("review", "criterion")
            digest.update(numbers.to_numpy().tobytes())
        return {
            "assignments": sorted(self.rubrics),
            "ratings": self.ratings.height,
            "staff_ratings": self.staff.height,
            "practice_ratings": self.practice.height,
            "digest": digest.hexdigest(),
        }


def read_input(assignment: Assignment) -> RunInput:
    closed = Q(closed_at__isnull=False, feedback_only=False)
    pooled = Assignment.objects.filter(Q(pk=assignment.pk) | closed, course=assignment.course_id)
    blanks = {key: consensus_grading.Blank(meaning) for key, meaning in pooled.values_list("pk", "blank_means")}
    keys = list(blanks)
    rows = stream_frame(
        Rating.objects.filter(review__assignment__in=keys, review__state=Review.State.SUBMITTED),
        assignment=("review__assignment_id", pl.Int64),
        submission=("review__submission_id", pl.Int64),
        rater=("review__rater_id", pl.Int64),
        review=("review_id", pl.Int64),
        kind=("review__kind", pl.String),
        criterion=("criterion_id", pl.Int64),
        score=("score", pl.Float64),
    ).with_columns(pl.col("criterion").cast(pl.String))
    criteria: dict[int, list[consensus_grading.Criterion]] = {}
    for line in Criterion.objects.filter(assignment__in=keys):
        if line.takes_score:
            own = consensus_grading.Criterion(str(line.pk), line.low, line.high, line.weight, line.by_staff)
            criteria.setdefault(line.assignment_id, []).append(own)

    def of_kind(kind: str) -> pl.DataFrame:
        return rows.filter(pl.col("kind") == str(kind)).drop("kind")

    # Staff grades without a name count as one member of staff's.
    staff = of_kind(Review.Kind.SPOT_CHECK).with_columns(pl.col("rater").fill_null(0))
    samples = Submission.objects.filter(assignment__in=keys, is_sample=True)
    is_sample = pl.col("submission").is_in(list(samples.values_list("pk", flat=True)))
    answers = staff.filter(is_sample).select("submission", "criterion", staff_score="score")
    return RunInput(
        ratings=of_kind(Review.Kind.PEER),
        staff=staff.filter(~is_sample),
        practice=of_kind(Review.Kind.PRACTICE).join(answers, on=["submission", "criterion"]),
        rubrics={key: consensus_grading.Rubric(tuple(lines), blanks[key]) for key, lines in criteria.items()},
    )
