"""A grade as its author may see it: anonymous scores, comments, and steps that add up exactly."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from peer_review.domain.final_grades import final_grades
from peer_review.domain.overrides import to_points
from peer_review.models import Assignment, Comment, Criterion, Grade, Override, Rater, Result, Review

StepKind = Literal["average", "reviewers", "class", "staff", "override"]


@dataclass(frozen=True)
class Step:
    """The first step's `points` are where the grade starts. The others are changes to it."""

    kind: StepKind
    title: str
    note: str
    points: Decimal


@dataclass(frozen=True)
class AnonymousReview:
    """`review_id` is for our own links only. `scores` follows the rubric, with None where a criterion was left out."""

    review_id: int
    score: Decimal
    scores: list[tuple[Criterion, float | None]]
    comments: list[Comment]


@dataclass(frozen=True)
class Explanation:
    grade: Grade
    value: Decimal
    steps: list[Step]
    reviews: list[AnonymousReview]
    # Each criterion's part in the computed grade, in its own points. Empty for a single score or after an override.
    criteria: list[tuple[Criterion, float]]
    own_scores: list[tuple[Criterion, float]]


def steps_to(assignment: Assignment, result: Result | None, override: Override | None) -> list[Step]:
    """Each step is the difference of two rounded running totals, so that what is shown adds up."""
    totals: list[tuple[StepKind, str, str, float]] = []
    if result and result.mean is not None:
        before_staff = result.grade - result.staff_step
        totals += [
            ("average", _("Average of the peer scores"), "", result.mean),
            (
                "reviewers",
                _("Reviewer adjustments"),
                _("Allows for reviewers who usually mark higher or lower than others, and for how steady they are."),
                # The average plus each step is the grade, but for rounding, which goes to a step that is not nil.
                result.mean + result.reviewer_step if abs(result.class_step) > 1e-9 else before_staff,
            ),
            (
                "class",
                _("Pull towards the class"),
                _("A few scores can be high or low by luck, so they are moved a little towards the class's level."),
                before_staff,
            ),
        ]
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
            to_points(review.score, assignment),
            [(line, dict(review.scores).get(line.pk)) for line in rubric],
            [comment for comment in comments if comment.review_id == review.review_id],
        )
        # By score, because the order of the rows could tell who wrote which.
        for review in sorted(counted, key=lambda review: (-review.score, sorted(review.scores)))
    ]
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
    grade = Grade.objects.select_related("released_result", "released_override__entry", "submission").get(
        pk=final["grade_id"][0]
    )
    grade.assignment = assignment
    return explain_released(grade, student)
