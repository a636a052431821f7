"""What an assignment's page shows of a self-paced queue."""

from django import template
from django.db.models import Count

from peer_review.db.cached_counts import recent
from peer_review.domain.reviewing.progress import open_reports
from peer_review.models.reviewing import Plan

register = template.Library()


@register.simple_tag
def queue_counts(plan: Plan) -> dict[str, int]:
    assignment = plan.assignment
    by_standing = assignment.queue.values_list("standing").annotate(Count("pk"))
    counts = recent(assignment.course, ("queue", plan.pk), lambda: dict(by_standing))
    return counts | {"reports": open_reports(assignment).count()}
