"""A grade as its author may see it: anonymous scores, comments, and steps that add up exactly."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

import polars as pl
from django.db.models import Case, Q, QuerySet, When
from django.utils.crypto import salted_hmac
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peer_review.domain.assignments.gaps import peer_criteria
from peer_review.domain.grades.parts import KINDS, running_totals
from peer_review.domain.grades.rounding import to_points
from peer_review.models import (
    Assignment,
    Comment,
    Criterion,
    Grade,
    Override,
    Rater,
    Rating,
    Result,
    Review,
    StudentGrade,
    Submission,
)
from peer_review.models.grades import GradeVersion

StepKind = Literal[
    "average", "reviewers", "class", "staff", "marks", "override", "team", "reviewing", "late", "missing"
]


@dataclass(frozen=True)
class Step:
    """The first step's `points` are where the grade starts. The others are changes to it."""

    kind: StepKind
    title: str
    note: str
    points: Decimal


@dataclass(frozen=True)
class AnonymousReview:
    """`scores` follows the peers' part of the rubric, with None where a criterion was left out.

    Pages name a review by its `handle`. A `review_id` would tell when it was written, and so perhaps by whom.
    """

    review_id: int
    handle: str
    number: int
    score: Decimal
    scores: list[tuple[Criterion, float | None]]
    comments: list[Comment]

    @property
    def high(self) -> float:
        return sum(line.weight * line.high for line, _score in self.scores)


@dataclass(frozen=True)
class Explanation:
    """The steps add up to `value`, which is what a gradebook records. `grade` is the work's, if there was any."""

    own: StudentGrade
    grade: Grade | None
    value: Decimal
    steps: list[Step]
    reviews: list[AnonymousReview]
    # Each criterion's part in the computed grade, in its own points. Empty for a single score or after an override.
    criteria: list[tuple[Criterion, float]]
    own_scores: list[tuple[Criterion, float]]
    # None for someone who is no longer its author.
    work: Submission | None
    staff_comments: list[Comment]


# A step's kind, title and note, and where the grade stands after it.
_Total = tuple[StepKind, str, str, float]


def _peer_totals(result: Result, mean: float) -> list[_Total]:
    method, before_staff = result.run.method, result.grade - result.staff_step
    average: _Total = ("average", _("Average of the peer scores"), "", mean)
    if method == "mean":
        return [("average", average[1], "", before_staff)]
    if method == "median":
        note = _("The middle score is used, so that one unusual score counts for little.")
        return [average, ("reviewers", _("From the average to the middle score"), note, before_staff)]
    title = _("Reviewer adjustments")
    note = _(
        "Allows for reviewers who usually score higher or lower than others. "
        "Those who usually agree with others count for more."
    )
    if method.startswith("paper-"):
        return [average, ("reviewers", title, note, before_staff)]
    # The average plus each step is the grade, but for rounding, which goes to a step that is not nil.
    corrected = mean + result.reviewer_step if abs(result.class_step) > 1e-9 else before_staff
    luck = _("A few scores can be high or low by luck, so they are moved a little towards the class's level.")
    return [average, ("reviewers", title, note, corrected), ("class", _("Pull towards the class"), luck, before_staff)]


def _work_totals(result: Result | None, override: Override | None, work: float | None) -> list[_Total]:
    totals: list[_Total] = []
    if result and result.mean is not None:
        # Staff's marks are in every figure of a result, but are no part of what peers gave.
        peers = _peer_totals(result, result.mean)
        totals += [(kind, title, note, total - result.staff_part) for kind, title, note, total in peers]
    if result and result.checked:
        totals.append(("staff", _("Graded by staff"), _("Staff graded this work themselves."), result.grade))
    elif result and result.staff_step:
        note = _("Staff graded some work themselves, and the class's grades were corrected to match how they score.")
        totals.append(("staff", _("Staff correction"), note, result.grade - result.staff_part))
    if result and result.staff_part and not result.checked:
        totals.append(
            ("marks", _("Staff's marks"), _("For the criteria that staff mark instead of peers."), result.grade)
        )
    # An appeal's floor has no part in a grade that is above it.
    if override and override.value == work:
        totals.append(("override", _("Set by the instructor"), override.entry.reason, override.value))
    return totals


def _own_totals(assignment: Assignment, side: dict[str, Any]) -> list[_Total]:
    if side["state"] == StudentGrade.State.MISSING:
        return [("missing", _("No work was handed in"), "", side["value"])]
    after = pl.DataFrame([side], KINDS).select(**running_totals(assignment)).row(0, named=True)
    totals: list[_Total] = []
    if side["factor"] != 1:
        note = _("From your team-mates' ratings, you get %(percent)g%% of the points that the team earned.")
        note %= {"percent": round(100 * side["factor"], 2)}
        totals.append(("team", _("Your part in the team"), note, after["own"]))
    if side["reviewing"] is not None:
        note = _(
            "Your work (%(work)s) counts for %(rest)s%% of the grade, and your reviewing (%(own)s) for %(weight)s%%."
        )
        facts = {
            "work": number_format(to_points(after["own"], assignment)),
            "own": number_format(to_points(side["reviewing"], assignment)),
            "weight": side["reviewing_weight"],
            "rest": 100 - side["reviewing_weight"],
        }
        totals.append(("reviewing", _("Your reviewing"), note % facts, after["blended"]))
    if side["late_percent"]:
        note = ngettext(
            "The work was %(days)s day late, which costs %(percent)g%% of full marks.",
            "The work was %(days)s days late, which costs %(percent)g%% of full marks.",
            side["days_late"],
        ) % {"days": side["days_late"], "percent": side["late_percent"]}
        totals.append(("late", _("Late penalty"), note, side["value"]))
    return totals


def _steps(assignment: Assignment, totals: list[_Total]) -> list[Step]:
    """Each step is the difference of two rounded running totals, so that what is shown adds up."""
    steps, so_far = [], Decimal(0)
    for kind, title, note, total in totals:
        steps.append(Step(kind, title, note, to_points(total, assignment) - so_far))
        so_far += steps[-1].points
    return steps


def work_steps(assignment: Assignment, grade: Grade) -> list[Step]:
    """From the average to the work's newest grade."""
    return _steps(assignment, _work_totals(grade.result, grade.override, grade.value))


def student_steps(own: StudentGrade, *, released: bool) -> list[Step]:
    """From the average to one side of a student's grade."""
    side = own.side(released=released)
    if side["value"] is None:
        return []
    result, override = (own.released_result, own.released_override) if released else (own.result, own.override)
    return _steps(own.assignment, _work_totals(result, override, side["work"]) + _own_totals(own.assignment, side))


def visible_comments() -> QuerySet[Comment]:
    """The only comments that may reach the author of the work, with its grade or as feedback ahead of one."""
    return Comment.objects.filter(for_author=True, visibility=Comment.Visibility.SHOWN)


def staff_comments_on(work: Submission) -> list[Comment]:
    graded = work.reviews.filter(kind=Review.Kind.SPOT_CHECK, state=Review.State.SUBMITTED)
    comments = visible_comments().filter(review__in=graded).select_related("criterion")
    return list(comments.order_by("criterion__position", "pk"))


def handle_of(review_id: int) -> str:
    return salted_hmac("peer_review.review_handle", str(review_id), algorithm="sha256").hexdigest()[:16]


def reviewer_numbers(work: Submission | None) -> dict[int, int]:
    """By review id, so that "Reviewer 2" is the same one on every page. A review that stops counting keeps its number.

    The order of the rows could tell who wrote which, so it is by chance. Those that arrive once the author can be
    reading, with early feedback or after a release, follow in that order, so that a new one renumbers none.
    """
    first_release = GradeVersion.objects.filter(grade__submission=work).order_by("version").values("entry__created_at")
    watched = Q(assignment__plan__early_feedback=True) | Q(submitted_at__gt=first_release[:1])
    reviews = Review.objects.filter(submission=work, kind=Review.Kind.PEER, submitted_at__isnull=False)
    rows = reviews.values_list("pk", Case(When(watched, then="submitted_at")))
    in_order = sorted((arrived is not None, arrived, handle_of(key), key) for key, arrived in rows)
    return {key: number for number, (*_order, key) in enumerate(in_order, 1)}


def own_scores_on(work: Submission | None, student: Rater) -> list[tuple[Criterion, float]]:
    own = Review.objects.filter(submission=work, rater=student, kind=Review.Kind.SELF, state=Review.State.SUBMITTED)
    ratings = Rating.objects.filter(review__in=own).select_related("criterion").order_by("criterion__position", "pk")
    return [(rating.criterion, rating.score) for rating in ratings]


def explain_to_student(assignment: Assignment, student: Rater) -> Explanation | None:
    """Reads only the released side. None until the student has a grade."""
    own = (
        student.grades.filter(assignment=assignment)
        .select_related("released_result__run", "released_override__entry", "released_submission__grade")
        .defer("released_result__run__summary")
        .first()
    )
    if own is None or own.released_value is None:
        return None
    own.assignment, work, result = assignment, own.released_submission, own.released_result
    grade = work.grade if work else None
    if grade:
        grade.assignment = assignment
    rubric = list(assignment.criteria.all())
    # Someone who was taken off the work keeps the grade until the next release, but its reviews are not theirs to read.
    is_author = work is not None and work.authorships.filter(rater=student).exists()
    counted = result.counted_reviews if result and is_author else []
    comments = list(
        visible_comments()
        .filter(review__in=[review.review_id for review in counted], review__state=Review.State.SUBMITTED)
        .select_related("criterion")
        .order_by("criterion__position", "pk")
    )
    numbers = reviewer_numbers(work)
    reviews = [
        AnonymousReview(
            review.review_id,
            handle_of(review.review_id),
            # One that was since deleted, or found to be the author's own, counts until the next release.
            numbers.setdefault(review.review_id, len(numbers) + 1),
            to_points(review.score, assignment),
            [(line, dict(review.scores).get(line.pk)) for line in peer_criteria(rubric, result)],
            [comment for comment in comments if comment.review_id == review.review_id],
        )
        for review in counted
    ]
    reviews.sort(key=lambda review: review.number)
    steps = student_steps(own, released=True)
    computed = result.criteria if result and rubric[1:] and all(step.kind != "override" for step in steps) else []
    parts = {key: value for key, value, _mean in computed}
    return Explanation(
        own,
        grade,
        to_points(own.released_value, assignment),
        steps,
        reviews,
        [(line, parts[line.pk]) for line in rubric if line.pk in parts],
        own_scores_on(work, student),
        work if is_author else None,
        staff_comments_on(work) if work and is_author else [],
    )
