"""Students' extra days."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.shapes import MAX_ROWS, CourseId, CourseQuery, Id, Input
from peer_review.domain.reviewing import accommodations
from peer_review.domain.reviewing.arrangements import find_students
from peer_review.models.reviewing import MAX_EXTRA_DAYS


class NewAccommodation(Input):
    learner: Id
    extra_days: Annotated[int, Meta(ge=0, le=MAX_EXTRA_DAYS, description="0 removes the accommodation.")]


class AccommodationQuery(PageQuery):
    course: CourseId | UnsetType = UNSET


class AccommodationInfo(Struct):
    learner: str
    extra_days: int


class Accommodated(Struct):
    postponed: Annotated[list[int], Meta(description="Assignments that now close later, after the extra days.")]


def list_accommodations(call: Call, query: AccommodationQuery) -> Page[AccommodationInfo]:
    """List the students who have extra days on every deadline."""
    rows = accommodations.accommodations_in(call.course(CourseQuery(query.course))).select_related("student")
    return page_of(call, rows, query, lambda row: AccommodationInfo(row.student.external_id, row.extra_days))


def set_accommodations(
    call: Call, query: CourseQuery, body: Annotated[list[NewAccommodation], Meta(max_length=MAX_ROWS)]
) -> Accommodated:
    """Give students extra days on every deadline, in present and future assignments."""
    course = call.course(query)
    keys = find_students(course, [str(row.learner) for row in body])
    days = {keys[str(row.learner)]: row.extra_days for row in body}
    return Accommodated([each.pk for each in accommodations.set_accommodations(course, days, by=call.by)])
