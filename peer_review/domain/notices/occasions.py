"""Who is told of a deadline or a release."""

from datetime import datetime, timedelta
from typing import Any

import polars as pl
from django.db.models import F, Min, QuerySet
from django.utils import timezone

from peer_review.domain import jobs
from peer_review.domain.notices.outbox import notify, queue_rows, sends_mail, with_address
from peer_review.domain.reviewing.progress import owed_reviews, yet_to_hand_in
from peer_review.models import Assignment, AuditEntry, Rater, Role
from peer_review.models.accounts import Notice
from peer_review.models.feedback import Appeal
from peer_review.models.reviewing import Plan

REMINDERS = (Notice.Kind.WORK_DUE, Notice.Kind.REVIEWS_DUE)
WARNING_TIME = timedelta(hours=24)
LOOK_EVERY = timedelta(hours=1)


def due_soon(plan: Plan, kind: str, people: QuerySet[Rater]) -> dict[int, datetime]:
    """Those of `people` who have something left to do within a day, each with their own deadline."""
    if plan.phase in ("upcoming", "closed"):
        return {}
    now = timezone.now()
    rows: QuerySet[Any]
    if kind == Notice.Kind.WORK_DUE:
        rows = yet_to_hand_in(plan).filter(pk__in=people).annotate(who=F("pk"), due=F("submit_by"))
    else:
        rows = owed_reviews(plan).filter(rater__in=people).annotate(who=F("rater"))
    return dict(rows.filter(due__gt=now, due__lte=now + WARNING_TIME).values_list("who").annotate(first=Min("due")))


def watch_deadlines(assignment: Assignment) -> None:
    later = timezone.now() + LOOK_EVERY
    jobs.enqueue(remind, assignment.course_id, priority=jobs.BACKGROUND, run_after=later, assignment_id=assignment.pk)


def remind(assignment_id: int) -> None:
    """Remind each student once of each of their deadlines. An extension is a new deadline."""
    plan = Plan.objects.select_related("assignment").filter(assignment=assignment_id).first()
    if plan is None or not plan.assignment.is_open:
        return
    assignment = plan.assignment
    watch_deadlines(assignment)
    if not sends_mail(assignment):
        return
    students = with_address(Rater.objects.filter(course=assignment.course_id))
    for kind in REMINDERS:
        due = due_soon(plan, kind, students)
        keys = [f"{kind}:{assignment_id}:{moment.timestamp():.0f}" for moment in due.values()]
        queue_rows(assignment.course_id, pl.DataFrame({"rater_id": list(due), "key": keys}), kind, assignment)


def announce_release(entry_id: int) -> None:
    entry = AuditEntry.objects.select_related("assignment").filter(pk=entry_id).first()
    if entry is None or entry.assignment is None:
        return
    # The answer to an appeal has a mail of its own.
    if Appeal.objects.filter(
        submission=entry.submission_id, created_at__lte=entry.created_at, answered_at__gte=entry.created_at
    ).exists():
        return
    for kind, versions in (
        (Notice.Kind.RELEASED, entry.versions.filter(version=1)),
        (Notice.Kind.CHANGED, entry.versions.filter(version__gt=1)),
    ):
        authors = Rater.objects.filter(pk__in=versions.values("grade__submission__authors"), role=Role.STUDENT)
        notify(entry.assignment, authors, kind, entry.pk)
