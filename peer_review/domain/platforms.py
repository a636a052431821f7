"""Courses and grades as an API token's holder knows them: within its reach, and by its own ids."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from peer_review.domain.courses import create_course
from peer_review.domain.final_grades import final_grades
from peer_review.models import Assignment, Course, Submission
from peer_review.models.integrations import ApiPlatform, Owner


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
    ApiPlatform.objects.select_for_update(no_key=True).get(pk=platform.pk)
    if course := find_course(platform, external_id):
        return course, False
    course = create_course(title, **fields)
    platform.places.create(course=course, external_id=external_id)
    return course, True


def gradebook_of(assignment: Assignment, works: Iterable[Submission]) -> dict[int, dict[str, float]]:
    """By submission key, each author's final grade where it rests on that submission. Prefetch the authors."""
    ids = {author.pk: author.external_id for work in works for author in work.authors.all()}
    entries: dict[int, dict[str, float]] = {}
    for work, person, value in final_grades(assignment, ids).select("submission_id", "rater_id", "value").iter_rows():
        entries.setdefault(work, {})[ids[person]] = value
    return entries
