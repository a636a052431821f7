"""What pages show of an assignment's policy, and of what students asked under it."""

from django import template
from django.db.models import Count, Q

from peer_review.domain.assignments.kinds import KINDS, Kind, is_blank
from peer_review.models import Assignment
from peer_review.models.appeals import Appeal
from peer_review.models.assignments import Policy
from peer_review.permissions import Access

register = template.Library()


@register.simple_tag
def assignment_kinds(access: Access, blank: Assignment | None = None) -> list[Kind]:
    """What this person can start in the course, or what they can still make of an assignment."""
    if blank and not is_blank(blank):
        return []
    return [kind for kind in KINDS if access.is_instructor or kind.for_assistants]


@register.simple_tag
def policy_of(assignment: Assignment) -> Policy:
    return Policy.of(assignment)


@register.simple_tag
def requests_in(assignment: Assignment) -> dict[str, dict[str, int]]:
    """How many `appeals` there are in `all`, and how many are `open`."""
    appeals = Appeal.objects.filter(submission__assignment=assignment)
    return {
        "appeals": appeals.aggregate(all=Count("pk"), open=Count("pk", filter=Q(answered_at=None))),
    }
