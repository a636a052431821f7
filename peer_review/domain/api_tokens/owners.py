"""Courses as an API token's holder knows them: by its own ids."""

from django.db import transaction
from django.db.models import Q

from peer_review.domain.courses.editing import create_course
from peer_review.domain.validation import validate
from peer_review.models import Course
from peer_review.models.api_tokens import ApiPlatform, ApiToken
from peer_review.permissions import courses_reached


def course_id_of(course: Course) -> str:
    """The id that its platform gave it, or else its slug."""
    return course.api_place.external_id if hasattr(course, "api_place") else course.slug


def find_course(token: ApiToken, id_: str) -> Course | None:
    by_slug = Q(slug=id_) if token.course_id else Q()
    return courses_reached(token).filter(Q(api_place__external_id=id_) | by_slug).first()


@transaction.atomic
def ensure_course(platform: ApiPlatform, external_id: str, title: str, **fields: str) -> tuple[Course, bool]:
    """The platform's course with this id, and whether it had to be made."""
    validate(Course(title=title, **fields), ["title", *fields])
    ApiPlatform.objects.select_for_update(no_key=True).get(pk=platform.pk)
    if place := platform.places.filter(external_id=external_id).first():
        return place.course, False
    course = create_course(title, **fields)
    platform.places.create(course=course, external_id=external_id)
    return course, True
