"""Queueing mail. It is only written down here, so no mail server can hold up a page or a release."""

import polars as pl
from django.db import transaction
from django.db.models import QuerySet

from peer_review.db.bulk import read_frame, write_frame
from peer_review.domain.mail.sending import can_send_mail, request_sending
from peer_review.models import Assignment, Rater
from peer_review.models.assignments import Policy
from peer_review.models.mail import Notice


def sends_mail(assignment: Assignment) -> bool:
    return can_send_mail() and Policy.of(assignment).sends_mail


def with_address(people: QuerySet[Rater]) -> QuerySet[Rater]:
    return people.filter(active=True, enrolled=True).exclude(email="")


def notify(assignment: Assignment, people: QuerySet[Rater], kind: str, cause: int) -> None:
    """Tell each of them once of this `cause`, which is the key of a row."""
    if sends_mail(assignment):
        queue(assignment.course_id, with_address(people), kind, str(cause), assignment)


def queue(course_id: int, people: QuerySet[Rater], kind: str, cause: str, assignment: Assignment | None = None) -> None:
    rows = read_frame(people, rater_id=("pk", pl.Int64)).unique().with_columns(key=pl.lit(f"{kind}:{cause}"))
    queue_rows(course_id, rows, kind, assignment)


@transaction.atomic
def queue_rows(course_id: int, rows: pl.DataFrame, kind: str, assignment: Assignment | None) -> None:
    """`rows` has `rater_id` and `key`. A pair that was queued before is left as it is."""
    if rows.height:
        shared = {"course_id": course_id, "kind": kind, "assignment_id": assignment.pk if assignment else None}
        write_frame(Notice, rows.sort("rater_id"), update_on=["rater_id", "key"], **shared)
        request_sending(course_id)
