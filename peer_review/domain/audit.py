"""The log of who did what."""

from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _

from peer_review.models import Actor, Assignment, AuditEntry, Course, Rater, Role, Submission


def record(
    action: str, subject: Course | Assignment | Submission, by: Actor, reason: str = "", **details: Any
) -> AuditEntry:
    """`details` holds numbers and our own keys only, so that erasing a person leaves nothing of them here."""
    submission = subject if isinstance(subject, Submission) else None
    owner = subject.assignment if isinstance(subject, Submission) else subject
    return AuditEntry.objects.create(
        course_id=owner.course_id if isinstance(owner, Assignment) else owner.pk,
        assignment=owner if isinstance(owner, Assignment) else None,
        submission=submission,
        action=action,
        actor_kind=by.kind,
        actor_key=by.key,
        reason=reason,
        details=details,
    )


def with_actor_names(entries: Iterable[AuditEntry], *, name_students: bool = True) -> list[tuple[AuditEntry, str]]:
    entries = list(entries)
    people = Rater.objects.filter(pk__in=[entry.actor_key for entry in entries if entry.actor_kind == "person"])
    names: dict[tuple[str, int | None], str] = {
        ("person", person.pk): str(person) if name_students or person.role != Role.STUDENT else _("A student")
        for person in people
    }
    others = {
        "person": _("A former member"),
        "operator": _("A site operator"),
        "token": _("A connected platform"),
        "system": _("Automatic"),
    }
    return [(entry, names.get((entry.actor_kind, entry.actor_key), others[entry.actor_kind])) for entry in entries]
