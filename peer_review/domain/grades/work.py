"""One piece of work's newest grade, from its result and its override."""

import polars as pl
from django.utils import timezone

from consensus_grading.grade_rules import is_held
from peer_review.models import Assignment, Grade


def too_few_reviews(assignment: Assignment, grade: Grade) -> bool:
    ratings, checked = (grade.result.ratings, grade.result.checked) if grade.result else (0, False)
    return bool(pl.select(is_held(pl.lit(ratings), pl.lit(checked), assignment.min_ratings)).item())


def newest_value(assignment: Assignment, grade: Grade) -> float | None:
    computed = grade.result.grade if grade.result else None
    if grade.override is None:
        return computed
    if grade.override.at_least and computed is not None and not too_few_reviews(assignment, grade):
        return max(grade.override.value, computed)
    return grade.override.value


def store_newest(assignment: Assignment, grade: Grade) -> None:
    value = grade.value = newest_value(assignment, grade)
    grade.held = not grade.override and too_few_reviews(assignment, grade)
    grade.adjustment = None if value is None or grade.mean is None else round(value - grade.mean, assignment.decimals)
    grade.changed_at = timezone.now()
    grade.save(update_fields=["override", "value", "held", "adjustment", "changed_at"])
