"""What an assignment's page shows of a self-paced queue."""

from typing import Any

from django import template

from peer_review.domain.reviewing.progress import open_reports
from peer_review.domain.self_paced.upkeep import count_by_standing
from peer_review.models.reviewing import Plan

register = template.Library()


@register.simple_tag
def queue_counts(plan: Plan) -> dict[str, Any]:
    counts = count_by_standing.latest(plan.assignment)
    return {**counts.value, "counted_at": counts.at, "reports": open_reports(plan.assignment).count()}
