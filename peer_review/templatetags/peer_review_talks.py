"""What staff see of the talks while they go on."""

from typing import Any

from django import template

from peer_review.domain.spot_checks.checks import staff_grades
from peer_review.domain.talks.programme import ratings_by_talk, talks_of
from peer_review.models import Assignment
from peer_review.models.talks import Talk
from peer_review.views.access import CourseRequest
from peer_review.views.listing import Listing

register = template.Library()


@register.simple_tag
def programme_of(assignment: Assignment) -> dict[str, Any]:
    """`all` and `open` hold each talk with its count of ratings. `next` is the first that has not had its turn."""
    counts = ratings_by_talk(assignment)
    talks = [(talk, counts.get(talk.submission_id, 0)) for talk in talks_of(assignment)]
    return {
        "all": talks,
        "open": [(talk, count) for talk, count in talks if talk.state == Talk.State.OPEN],
        "next": next((talk for talk, _count in talks if talk.state == Talk.State.WAITING), None),
        "begun": sum(talk.state != Talk.State.WAITING for talk, _count in talks),
        "checked": set(staff_grades(assignment).values_list("submission", flat=True)),
    }


@register.simple_tag
def listed_talks(request: CourseRequest, assignment: Assignment, talks: list[tuple[Talk, int]]) -> dict[str, Any]:
    """The `rows` of `talks` that the toolbar of the `listing` asks for, still in their running order."""
    listing = Listing(request)
    asked = set(listing.narrow(assignment.submissions.all(), work="pk").values_list("pk", flat=True))
    return {"listing": listing, "rows": [(talk, count) for talk, count in talks if talk.submission_id in asked]}
