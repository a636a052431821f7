"""Courses as an API token's holder knows them: within its reach, and by its own ids."""

from django.db import transaction
from django.db.models import QuerySet

from peer_review.domain.courses.editing import create_course
from peer_review.domain.validation import validate
from peer_review.models import Course
from peer_review.models.api_tokens import ApiPlatform, Owner


def courses_of(owner: Owner) -> QuerySet[Course]:
    if isinstance(owner, Course):
        return Course.objects.filter(pk=owner.pk)
    return Course.objects.filter(api_place__platform=owner)


def course_id_of(course: Course) -> str:
    """The id that its platform gave it, or else its slug."""
    return course.api_place.external_id if hasattr(course, "api_place") else course.slug


def find_course(owner: Owner, id_: str) -> Course | None:
    if isinstance(owner, Course):
        return owner if id_ in (owner.slug, course_id_of(owner)) else None
    return Course.objects.filter(api_place__platform=owner, api_place__external_id=id_).first()


@transaction.atomic
def ensure_course(platform: ApiPlatform, external_id: str, title: str, **fields: str) -> tuple[Course, bool]:
    """The platform's course with this id, and whether it had to be made."""
    validate(Course(title=title, **fields), ["title", *fields])
    ApiPlatform.objects.select_for_update(no_key=True).get(pk=platform.pk)
    if course := find_course(platform, external_id):
        return course, False
    course = create_course(title, **fields)
    platform.places.create(course=course, external_id=external_id)
    return course, True
