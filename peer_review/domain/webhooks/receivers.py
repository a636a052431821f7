"""Turning what happens to an assignment into webhook events."""

from typing import Any

from django.db.models import Max, Min, QuerySet
from django.dispatch import receiver

from peer_review import signals
from peer_review.domain.webhooks.delivery import announce, subscribers
from peer_review.domain.webhooks.payloads import versions_in
from peer_review.models import Assignment, AuditEntry, GradingRun, Review, Submission
from peer_review.models.appeals import Appeal
from peer_review.models.flags import Flag
from peer_review.models.webhooks import Event


@receiver(signals.assignment_closed)
def announce_close(assignment: Assignment, **_event: Any) -> None:
    announce(assignment, Event.CLOSED)


@receiver(signals.run_finished)
def announce_run(assignment: Assignment, run: GradingRun, **_event: Any) -> None:
    announce(assignment, Event.GRADED, run=run)


@receiver(signals.run_failed)
def announce_failure(assignment: Assignment, run: GradingRun, **_event: Any) -> None:
    announce(assignment, Event.FAILED, run=run)


@receiver(signals.grades_changed)
def announce_grades(assignment: Assignment, entry: AuditEntry, **_event: Any) -> None:
    """One event for the first releases and one for the changes, however many grades moved."""
    for event in (Event.RELEASED, Event.CHANGED):
        if subscribers(assignment, event) and any(versions.exists() for versions in versions_in(event, entry)):
            announce(assignment, event, entry_id=entry.pk)


@receiver(signals.work_handed_in)
def announce_work(assignment: Assignment, submission: Submission, **_event: Any) -> None:
    announce(assignment, Event.HANDED_IN, submission=submission)


@receiver(signals.review_submitted)
def announce_review(assignment: Assignment, review: Review, **_event: Any) -> None:
    announce(assignment, Event.REVIEWED, submission_id=review.submission_id, review=review)


@receiver(signals.work_stuck)
def announce_stuck(assignment: Assignment, submission: Submission, **_event: Any) -> None:
    announce(assignment, Event.STUCK, submission=submission)


@receiver(signals.appeal_changed)
def announce_appeal(assignment: Assignment, appeal: Appeal, **_event: Any) -> None:
    event = Event.ANSWERED if appeal.answered_at else Event.APPEALED
    announce(assignment, event, submission_id=appeal.submission_id, appeal=appeal)


@receiver(signals.comments_flagged)
def announce_flags(assignment: Assignment, flags: QuerySet[Flag], **_event: Any) -> None:
    if subscribers(assignment, Event.FLAGGED):
        announce(assignment, Event.FLAGGED, **flags.aggregate(first_flag=Min("pk"), last_flag=Max("pk")))
