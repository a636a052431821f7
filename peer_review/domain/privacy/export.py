"""Everything that a course holds on one person, fit to hand to them."""

from pathlib import PureWindowsPath
from typing import Any

from django.apps import apps
from django.db.models import QuerySet
from django.db.models.fields.files import FieldFile

from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.privacy.tables import EXPORTED
from peer_review.domain.reviewing.feedback import feedback_for
from peer_review.domain.reviewing.steps import released_to
from peer_review.models import AuditEntry, Rater, Submission
from peer_review.models.reviewing import Attachment, Plan


def export_person(person: Rater) -> dict[str, Any]:
    """Ready for JSON. No classmate is named."""
    work = Submission.objects.filter(authors=person)
    actions = AuditEntry.objects.filter(actor_kind="person", actor_key=person.pk)
    (own,) = _rows(Rater.objects.filter(pk=person.pk), "id external_id name email section team role enrolled active")
    return {
        "course": person.course.title,
        "person": own,
        "account": person.user.get_username() if person.user else None,
        "assignments": dict(person.course.assignments.values_list("pk", "title")),
        "submissions": _rows(work, "id assignment_id external_id attempt text link created_at handed_in_at"),
        "files": list(files_of(person)),
        "released_grades": _released_grades(person),
        "feedback": _feedback(person),
        "records": _records(person),
        "actions": _rows(actions, "assignment_id action reason created_at"),
    }


def files_of(person: Rater) -> dict[str, FieldFile]:
    """Their uploads, by path in the export. Each has its own folder, since two may have had one name."""
    uploads = Attachment.objects.filter(submission__authors=person).order_by("pk")
    return {
        f"files/{each.submission_id}-{number}/{PureWindowsPath(each.name).name}": each.file
        for number, each in enumerate(uploads, 1)
    }


def _released_grades(person: Rater) -> list[dict[str, Any]]:
    return [
        {
            "assignment_id": own.assignment_id,
            "grade": own.released_value,
            "state": own.released_state,
            "submission_id": own.released_submission_id,
            "steps": [
                {"step": s.title, "note": s.note, "points": float(s.points)} for s in (seen.steps if seen else [])
            ],
            "staff_comments": [comment.text for comment in (seen.staff_comments if seen else [])],
            "reviews": [
                {"score": float(review.score), "comments": [comment.text for comment in review.comments]}
                for review in (seen.reviews if seen else [])
            ],
        }
        for own in person.grades.shown().select_related("assignment").order_by("assignment")
        for seen in [explain_to_student(own.assignment, person)]
    ]


def _feedback(person: Rater) -> list[dict[str, Any]]:
    """What they can read without a grade, or ahead of one."""
    theirs = Plan.objects.filter(assignment__in=person.submissions.values("assignment"))
    ungraded = theirs.exclude(assignment__in=released_to(person)).select_related("assignment").order_by("assignment")
    return [
        {
            "assignment_id": plan.assignment_id,
            "staff_comments": [comment.text for comment in seen.staff_comments],
            "reviews": [
                {
                    "scores": {line.title: score for line, score in review.scores},
                    "comments": [comment.text for comment in review.comments],
                }
                for review in seen.reviews
            ],
        }
        for plan in ungraded
        if (seen := feedback_for(plan, person))
    ]


def _records(person: Rater) -> dict[str, list[dict[str, Any]]]:
    tables = {
        name: _rows(apps.get_model("peer_review", name)._base_manager.filter(**{path: person}), columns)
        for name, (path, columns) in EXPORTED.items()
    }
    # A reviewer is not told that an author reported them.
    tables["Flag"] = [flag for flag in tables["Flag"] if flag["reason"] != "reported"]
    for appeal in tables["Appeal"]:
        if appeal["answered_at"] is None:
            # Staff's draft.
            del appeal["regrade"], appeal["answer"]
    return {name: rows for name, rows in tables.items() if rows}


def _rows(rows: QuerySet[Any], columns: str) -> list[dict[str, Any]]:
    return [
        {name: _as_json(value) for name, value in row.items()} for row in rows.order_by("pk").values(*columns.split())
    ]


def _as_json(value: Any) -> Any:
    return value if value is None or isinstance(value, bool | int | float | str | list | dict) else str(value)
