"""What other pages show of the rules for a grade."""

from django import template

from peer_review.models import Assignment
from peer_review.models.student_grades import LateRule

register = template.Library()


@register.simple_tag
def late_rule_of(assignment: Assignment) -> LateRule:
    return LateRule.of(assignment)
