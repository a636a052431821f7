"""Courses."""

from typing import Annotated

from django.utils.translation import gettext as _
from msgspec import Meta, Struct
from rest_framework.exceptions import PermissionDenied

from peer_review.api.endpoint import Call, answers
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.shapes import NO_NUL, CourseQuery, Id, Input, Name
from peer_review.domain.api_tokens.owners import course_id_of, ensure_course
from peer_review.domain.courses import deletion
from peer_review.models import Course
from peer_review.models.api_tokens import ApiPlatform
from peer_review.permissions import courses_reached


class NewCourse(Input):
    external_id: Id
    title: Annotated[str, Meta(min_length=1, max_length=200, pattern=NO_NUL)]
    language: Annotated[Name, Meta(description="What students write in, such as `en` or `pt`.")] = "en"
    time_zone: Annotated[Name, Meta(description="Such as `America/Sao_Paulo`.")] = "UTC"


class CourseInfo(Struct):
    external_id: Annotated[str, Meta(description="Give this as `?course=`.")]
    slug: str
    title: str
    language: str
    time_zone: str


def _show(course: Course) -> CourseInfo:
    return CourseInfo(course_id_of(course), course.slug, course.title, course.language, course.time_zone)


def _platform(call: Call) -> ApiPlatform:
    if call.token.platform is None:
        raise PermissionDenied(_("Only a platform's token can make and delete courses."))
    return call.token.platform


def list_courses(call: Call, query: PageQuery) -> Page[CourseInfo]:
    """List the courses that this token reaches."""
    return page_of(call, courses_reached(call.token).select_related("api_place"), query, _show)


@answers(201, 200)
def add_course(call: Call, body: NewCourse) -> CourseInfo:
    """Make a course.

    Only a platform's token can. If the platform has a course with this id, the answer is 200 and that course.
    """
    platform = _platform(call)
    course, new = ensure_course(
        platform, str(body.external_id), body.title, language=body.language, time_zone=body.time_zone
    )
    call.status = 201 if new else 200
    return _show(course)


@answers(202)
def delete_course(call: Call, external_id: str) -> None:
    """Delete a course and everything in it, for good. Only a platform's token can."""
    _platform(call)
    deletion.delete_course(call.course(CourseQuery(external_id)))
