"""What other pages say about spot checks."""

from typing import Any

from django import template

from peer_review.domain.spot_checks.checks import staff_grades
from peer_review.domain.spot_checks.effects import class_moves
from peer_review.models import Assignment

register = template.Library()
register.simple_tag(class_moves)


@register.simple_tag
def count_staff_grades(assignment: Assignment) -> int:
    return staff_grades(assignment).count()


@register.filter
def size(change: float) -> float:
    return abs(change)


@register.filter
def of_100(share: float) -> float:
    return 100 * share


@register.filter
def with_bars(steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Adds where each step's range starts on an axis that they share, and its width, as SVG lengths."""
    least = min(step["low"] for step in steps)
    unit = (max(step["high"] for step in steps) - least) / 100 or 1
    return [
        step | {"x": f"{(step['low'] - least) / unit:.1f}%", "width": f"{(step['high'] - step['low']) / unit:.1f}%"}
        for step in steps
    ]
