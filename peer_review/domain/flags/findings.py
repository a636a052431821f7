"""The last step of a pass: the stored readings and the newest results go to the library, and flags come back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl
from django.db.models import F, QuerySet

from consensus_grading.comments.analyser import READING
from consensus_grading.comments.flags import FACTS, REVIEW, SPANS, find_flags
from consensus_grading.comments.mismatch import MAX_EXAMPLES, ScoreReader
from consensus_grading.comments.profiles import overview, rater_profiles
from consensus_grading.comments.reasons import Reason
from peer_review.db.bulk import in_parts, read_frame, read_matching, stream_frame, write_frame
from peer_review.domain.assignments.gaps import peer_scale
from peer_review.domain.flags.queue import add_flags
from peer_review.models import Assignment, Comment, Criterion, Grade, Review
from peer_review.models.flags import Analysis, Flag, LanguageProfile, Reading

PART = 10_000  # rows in memory as Python objects at a time
_FLAG = ["review_id", "comment_id"]
_REVIEW_KEYS = {name: (f"{name}_id", pl.Int64) for name in REVIEW}


@dataclass(frozen=True)
class Outcome:
    flags: pl.DataFrame  # review_id, comment_id, reason, evidence, priority
    profiles: pl.DataFrame
    summary: dict[str, Any]


def find(analysis: Analysis) -> Outcome:
    assignment = analysis.assignment
    reviews, scores = _scores([assignment.grades.all()])
    reviews = reviews.join(stream_frame(assignment.reviews.all(), review=("pk", pl.Int64), **_REVIEW_KEYS), on="review")
    keys = _reading_keys(Reading.objects.filter(comment__review__assignment=assignment))
    reader = ScoreReader(_examples(assignment, keys, scores))
    parts = (_with_scores(part, scores) for part in _readings(keys))
    comments = pl.concat(part.hstack(reader.compare(part)).drop("terms") for part in parts)
    # A self-assessment or a practice review is screened for insults, and no more.
    comments = comments.filter(kind=Review.Kind.PEER.value)
    comments = comments.join(_insults(assignment), on="comment", how="left", maintain_order="left")
    findings = find_flags(
        comments,
        scores.join(reviews.select("review", *REVIEW), on="review"),
        reviews,
        alpha=analysis.alpha,
        group_by="score" if analysis.group_by == Analysis.Grouping.SCORE else "misalignment",
    )
    summary = {
        "comments": len(comments),
        "skipped": dict(comments["skipped"].drop_nulls().value_counts().iter_rows()),
        "in_points": findings.in_points,
        "group_by": analysis.group_by,
        "overview": overview(findings.deviations, findings.unusual),
    }
    profiles = rater_profiles(findings.deviations, comments["rater"]).rename({"rater": "rater_id"})
    return Outcome(_by_comment(findings.flags, comments, reviews), profiles, summary)


def _insults(assignment: Assignment) -> pl.DataFrame:
    """What screening found."""
    flags = assignment.flags.filter(reason=Reason.INSULTING).values_list("comment", "evidence")
    rows = [(comment, evidence[0].get("spans") or []) for comment, evidence in flags]
    return pl.DataFrame(rows, pl.Schema({"comment": pl.Int64(), "spans": SPANS}), orient="row")


def _scores(parts: Sequence[QuerySet[Grade]]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each counted review as its run saw it, and each score that a comment could explain, with its range."""
    columns = ("assignment", F("result__grade") - F("result__staff_part"), "result__reviews")
    scale_of = cache(peer_scale)
    totals: list[tuple[Any, ...]] = []
    cells: list[tuple[int, int, float]] = []
    for grades in parts:
        for assignment, grade, counted in grades.exclude(result=None).values_list(*columns).iterator(PART):
            scale = scale_of(assignment)
            for review, score, _corrected, _weight, expected, surprise, own in counted:
                totals.append((review, score, scale.low, scale.high, grade, expected, surprise))
                cells += [(review, criterion, points) for criterion, points in own]
    numbers = dict.fromkeys(("score", "low", "high", "grade", "expected", "surprise"), pl.Float64())
    reviews = pl.DataFrame(totals, pl.Schema({"review": pl.Int64(), **numbers}), orient="row")
    cell = pl.Schema({"review": pl.Int64(), "criterion": pl.Int64(), "score": pl.Float64()})
    by_criterion = pl.DataFrame(cells, cell, orient="row")
    ranges = read_matching(
        Criterion.objects.all(),
        "pk",
        by_criterion["criterion"].unique(),
        criterion=("pk", pl.Int64),
        low=("low", pl.Float64),
        high=("high", pl.Float64),
    )
    whole = reviews.select("review", "score", "low", "high")
    return reviews, pl.concat([by_criterion.join(ranges, on="criterion"), whole], how="diagonal")


def _reading_keys(readings: QuerySet[Reading], most: int | None = None) -> list[int]:
    """The newest first."""
    counted = readings.filter(comment__review__state=Review.State.SUBMITTED)
    return list(counted.order_by("-pk").values_list("pk", flat=True)[:most])


def _readings(keys: Sequence[int]) -> Iterator[pl.DataFrame]:
    columns = {
        "comment": ("comment_id", pl.Int64),
        "criterion": ("comment__criterion_id", pl.Int64),
        "review": ("comment__review_id", pl.Int64),
        "kind": ("comment__review__kind", pl.String),
        **{name: (f"comment__review__{lookup}", kind) for name, (lookup, kind) in _REVIEW_KEYS.items()},
        **{name: (name, kind) for name, kind in READING.items()},
    }
    for start in range(0, max(len(keys), 1), PART):
        yield read_matching(Reading.objects.all(), "pk", keys[start : start + PART], **columns).sort("comment")


def _with_scores(readings: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    near = scores.filter(pl.col("review").is_in(readings["review"].implode()))
    return readings.join(near, on=["review", "criterion"], how="left", nulls_equal=True, maintain_order="left")


def _examples(assignment: Assignment, keys: Sequence[int], scores: pl.DataFrame) -> pl.DataFrame:
    """This assignment's comments, or an even sample of them. A small class also learns from its course's others."""
    own = keys[:: len(keys) // MAX_EXAMPLES + 1]
    course = Reading.objects.filter(comment__review__assignment__course=assignment.course_id)
    rest = course.exclude(comment__review__assignment=assignment)
    others = pl.concat(_readings(_reading_keys(rest, max(MAX_EXAMPLES - len(keys), 0))))
    works = others["submission"].unique().to_list()
    their_scores = _scores([Grade.objects.filter(submission__in=works)])[1]
    return pl.concat([_with_scores(pl.concat(_readings(own)), scores), _with_scores(others, their_scores)])


def _by_comment(flags: pl.DataFrame, comments: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """One row for each comment. A flag on a whole review goes with its first comment, if it has any."""
    flags = flags.with_columns(typical=comments["comment"].gather(flags["typical"]))
    first = comments.group_by("review").agg(pl.col("comment").min())
    whole = flags.filter(pl.col("position").is_null()).join(reviews.select("review", *REVIEW), on=REVIEW)
    own = flags.drop_nulls("position")
    own = own.hstack(comments.select("review", "comment")[own["position"]])
    facts = pl.struct("reason", *FACTS).struct.json_encode()
    return (
        pl.concat([own, whole.join(first, on="review", how="left")])
        .sort("priority", descending=True)
        .group_by(review_id="review", comment_id="comment")
        .agg(pl.col("reason", "priority").first(), evidence=facts.str.join(","))
        .with_columns(evidence=pl.format("[{}]", "evidence"))
        .sort(_FLAG)
    )


def store(assignment: Assignment, outcome: Outcome) -> None:
    """Decisions outlive a pass: only open flags change or go. The caller holds the assignment's lock."""
    flags = Flag.objects.filter(assignment=assignment).exclude(reason=Reason.REPORTED)
    keys = {name: (name, pl.Int64) for name in _FLAG}
    stored = read_frame(flags, id=("pk", pl.Int64), was=("reason", pl.String), **keys)
    found = _still_there(outcome.flags).join(stored, on=_FLAG, how="left", nulls_equal=True, maintain_order="left")
    is_open = pl.col("id").is_in(read_frame(flags.open(), id=("pk", pl.Int64))["id"].implode())
    # Only screening says what insults, and it may have done so since these flags were found.
    insults, insulted = (pl.col(name).eq_missing(Reason.INSULTING.value) for name in ("reason", "was"))
    for part in in_parts(flags, "pk", stored.filter(is_open, ~insulted).join(found, on="id", how="anti")["id"]):
        part.delete()
    found = found.filter(insults == insulted)
    changed = found.filter(is_open).select("id", *outcome.flags.columns)
    write_frame(Flag, changed, update_on=["id"], assignment_id=assignment.pk)
    add_flags(assignment, found.filter(pl.col("id").is_null()).select(outcome.flags.columns))
    LanguageProfile.objects.filter(assignment=assignment).delete()
    people = read_frame(assignment.course.raters.all(), rater_id=("pk", pl.Int64))
    write_frame(LanguageProfile, outcome.profiles.join(people, on="rater_id"), assignment_id=assignment.pk)


def _still_there(flags: pl.DataFrame) -> pl.DataFrame:
    """Without the comments and reviews that were reworded or erased while the flags were being found."""
    key = {"key": ("pk", pl.Int64)}
    reviews = read_matching(Review.objects.all(), "pk", flags["review_id"].unique(), **key)["key"]
    comments = read_matching(Comment.objects.all(), "pk", flags["comment_id"].drop_nulls(), **key)["key"]
    return flags.filter(
        pl.col("review_id").is_in(reviews.implode()), pl.col("comment_id").is_in(comments.implode()).fill_null(True)
    )
