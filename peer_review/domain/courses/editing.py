"""Making and changing courses."""

from typing import Any

from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from peer_review.domain import audit
from peer_review.domain.validation import change
from peer_review.models import Actor, Course, Rater, Role


def free_slug(title: str) -> str:
    slug = slugify(title)[:60].strip("-") or "course"
    if Course.objects.filter(slug=slug).exists():
        return f"{slug}-{get_random_string(6, 'abcdefghjkmnpqrstuvwxyz23456789')}"
    return slug


@transaction.atomic
def create_course(title: str, *, slug: str = "", instructor: Any = None, **fields: str) -> Course:
    """`instructor` is an account of the site's user model. `fields` may set `time_zone` and `language`."""
    course = Course()
    change(course, {"title": title, "slug": slug or free_slug(title), **fields})
    if instructor is not None:
        Rater.objects.create(
            course=course,
            user=instructor,
            role=Role.INSTRUCTOR,
            external_id=f"account:{instructor.pk}",
            name=instructor.get_username()[:200],
            email=(getattr(instructor, instructor.get_email_field_name(), "") or "").lower(),
            enrolled=True,
        )
    return course


@transaction.atomic
def update_course(course: Course, *, by: Actor, **fields: str) -> None:
    if changed := change(course, fields):
        audit.record("change_course", course, by, fields=changed)
