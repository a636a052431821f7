"""Reminding students of their deadlines."""

from datetime import timedelta

import polars as pl
from django.db.models import Q
from django.utils import timezone

from peer_review.domain import jobs
from peer_review.domain.mail.deadlines import REMINDERS, due_soon
from peer_review.domain.mail.outbox import queue_rows, sends_mail, with_address
from peer_review.models import Assignment, Rater

LOOK_EVERY = timedelta(hours=1)


def watch_deadlines(assignment: Assignment) -> None:
    later = timezone.now() + LOOK_EVERY
    jobs.enqueue(remind, assignment.course_id, priority=jobs.BACKGROUND, run_after=later, assignment_id=assignment.pk)


def remind(assignment_id: int) -> None:
    """Remind each student once of each of their deadlines. An extension is a new deadline."""
    asks_something = Q(plan__isnull=False) | Q(team_rule__rates_teammates=True)
    assignment = Assignment.objects.select_related("plan").filter(asks_something, pk=assignment_id).first()
    if assignment is None or not assignment.is_open:
        return
    watch_deadlines(assignment)
    if not sends_mail(assignment):
        return
    students = with_address(Rater.objects.filter(course=assignment.course_id))
    for kind in REMINDERS:
        due = due_soon(assignment, kind, students)
        keys = [f"{kind}:{assignment_id}:{moment.timestamp():.0f}" for moment in due.values()]
        queue_rows(assignment.course_id, pl.DataFrame({"rater_id": list(due), "key": keys}), kind, assignment)
