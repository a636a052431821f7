"""A grade as its author may see it: anonymous scores, comments, and steps that add up exactly."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from peer_review.domain.grades.final_grades import final_grades
from peer_review.domain.grades.rounding import to_points
from peer_review.models import Assignment, Comment, Criterion, Grade, Override, Rater, Result, Review

StepKind = Literal["average", "reviewers", "class", "staff", "override", "reviewing"]


@dataclass(frozen=True)
class Step:
    """The first step's `points` are where the grade starts. The others are changes to it."""

    kind: StepKind
    title: str
    note: str
    points: Decimal


@dataclass(frozen=True)
class AnonymousReview:
    """`scores` follows the rubric, with None where a criterion was left out.

    Pages name a review by its `handle`. A `review_id` would tell when it was written, and so perhaps by whom.
    """

    review_id: int
    handle: str
    score: Decimal
    scores: list[tuple[Criterion, float | None]]
    comments: list[Comment]


@dataclass(frozen=True)
class Explanation:
    """The steps add up to `value`. From `explain_to_student`, that is what a gradebook records."""

    grade: Grade
    value: Decimal
    steps: list[Step]
    reviews: list[AnonymousReview]
    # Each criterion's part in the computed grade, in its own points. Empty for a single score or after an override.
    criteria: list[tuple[Criterion, float]]
    own_scores: list[tuple[Criterion, float]]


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
    note = _("Allows for reviewers who usually mark higher or lower than others, and for how steady they are.")
    if method.startswith("paper-"):
        return [average, ("reviewers", title, note, before_staff)]
    # The average plus each step is the grade, but for rounding, which goes to a step that is not nil.
    corrected = mean + result.reviewer_step if abs(result.class_step) > 1e-9 else before_staff
    luck = _("A few scores can be high or low by luck, so they are moved a little towards the class's level.")
    return [average, ("reviewers", title, note, corrected), ("class", _("Pull towards the class"), luck, before_staff)]


def steps_to(assignment: Assignment, result: Result | None, override: Override | None) -> list[Step]:
    """Each step is the difference of two rounded running totals, so that what is shown adds up."""
    totals: list[_Total] = []
    if result and result.mean is not None:
        totals += _peer_totals(result, result.mean)
    if result and result.checked:
        totals.append(("staff", _("Graded by staff"), _("Staff graded this work themselves."), result.grade))
    elif result and result.staff_step:
        note = _("Staff graded some of the class's work themselves, and all grades were corrected to match.")
        totals.append(("staff", _("Staff correction"), note, result.grade))
    if override:
        totals.append(("override", _("Set by the instructor"), override.entry.reason, override.value))
    steps, so_far = [], Decimal(0)
    for kind, title, note, total in totals:
        steps.append(Step(kind, title, note, to_points(total, assignment) - so_far))
        so_far += steps[-1].points
    return steps


def visible_comments() -> QuerySet[Comment]:
    """The only comments that may reach the author of the work, once its grade is released."""
    return Comment.objects.filter(for_author=True, visibility=Comment.Visibility.SHOWN)


def _handle(review_id: int) -> str:
    return salted_hmac("peer_review.review_handle", str(review_id), algorithm="sha256").hexdigest()[:16]


def explain_released(grade: Grade, student: Rater | None = None) -> Explanation | None:
    """Reads only the released side of the grade. With `student`, adds how they scored their own work."""
    if grade.released_value is None:
        return None
    assignment, result, override = grade.assignment, grade.released_result, grade.released_override
    rubric = list(assignment.criteria.all())
    counted = result.counted_reviews if result else []
    comments = list(
        visible_comments()
        .filter(review__in=[review.review_id for review in counted], review__state=Review.State.SUBMITTED)
        .select_related("criterion")
        .order_by("criterion__position", "pk")
    )
    reviews = [
        AnonymousReview(
            review.review_id,
            _handle(review.review_id),
            to_points(review.score, assignment),
            [(line, dict(review.scores).get(line.pk)) for line in rubric],
            [comment for comment in comments if comment.review_id == review.review_id],
        )
        for review in counted
    ]
    # The order of the rows could tell who wrote which.
    reviews.sort(key=lambda review: (-review.score, review.handle))
    parts = {key: value for key, value, _mean in result.criteria} if result and not override and rubric[1:] else {}
    own = dict(
        Review.objects.filter(
            submission=grade.submission_id, rater=student, kind=Review.Kind.SELF, state=Review.State.SUBMITTED
        ).values_list("ratings__criterion_id", "ratings__score")
    )
    return Explanation(
        grade,
        to_points(grade.released_value, assignment),
        steps_to(assignment, result, override),
        reviews,
        [(line, parts[line.pk]) for line in rubric if line.pk in parts],
        [(line, own[line.pk]) for line in rubric if line.pk in own],
    )


def explain_to_student(assignment: Assignment, student: Rater) -> Explanation | None:
    """None until the student has a released grade."""
    final = final_grades(assignment, [student.pk])
    if final.is_empty():
        return None
    row = final.row(0, named=True)
    grades = Grade.objects.select_related("released_result__run", "released_override__entry", "submission")
    grade = grades.defer("released_result__run__summary").get(pk=row["grade_id"])
    grade.assignment = assignment
    work = explain_released(grade, student)
    if work is None or row["reviewing"] is None:
        return work
    value = to_points(row["value"], assignment)
    note = _("Your work (%(work)s) counts for %(rest)s%% of the grade, and your reviewing (%(own)s) for %(weight)s%%.")
    facts = {
        "work": number_format(work.value),
        "own": number_format(to_points(row["reviewing"], assignment)),
        "weight": row["reviewing_weight"],
        "rest": 100 - row["reviewing_weight"],
    }
    step = Step("reviewing", _("Your reviewing"), note % facts, value - work.value)
    return replace(work, value=value, steps=[*work.steps, step])
