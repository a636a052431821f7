"""What a webhook is told. It is read from the database at each sending, so an erased person is in no later one."""

from typing import Any

import msgspec
from django.db.models import QuerySet

from peer_review.domain.platforms import course_id_of
from peer_review.models import GradeVersion
from peer_review.models.integrations import Delivery, Event

# A message lists this many grades or flags, and counts the rest.
LISTED = 100


def versions_in(event: str, versions: QuerySet[GradeVersion]) -> QuerySet[GradeVersion]:
    return versions.filter(version=1) if event == Event.RELEASED else versions.filter(version__gt=1)


def payload_of(delivery: Delivery) -> bytes:
    assignment = delivery.assignment
    data: dict[str, Any] = {
        "course": course_id_of(assignment.course),
        "assignment": assignment.pk,
        "external_id": assignment.external_id,
    }
    if delivery.run:
        data |= {"run": delivery.run.number, "error": delivery.run.error or None}
    if delivery.entry:
        versions = versions_in(delivery.event, delivery.entry.versions.all())
        data |= {"count": versions.count(), "changed_since": delivery.entry.created_at, "grades": _grades(versions)}
    if delivery.first_flag:
        flags = assignment.flags.filter(pk__range=(delivery.first_flag, delivery.last_flag))
        listed = flags.order_by("-priority", "pk").values_list("pk", "review__submission__external_id", "reason")
        data["count"] = flags.count()
        data["flags"] = [{"id": key, "submission": work, "reason": reason} for key, work, reason in listed[:LISTED]]
    return msgspec.json.encode({"type": delivery.event, "timestamp": delivery.created_at, "data": data})


def _grades(versions: QuerySet[GradeVersion]) -> list[dict[str, Any]]:
    listed = versions.order_by("pk").select_related("grade__submission").defer("grade__submission__text")[:LISTED]
    return [
        {
            "submission": version.grade.submission.external_id,
            "authors": sorted(author.external_id for author in version.grade.submission.authors.all()),
            "released_grade": version.value,
            "version": version.version,
        }
        for version in listed.prefetch_related("grade__submission__authors")
    ]
