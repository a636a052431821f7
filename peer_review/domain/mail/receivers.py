from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from peer_review import signals
from peer_review.domain import jobs
from peer_review.models import Assignment, AuditEntry
from peer_review.models.audit import REISSUES
from peer_review.models.reviewing import Plan
from peer_review.models.teams import TeamRule


@receiver(signals.grades_changed)
def announce_grades(assignment: Assignment, entry: AuditEntry, **_: Any) -> None:
    from peer_review.domain.mail.announcements import announce_release
    from peer_review.domain.mail.outbox import sends_mail

    if sends_mail(assignment) and entry.action not in REISSUES:
        jobs.enqueue(announce_release, assignment.course_id, priority=jobs.BACKGROUND, entry_id=entry.pk)


@receiver(signals.assignment_closed)
def announce_closed_round(assignment: Assignment, **_: Any) -> None:
    from peer_review.domain.mail.announcements import announce_feedback

    if assignment.feedback_only:
        announce_feedback(assignment)


@receiver(post_save, sender=Plan)
@receiver(post_save, sender=TeamRule)
def watch_new_deadlines(instance: Plan | TeamRule, **_: Any) -> None:
    from peer_review.domain.mail.reminders import watch_deadlines

    watch_deadlines(instance.assignment)


@receiver(post_save, sender=AuditEntry)
def watch_reopened(instance: AuditEntry, **_: Any) -> None:
    if instance.action == "reopen" and instance.assignment:
        from peer_review.domain.mail.reminders import watch_deadlines

        watch_deadlines(instance.assignment)
