"""What other pages say about spot checks."""

from django import template

from peer_review.domain import spot_checks
from peer_review.models import Assignment

register = template.Library()
register.simple_tag(spot_checks.class_moves)
register.simple_tag(spot_checks.suggested_count)


@register.simple_tag
def count_staff_grades(assignment: Assignment) -> int:
    return spot_checks.staff_grades(assignment).count()


@register.filter
def size(change: float) -> float:
    return abs(change)
