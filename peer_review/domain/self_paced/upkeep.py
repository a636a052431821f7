"""Keeping the queue right as leases lapse, waits end, and staff change things."""

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from peer_review.db.cached_counts import remembered
from peer_review.db.locks import lock_assignment
from peer_review.domain import jobs
from peer_review.domain.grades.release import settle
from peer_review.domain.self_paced.queue import BATCH, recount
from peer_review.models import Assignment
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import QueuedWork


def request_recount(assignment: Assignment, *, everything: bool) -> None:
    jobs.enqueue(recount_queue, assignment.course_id, assignment_id=assignment.pk, everything=everything)


@remembered
def count_by_standing(assignment: Assignment) -> dict[str, int]:
    return dict(assignment.queue.values_list("standing").annotate(Count("pk")))


def request_queue_recounts() -> None:
    due = QueuedWork.objects.filter(recount_at__lte=timezone.now())
    for assignment in Assignment.objects.filter(pk__in=due.values("assignment"), state=Assignment.State.OPEN):
        request_recount(assignment, everything=False)


def recount_queue(assignment_id: int, everything: bool) -> None:
    """Each batch takes the lock anew, so that learners are served meanwhile."""
    plan = Plan.objects.select_related("assignment").filter(assignment=assignment_id).first()
    if plan is None:
        return
    rows = plan.assignment.queue.all() if everything else plan.assignment.queue.filter(recount_at__lte=timezone.now())
    works, readiness_changed = list(rows.values_list("submission", flat=True)), False
    for start in range(0, len(works), BATCH):
        with transaction.atomic():
            lock_assignment(plan.assignment)
            readiness_changed |= recount(plan, works[start : start + BATCH])
    if readiness_changed or everything:
        settle(plan.assignment)
