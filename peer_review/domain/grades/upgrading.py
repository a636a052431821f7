"""Bringing the grades that an earlier version stored up to date."""

from django.db import transaction

from peer_review.db.locks import lock_course
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.grades.release import misses_evidence
from peer_review.domain.grading.runs import evidence_changed
from peer_review.models import Assignment


@transaction.atomic
def refresh_after_upgrade(assignment_id: int) -> None:
    """The migration could copy only the released side, and unreleased grades did not use to follow the course."""
    if assignment := Assignment.objects.filter(pk=assignment_id).first():
        lock_course(assignment.course_id)
        refresh_pending(assignment)
        if misses_evidence(assignment):
            evidence_changed(assignment.course_id)
