"""Working out each queued piece of work's standing from its reviews, and from the clock."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache

from django.db.models import F, Sum
from django.utils import timezone

from consensus_grading import self_paced as rule
from peer_review import signals
from peer_review.domain.reviewing.allocation_state import MAX_REPORTS
from peer_review.domain.reviewing.progress import FINISHED
from peer_review.domain.self_paced.choosing import open_to
from peer_review.models import Assignment, Authorship, Rater, Review, Role
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import QueuedWork, Standing

PATIENCE = timedelta(seconds=rule.PATIENCE)
# In a longer queue, every learner can be found enough work to review.
SHORT_QUEUE = 200
BATCH = 500
COUNTED = ["standing", "priority", "received", "finished_at", "recount_at"]


@dataclass
class _Facts:
    """`written` holds, for each author who is still in the course, when they handed in each of their reviews."""

    scores: list[float] = field(default_factory=list)
    lease_ends: list[datetime] = field(default_factory=list)
    reports: int = 0
    written: dict[int, list[datetime]] = field(default_factory=dict)


def rules_of(plan: Plan) -> rule.Rules:
    days = plan.assignment.longest_wait_days
    return rule.Rules(plan.reviews_each, plan.assignment.min_ratings, None if days is None else days * rule.DAY)


def recount(plan: Plan, works: Collection[int]) -> bool:
    """For a BATCH of submissions at most, under the assignment's lock. True if a grade's hold may have changed."""
    now = timezone.now()
    facts = _read_facts(plan, works, now)
    rows = QueuedWork.objects.filter(submission__in=works).annotate(
        handed_in_at=F("submission__created_at"),
        returned=F("submission__hand_in__returned"),
        checked=F("submission__grade__result__checked"),
        overridden=F("submission__grade__override"),
        released=F("submission__grade__released_at"),
    )
    readiness_changed, is_short = False, cache(lambda: may_run_out(plan))
    for row in rows:
        before, was = [getattr(row, name) for name in COUNTED], row.standing
        own, graded = facts[row.submission_id], bool(row.overridden or row.released)
        row.finished_at = row.finished_at or _finished_at(plan, own, row.handed_in_at, now, is_short)
        _place(plan, row, own, row.handed_in_at, now, settled=graded or bool(row.checked and row.finished_at))
        if row.returned or not own.written:
            row.priority = row.recount_at = None
            row.standing = row.standing if graded else Standing.ASIDE
        if before != [getattr(row, name) for name in COUNTED]:
            row.save(update_fields=COUNTED)
        readiness_changed |= len(own.written) > 1 and row.standing == Standing.READY
        if row.standing != was:
            readiness_changed |= Standing.READY in (was, row.standing)
            if row.standing == Standing.STUCK:
                signals.work_stuck.send(Assignment, assignment=plan.assignment, submission=row.submission)
    return readiness_changed


def _read_facts(plan: Plan, works: Collection[int], now: datetime) -> dict[int, _Facts]:
    """Rows are found by their work or their rater alone, so that no database walks through the whole assignment."""
    facts: dict[int, _Facts] = defaultdict(_Facts)
    rubric = [line for line in plan.assignment.criteria.all() if line.by_peers]
    span = sum(line.weight * (line.high - line.low) for line in rubric)
    received = Review.objects.filter(submission__in=works).annotate(
        points=Sum(F("ratings__criterion__weight") * (F("ratings__score") - F("ratings__low")))
    )
    columns = ("submission", "kind", "state", "due_at", "points", "unreadable__settled")
    for work, kind, state, due_at, points, report_settled in received.values_list(*columns):
        if kind != Review.Kind.PEER:
            continue
        facts[work].reports += report_settled is False
        if state == Review.State.SUBMITTED and points is not None:
            facts[work].scores.append(points / span)
        elif state == Review.State.DRAFT and due_at and due_at > now:
            facts[work].lease_ends.append(due_at)

    authorships = Authorship.objects.filter(submission__in=works)
    authors = list(authorships.values_list("submission", "rater", "rater__active", "rater__role"))
    written = defaultdict(list)
    theirs = Review.objects.filter(rater__in=[author for _work, author, *_ in authors])
    for author, key, kind, state, moment in theirs.values_list("rater", "assignment", "kind", "state", "submitted_at"):
        if key == plan.assignment_id and kind == Review.Kind.PEER and state in FINISHED and moment:
            written[author].append(moment)
    for work, author, active, role in authors:
        if active and role == Role.STUDENT:
            facts[work].written[author] = written[author]
    return facts


def may_run_out(plan: Plan) -> bool:
    offered = QueuedWork.objects.filter(assignment=plan.assignment_id, priority__isnull=False)
    return plan.within_sections or not offered[SHORT_QUEUE:].exists()


def _finished_at(
    plan: Plan, facts: _Facts, handed_in_at: datetime, now: datetime, is_short: Callable[[], bool]
) -> datetime | None:
    """Each attempt asks for its own reviews. Someone who has waited, and has nothing left to review, is excused.

    A team's work goes by its first member to finish, so that nobody waits on a team-mate.
    """
    for moments in facts.written.values():
        since = sorted(moment for moment in moments if moment >= handed_in_at)
        if len(since) >= plan.reviews_each:
            return since[plan.reviews_each - 1]
    if now >= handed_in_at + PATIENCE and is_short():
        for author in Rater.objects.filter(pk__in=facts.written):
            begun = author.reviews.filter(
                assignment=plan.assignment_id, kind=Review.Kind.PEER, state=Review.State.DRAFT
            )
            if not begun.exists() and not open_to(plan, author).exists():
                return handed_in_at
    return None


def _place(plan: Plan, row: QueuedWork, facts: _Facts, handed_in_at: datetime, now: datetime, *, settled: bool) -> None:
    rules, finished_at = rules_of(plan), row.finished_at
    work = rule.Work(
        handed_in_at.timestamp(), facts.scores, len(facts.lease_ends), finished_at.timestamp() if finished_at else None
    )
    seconds = rule.ready_at(work, rules)
    ready_at = None if seconds is None else datetime.fromtimestamp(seconds, UTC)
    patience_ends = (finished_at or handed_in_at) + PATIENCE
    if settled or (ready_at and ready_at <= now):
        row.standing, moments = Standing.READY, []
    elif finished_at:
        row.standing, moments = Standing.STUCK if patience_ends <= now else Standing.WAITING, [ready_at, patience_ends]
    else:
        row.standing, moments = Standing.REVIEWING, [patience_ends]
    if len(facts.written) > 1:
        # A member who has found nothing to review is excused then.
        moments.append(handed_in_at + PATIENCE)
    offered = facts.reports < MAX_REPORTS
    row.priority = rule.priority(work, rules, is_ready=row.standing == Standing.READY) if offered else None
    row.received = len(facts.scores)
    row.recount_at = min((at for at in (*moments, *facts.lease_ends) if at and at > now), default=None)
