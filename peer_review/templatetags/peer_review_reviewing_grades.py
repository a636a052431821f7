"""What other pages show of a reviewing grade."""

from typing import Any

from django import template

from peer_review.domain.grades.final_grades import final_grades
from peer_review.models import Grade, Rater

register = template.Library()


@register.simple_tag
def with_reviewing(grade: Grade, person: Rater) -> dict[str, Any] | None:
    """The person's row of the final grades, if it rests on this grade and has a reviewing part."""
    rows = final_grades(grade.assignment, [person.pk]).filter(grade_id=grade.pk).drop_nulls("reviewing")
    return rows.row(0, named=True) if rows.height else None
