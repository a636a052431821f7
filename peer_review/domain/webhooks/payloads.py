"""What a webhook is told. It is read from the database at each sending, so an erased person is in no later one."""

from typing import Any

import msgspec
from django.db.models import QuerySet

from peer_review.domain.api_tokens.owners import course_id_of
from peer_review.domain.grades.final_grades import gradebook_of
from peer_review.models import AuditEntry, Grade, GradeVersion
from peer_review.models.student_grades import StudentGradeVersion
from peer_review.models.webhooks import Delivery, Event

# A message lists this many grades or flags, and counts the rest.
LISTED = 100


def versions_in(event: str, entry: AuditEntry) -> tuple[QuerySet[GradeVersion], QuerySet[StudentGradeVersion]]:
    """The entry's first releases, or its changes: of work, and of students."""
    first = event == Event.RELEASED
    return entry.versions.filter(first=first), entry.student_versions.filter(first=first)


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
        versions, students = versions_in(delivery.event, delivery.entry)
        data |= {"count": versions.count(), "changed_since": delivery.entry.created_at}
        data |= {"grades": _grades(versions), "learner_count": students.count(), "learners": _learners(students)}
    if delivery.first_flag:
        flags = assignment.flags.filter(pk__range=(delivery.first_flag, delivery.last_flag))
        listed = flags.order_by("-priority", "pk").values_list("pk", "review__submission__external_id", "reason")
        data["count"] = flags.count()
        data["flags"] = [{"id": key, "submission": work, "reason": reason} for key, work, reason in listed[:LISTED]]
    if work := delivery.submission:
        authors = sorted(work.authors.values_list("external_id", flat=True))
        data |= {"submission": work.external_id, "authors": authors, "attempt": work.attempt}
    if delivery.review and delivery.review.rater:
        data |= {"review": delivery.review_id, "rater": delivery.review.rater.external_id}
    if delivery.appeal_id:
        data["appeal"] = delivery.appeal_id
    return msgspec.json.encode({"type": delivery.event, "timestamp": delivery.created_at, "data": data})


def _learners(versions: QuerySet[StudentGradeVersion]) -> list[dict[str, Any]]:
    columns = ("rater__external_id", "released_state", "released_value", "version")
    rows = versions.order_by("pk").values_list(*(f"grade__{name}" for name in columns))[:LISTED]
    return [dict(zip(("learner", "state", "grade", "version"), row, strict=True)) for row in rows]


def _grades(versions: QuerySet[GradeVersion]) -> list[dict[str, Any]]:
    """As they stand now, so that a message which comes late cannot put an older grade back."""
    keys = list(versions.order_by("pk").values_list("grade", flat=True)[:LISTED])
    grades = Grade.objects.filter(pk__in=keys).select_related("submission").defer("submission__text")
    listed = list(grades.order_by("pk").prefetch_related("submission__authors"))
    gradebook = gradebook_of(grade.submission_id for grade in listed)
    return [
        {
            "submission": grade.submission.external_id,
            "authors": sorted(author.external_id for author in grade.submission.authors.all()),
            "released_grade": grade.released_value,
            "version": grade.version,
            "gradebook": gradebook.get(grade.submission_id, {}),
        }
        for grade in listed
    ]
