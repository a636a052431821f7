"""Exporting and erasing what a course holds on one person.

Both follow the models' relations, so a feature's new table is covered without being listed here.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

from django.db import models, transaction
from django.db.models import ForeignObjectRel, Q, QuerySet
from django.db.models.fields.files import FieldFile
from django.utils.crypto import get_random_string

from peer_review.db.locks import lock_course
from peer_review.domain import audit
from peer_review.domain.grading.explanation import explain_released
from peer_review.domain.people.members import update_person
from peer_review.models import (
    Actor,
    AuditEntry,
    Authorship,
    Comment,
    Grade,
    Override,
    Rater,
    Rating,
    Result,
    Review,
    Role,
    Submission,
)
from peer_review.models.appeals import Appeal
from peer_review.models.base import relations_to
from peer_review.models.flags import Report
from peer_review.models.reviewing_grades import ReviewingGrade, Vote
from peer_review.signals import account_unlinked

# Numbers under our own keys. Runs rest on them, so they stay when a person is erased.
NUMBERS: Collection[type[models.Model]] = (Review, Rating, Result, Grade, Override, AuditEntry)
SHORT_ID = 5


def _pointing_at(rows: QuerySet[Any]) -> Iterator[tuple[ForeignObjectRel, QuerySet[Any]]]:
    keys = list(rows.values_list("pk", flat=True))
    for relation in relations_to(rows.model):
        yield relation, relation.field.model._base_manager.filter(**{f"{relation.field.name}__in": keys})


def _withheld(row: models.Model) -> Collection[str]:
    """Columns that would tell a student who reviewed them, or show a grade before its release."""
    if isinstance(row, Vote | Report):
        return ("review_id",)
    if isinstance(row, Appeal) and row.answered_at is None:
        return ("regrade", "answer")
    if isinstance(row, ReviewingGrade):
        return ("asked", "done", "order_agreement", "helpfulness", "share", "by_hand")
    return ()


def _plain(row: models.Model) -> dict[str, Any]:
    """A row without its pointers to people, which could name a classmate."""
    fields = (field for field in row._meta.fields if field.related_model is not Rater)
    values = {field.attname: field.value_from_object(row) for field in fields}
    return {name: _as_json(value) for name, value in values.items() if name not in _withheld(row)}


def _as_json(value: Any) -> Any:
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return value if value is None or isinstance(value, bool | int | float | str | list | dict) else str(value)


def _tables_below(rows: QuerySet[Any]) -> dict[str, list[dict[str, Any]]]:
    tables: dict[str, list[dict[str, Any]]] = {}
    for relation, found in _pointing_at(rows):
        # A row that has a person of its own, such as a vote on a review, belongs to that person.
        has_owner = rows.model is not Rater and any(field.related_model is Rater for field in found.model._meta.fields)
        if relation.on_delete is models.CASCADE and not has_owner and found.exists():
            for name, values in {found.model.__name__: [_plain(row) for row in found], **_tables_below(found)}.items():
                tables.setdefault(name, []).extend(values)
    return tables


def export_person(person: Rater) -> dict[str, Any]:
    """Everything about the person, ready for JSON and fit to hand to them: no classmate is named."""
    work = Submission.objects.filter(authors=person)
    grades = Grade.objects.filter(submission__in=work).select_related("assignment", "submission")
    return {
        "course": person.course.title,
        "person": _plain(person),
        "account": person.user.get_username() if person.user else None,
        "assignments": dict(person.course.assignments.values_list("pk", "title")),
        "submissions": [_plain(submission) for submission in work],
        "files": [str(file.name) for file in files_of(person)],
        "released_grades": [
            {
                "submission_id": grade.submission_id,
                "grade": float(explanation.value),
                "steps": [{"step": s.title, "note": s.note, "points": float(s.points)} for s in explanation.steps],
                "reviews": [
                    {"score": float(review.score), "comments": [comment.text for comment in review.comments]}
                    for review in explanation.reviews
                ],
            }
            for grade in grades
            if (explanation := explain_released(grade))
        ],
        "records": _tables_below(Rater.objects.filter(pk=person.pk)),
        "actions": [_plain(entry) for entry in AuditEntry.objects.filter(actor_kind="person", actor_key=person.pk)],
    }


def files_of(person: Rater) -> list[FieldFile]:
    """The uploads that belong to the person's submissions."""
    return [
        getattr(row, field.name)
        for _relation, rows in _pointing_at(Submission.objects.filter(authors=person))
        for field in rows.model._meta.fields
        if isinstance(field, models.FileField)
        for row in rows
    ]


def _clear_below(rows: QuerySet[Any]) -> None:
    for relation, found in _pointing_at(rows):
        if found.model in NUMBERS:
            continue
        if relation.on_delete is models.SET_NULL:
            found.update(**{relation.field.name: None})
        else:
            found.delete()


@transaction.atomic
def erase_person(person: Rater, *, by: Actor) -> None:
    """Remove the person's identity, words and work. Their scores stay under a bare key, so no grade ever moves.

    A team's work stays with the rest of the team.
    """
    lock_course(person.course_id)
    account = person.user
    # Leaving first hands on their unfinished reviews, and is refused to a course's last instructor.
    update_person(person, by=by, active=False, role=Role.STUDENT)

    shared = Authorship.objects.filter(submission__authors=person).exclude(rater=person).values("submission")
    work = Submission.objects.filter(pk__in=list(person.submissions.values_list("pk", flat=True)))
    alone = Submission.objects.filter(pk__in=list(work.exclude(pk__in=shared).values_list("pk", flat=True)))
    known_as = [person.external_id, person.email, person.name, *person.outside_ids.values_list("value", flat=True)]
    for submission in work:
        if submission in alone or any(_names(submission.external_id, text) for text in known_as if text):
            work.filter(pk=submission.pk).update(external_id=_erased_id())
    alone.update(text="", link="")
    # Reasons and comments are free text, and may name the person whom they are about.
    own_words = Q(actor_kind="person", actor_key=person.pk, submission__in=work)
    about_them = Q(submission__in=alone) | Q(details__person=person.pk)
    AuditEntry._base_manager.filter(about_them | own_words, course=person.course_id).update(reason="")
    Comment.objects.filter(review__submission__in=alone).delete()
    # A file that waits to be imported may list them.
    person.course.uploads.all().delete()
    person.course.pulls.all().delete()
    _clear_below(alone)
    _clear_below(person.reviews.all())
    _clear_below(Rater.objects.filter(pk=person.pk))

    person.external_id, person.name, person.email, person.section = _erased_id(), "", "", ""
    person.user, person.enrolled = None, False
    person.save()
    audit.record("erase_person", person.course, by, person=person.pk)
    if account:
        account_unlinked.send(Rater, account=account)


def _names(id_: str, text: str) -> bool:
    """A short id can be part of another by chance, as "7" is of "team-17", so it counts only as a whole word."""
    pattern = re.escape(text) if len(text) > SHORT_ID else rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"
    return bool(re.search(pattern, id_, re.IGNORECASE))


def _erased_id() -> str:
    return f"erased-{get_random_string(12, 'abcdefghijklmnopqrstuvwxyz')}"
