"""A self-paced grade is held until its author has done their reviews, and the work has had enough."""

from django.db.models import F, Q
from django.utils import timezone

from peer_review.domain.self_paced.queue import BATCH, recount
from peer_review.models import Assignment, Grade
from peer_review.models.assignments import Policy
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import SELF_PACED, Standing

CHECKED = Q(result__checked=True)


def update_holds(assignment: Assignment) -> int:
    """Under the assignment's lock. Counts the grades that changed."""
    plan = Plan.objects.filter(assignment=assignment, kind=SELF_PACED).first()
    if plan is None:
        return 0
    plan.assignment = assignment
    queued = Grade.objects.filter(assignment=assignment, submission__queued__isnull=False)
    ready = Q(submission__queued__standing=Standing.READY)
    # Staff grades, and ratings that a file or a platform adds or withdraws, do not pass through the queue.
    by_staff = (CHECKED | Q(override__isnull=False)) & ~ready
    miscounted = Q(released_value=None) & ~Q(ratings=F("submission__queued__received"))
    stale = list(queued.filter(by_staff | miscounted).values_list("submission", flat=True))
    for start in range(0, len(stale), BATCH):
        recount(plan, stale[start : start + BATCH])

    # The review that made the work ready may have come after the newest run read the ratings.
    due = ready & (CHECKED | Q(ratings__gte=F("submission__queued__received")))
    if not assignment.is_open:
        finished = Q(submission__queued__finished_at__isnull=False) if Policy.of(assignment).counts_unfinished else Q()
        due |= finished & (CHECKED | Q(ratings__gte=assignment.min_ratings))
    due &= Q(value__isnull=False)
    undecided, now = queued.filter(released_value=None, override=None), timezone.now()
    freed = undecided.filter(due, held=True).update(held=False, changed_at=now)
    return freed + undecided.filter(~due, held=False).update(held=True, changed_at=now)
