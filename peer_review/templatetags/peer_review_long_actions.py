"""Telling staff of a large change that is under way or was not made, since they may have left its page."""

from typing import Any

from django import template

from peer_review.domain.grades.release import is_changing
from peer_review.domain.long_actions.kinds import KINDS
from peer_review.models import Course
from peer_review.models.long_actions import LongAction

register = template.Library()
register.simple_tag(is_changing)


@register.inclusion_tag("peer_review/long_actions/notices.html")
def long_action_notices(course: Course) -> dict[str, Any]:
    actions = course.long_actions.exclude(state=LongAction.State.READY).order_by("pk")
    return {"course": course, "actions": [(action, KINDS[action.kind].label) for action in actions]}
