"""What pages show of an assignment: where it stands, its tabs and its policy."""

from django import template
from django.utils.html import format_html

from peer_review.domain.assignments.kinds import KINDS, Kind
from peer_review.domain.assignments.next_steps import next_step
from peer_review.domain.assignments.phases import status_of
from peer_review.domain.assignments.tabs import filled_tabs
from peer_review.models import Assignment
from peer_review.models.appeals import Appeal
from peer_review.models.assignments import Policy
from peer_review.permissions import Access

register = template.Library()
register.simple_tag(filled_tabs)
register.simple_tag(next_step)
register.simple_tag(status_of)


@register.simple_tag
def assignment_kinds(access: Access) -> list[Kind]:
    """What this person can start in the course, or make of a blank assignment."""
    return [kind for kind in KINDS if access.is_instructor or kind.for_assistants]


@register.simple_tag
def policy_of(assignment: Assignment) -> Policy:
    return Policy.of(assignment)


@register.simple_tag
def open_appeals(assignment: Assignment) -> int:
    return Appeal.objects.filter(submission__assignment=assignment, answered_at=None).count()


@register.simple_block_tag
def listed(content: str, heading: str, css_class: str = "list") -> str:
    """A list under its heading, or nothing where it has no items."""
    return format_html('<h2>{}</h2><ul class="{}">{}</ul>', heading, css_class, content) if content.strip() else ""
