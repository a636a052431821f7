"""People."""

from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from peer_review.api.endpoint import Call, answers
from peer_review.api.shapes import MAX_ROWS, CourseQuery, Id, Input, Text, table_of
from peer_review.domain import privacy
from peer_review.domain.people.members import enrol_students, find_people
from peer_review.models import Course, Rater


class NewStudent(Input):
    id: Id
    name: Text | None = None
    email: Text | None = None
    section: Text | None = None


class Enrolment(Struct):
    added: int
    updated: int


def key_of(course: Course, id_: str) -> int | None:
    return find_people(course, [id_]).get(id_)


def person_named(course: Course, id_: str) -> Rater:
    return get_object_or_404(course.raters, pk=key_of(course, id_))


def enrol(call: Call, query: CourseQuery, body: Annotated[list[NewStudent], Meta(max_length=MAX_ROWS)]) -> Enrolment:
    """Enrol students, or update their details.

    Optional: any id in a rating becomes a person. Names help staff, and enrolled people go into gradebook files.
    """
    done = enrol_students(call.course(query), table_of(body, NewStudent), by=call.by)
    return Enrolment(done.added, done.updated)


def export_person(call: Call, learner: str, query: CourseQuery) -> dict[str, Any]:
    """Export everything that the course holds on one person. It names no classmate."""
    return privacy.export_person(person_named(call.course(query), learner))


@answers(204)
def erase_person(call: Call, learner: str, query: CourseQuery) -> None:
    """Erase a person's identity, words and work, for good.

    Their scores stay without a name, so nobody's grade moves. Afterwards their id is unknown, and answers 404.
    """
    privacy.erase_person(person_named(call.course(query), learner), by=call.by)
