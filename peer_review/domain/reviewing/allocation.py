"""Keeping a peer review's allocation right as work comes in, people leave and deadlines pass."""

from collections import defaultdict
from datetime import datetime, timedelta

import polars as pl
from django.db import transaction
from django.db.models import Max, Min, Q
from django.utils import timezone

from consensus_grading.allocation import Allocation, allocate
from peer_review.db.bulk import MAX_VALUES, write_frame
from peer_review.domain import jobs
from peer_review.domain.job_names import name_of
from peer_review.domain.mail.outbox import notify
from peer_review.domain.reviewing.allocation_state import AllocationState, read_allocation_state
from peer_review.domain.reviewing.deadlines import catch_up_deadline
from peer_review.domain.reviewing.progress import peer_reviews
from peer_review.domain.reviewing.workflows import workflow_of
from peer_review.models import Assignment, Job, Rater, Review
from peer_review.models.mail import Notice
from peer_review.models.reviewing import OptionalReview, Plan

# A replacement that arrives with less notice than this may never be seen, so it is optional.
FAIR_NOTICE = timedelta(days=1)
PAIR = {"rater_id": pl.Int64, "submission_id": pl.Int64}


def request_allocation(assignment: Assignment, at: datetime | None = None) -> None:
    jobs.enqueue(
        allocate_reviews, assignment.course_id, priority=jobs.NORMAL - 1, run_after=at, assignment_id=assignment.pk
    )


def allocation_is_pending(assignment: Assignment) -> bool:
    waiting = Job.objects.filter(name=name_of(allocate_reviews), arguments__assignment_id=assignment.pk)
    return waiting.filter(course=assignment.course_id, run_after__lte=timezone.now()).exists()


@transaction.atomic
def allocate_reviews(assignment_id: int) -> None:
    # The plan's lock and not the assignment's, so that reviews can be handed in meanwhile.
    plan = Plan.objects.select_for_update().filter(assignment=assignment_id).first()
    if plan and plan.phase != "closed":
        workflow_of(plan).allocate()


def allocate_by_deadlines(plan: Plan) -> None:
    """Do whatever the allocation needs now, and come back at the next deadline."""
    now = timezone.now()
    state = read_allocation_state(plan, now)
    if not _withdraw(state):
        request_allocation(plan.assignment)
        return
    for pool in state.pools():
        _store(plan, state, allocate(pool, plan.reviews_each), now)
    if moment := _next_deadline(plan, now):
        request_allocation(plan.assignment, moment)


def _withdraw(state: AllocationState) -> bool:
    """An unopened review is deleted, as if it had never been allocated. False if one was opened meanwhile."""
    Review.objects.filter(pk__in=state.orphaned, state=Review.State.DRAFT).update(state=Review.State.VOID)
    deleted = 0
    for start in range(0, len(state.needless), MAX_VALUES):
        unopened = Review.objects.filter(pk__in=state.needless[start : start + MAX_VALUES], state=Review.State.ASSIGNED)
        keys = list(unopened.select_for_update().values_list("pk", flat=True))
        Review.objects.filter(pk__in=keys).delete()
        deleted += len(keys)
    return deleted == len(state.needless)


def _store(plan: Plan, state: AllocationState, allocation: Allocation, now: datetime) -> None:
    reviews = peer_reviews(plan.assignment)
    for pair, work in allocation.moved.items():
        if not reviews.filter(pk=state.movable[pair], state=Review.State.ASSIGNED).update(submission=work):
            # Its rater opened it a moment ago, which leaves the other work one short.
            request_allocation(plan.assignment)

    def at_short_notice(rater: int) -> bool:
        return rater in state.unsuspecting and state.review_by[rater] < now + FAIR_NOTICE

    optional = {*allocation.extra, *(pair for pair in allocation.added if at_short_notice(pair[0]))}
    by_due_time = defaultdict(list)
    late = catch_up_deadline(plan)
    for pair in (*allocation.added, *allocation.extra):
        by_due_time[late if state.review_by[pair[0]] <= now else None].append(pair)
    last = (reviews.aggregate(last=Max("pk"))["last"] or 0) if optional else 0
    for due_at, pairs in by_due_time.items():
        table = pl.DataFrame(pairs, PAIR, orient="row").sort("rater_id", maintain_order=True)
        write_frame(Review, table, assignment_id=plan.assignment_id, state=Review.State.ASSIGNED, due_at=due_at)
    if optional:
        new = reviews.filter(pk__gt=last).values_list("pk", "rater_id", "submission_id")
        keys = [key for key, rater, work in new if (rater, work) in optional]
        write_frame(OptionalReview, pl.DataFrame({"review_id": keys}, {"review_id": pl.Int64}))
        # They may have finished, and have no reason to look again.
        asked = reviews.filter(pk__gt=last, optional__isnull=False).values("rater")
        notify(plan.assignment, Rater.objects.filter(pk__in=asked), Notice.Kind.REVIEW_WANTED, last)


def _next_deadline(plan: Plan, now: datetime) -> datetime | None:
    extended = plan.assignment.extensions.aggregate(
        work=Min("submit_by", filter=Q(submit_by__gt=now)), reviews=Min("review_by", filter=Q(review_by__gt=now))
    )
    late = (
        peer_reviews(plan.assignment).filter(state__in=Review.UNFINISHED, due_at__gt=now).aggregate(first=Min("due_at"))
    )
    moments = (plan.submit_by, plan.review_by, *extended.values(), late["first"])
    return min((moment for moment in moments if moment and moment > now), default=None)


def reallocate_for(person: Rater) -> None:
    """After a change to someone that may touch any peer review in their course."""
    running = Plan.objects.filter(assignment__course=person.course_id, assignment__state=Assignment.State.OPEN)
    for plan in running.select_related("assignment"):
        if not workflow_of(plan).reallocate_for(person):
            request_allocation(plan.assignment)
