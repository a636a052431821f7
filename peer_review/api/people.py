"""People."""

from datetime import datetime, timedelta
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from msgspec import Meta, Struct

from peer_review.api.endpoint import Call, answers
from peer_review.api.shapes import MAX_ROWS, CourseQuery, Id, Input, Text, table_of
from peer_review.conf import options
from peer_review.domain import audit, privacy
from peer_review.domain.people.members import enrol_students, find_people
from peer_review.domain.people.sign_in import sign_in_path
from peer_review.models import Course, Rater, Role


class NewStudent(Input):
    id: Id
    name: Text | None = None
    email: Text | None = None
    section: Text | None = None


class Enrolment(Struct):
    added: int
    updated: int


class LinkRequest(Input):
    learner: Id


class SignInLink(Struct):
    url: str
    expires_at: datetime


def key_of(course: Course, id_: str) -> int | None:
    return find_people(course, [id_]).get(id_)


def person_named(course: Course, id_: str) -> Rater:
    return get_object_or_404(course.raters, pk=key_of(course, id_))


def student_named(course: Course, id_: str | int) -> Rater:
    """One who is in the course now."""
    return get_object_or_404(course.raters, pk=key_of(course, str(id_)), role=Role.STUDENT, active=True)


def make_sign_in_link(call: Call, query: CourseQuery, body: LinkRequest) -> SignInLink:
    """Make a link that opens this course's pages as one student. Give it to them alone."""
    student = student_named(call.course(query), body.learner)
    audit.record("give_sign_in_link", student.course, call.by, person=student.pk)
    url = call.request.build_absolute_uri(options().SITE_URL.rstrip("/") + sign_in_path(student))
    return SignInLink(url, timezone.now() + timedelta(days=options().SIGN_IN_LINK_DAYS))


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
