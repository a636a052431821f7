"""What happens with the passing of time. Safe to run twice at once."""

from datetime import timedelta

from django.db.models import F, Max, Q
from django.utils import timezone

from peer_review.db import shared
from peer_review.domain import jobs
from peer_review.domain.courses.counting import request_due_counts
from peer_review.domain.grades.release import end_waits
from peer_review.domain.grading.runs import close_assignment, request_run
from peer_review.domain.receipts import forget_old_receipts
from peer_review.domain.self_paced.upkeep import request_queue_recounts
from peer_review.models import SYSTEM, Assignment


def sweep() -> None:
    now = timezone.now()
    still_open = Assignment.objects.filter(state=Assignment.State.OPEN)
    for assignment in still_open.filter(closes_at__lte=now):
        close_assignment(assignment, by=SYSTEM, only_if_due=True)

    rolling = still_open.filter(rolling_minutes__isnull=False, ratings_changed_at__isnull=False, feedback_only=False)
    stale = Q(last_run__isnull=True) | Q(last_run__lt=F("ratings_changed_at"))
    for due in rolling.annotate(last_run=Max("runs__created_at")).filter(stale):
        if due.last_run is None or due.last_run + timedelta(minutes=due.rolling_minutes or 0) <= now:
            request_run(due)

    end_waits()
    request_queue_recounts()
    request_due_counts()
    forget_old_receipts()
    jobs.resend_due()
    shared.forget_expired()
