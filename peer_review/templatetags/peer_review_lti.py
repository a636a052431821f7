"""What core pages say about the LMS."""

from typing import Any

from django import template

from peer_review.domain.courses import slow_lists
from peer_review.domain.lti import columns, links, passback
from peer_review.models import Assignment, Course
from peer_review.models.lti import LtiContext, LtiPassback, LtiPlatform

register = template.Library()


@register.simple_tag
def gradebook_summary(assignment: Assignment) -> dict[str, Any] | None:
    contexts = lms_contexts(assignment.course)
    if not contexts:
        return None
    unmatched = slow_lists.UNKNOWN_TO_LMS.latest(assignment)
    return {
        # Asked first, since a worker may finish before the tally is made.
        "planning": passback.is_planning(assignment),
        "tally": passback.tally(assignment),
        "unmatched": unmatched.count(),
        "counted_at": unmatched.at,
        "troubles": passback.troubles(assignment),
        "columns": assignment.lti_columns.count(),
        "switched_off": not any(context.platform.active for context in contexts),
        "may_add": any(columns.may_add(context, assignment) for context in contexts),
        "setting": LtiPassback.of(assignment),
    }


@register.simple_tag
def lms_contexts(course: Course) -> list[LtiContext]:
    return list(course.lti_contexts.select_related("platform").order_by("pk"))


@register.simple_tag
def lms_roster(course: Course) -> LtiContext | None:
    return columns.gradebooks(course.pk).exclude(roster_url="").order_by("roster_problem", "-roster_asked_at").first()


@register.simple_tag
def connection_code(course: Course) -> str:
    return links.connection_code(course) if LtiPlatform.objects.filter(active=True).exists() else ""
