"""Posting queued grades, one request at a time for each registration, as Canvas asks.

Each job sends for a few seconds and queues the next. Every answer is stored as it comes, so a killed worker repeats
at most one post.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Min, Q
from django.utils import timezone

from peer_review.clients.lti.services import Services, column_scope, services
from peer_review.clients.lti.transport import ServiceError
from peer_review.conf import options
from peer_review.domain import jobs
from peer_review.domain.lti.columns import gradebooks
from peer_review.domain.lti.keys import signing_key
from peer_review.domain.lti.posting import MAX_FAILURES, deliver, pause
from peer_review.models import Assignment, OutsideId
from peer_review.models.lti import LtiColumn, LtiDelivery, LtiPassback, LtiPlatform, Problem

State = LtiDelivery.State
CHUNK = 500
SHIFT_SECONDS = 10
# Moodle compares timestamps in whole seconds, and refuses an equal one.
STAMP_GAP = timedelta(seconds=1)


def request(column: LtiColumn, run_after: datetime | None = None) -> None:
    jobs.enqueue(send, column.assignment.course_id, priority=jobs.BACKGROUND, run_after=run_after, column_id=column.pk)


class _Turn:
    """The right to call one platform. It lapses if the worker dies."""

    def __init__(self, platform: LtiPlatform) -> None:
        self._row = LtiPlatform.objects.filter(pk=platform.pk)
        self._length = timedelta(seconds=options().JOB_LEASE_SECONDS)
        self._until = timezone.now() + self._length
        self.held = bool(self._row.filter(busy_until__lte=timezone.now()).update(busy_until=self._until))

    def _move(self, until: datetime) -> None:
        self.held = self.held and bool(self._row.filter(busy_until=self._until).update(busy_until=until))
        self._until = until

    def keep(self) -> bool:
        if self._until - timezone.now() < self._length * 0.9:
            self._move(timezone.now() + self._length)
        return self.held

    def end(self, wait: float = 0) -> None:
        self._move(timezone.now() + timedelta(seconds=wait))
        self.held = False


@contextmanager
def turn_to_add_column(assignment: Assignment) -> Iterator[None]:
    first = gradebooks(assignment.course_id).order_by("pk").first()
    if first is None:
        raise ServiceError(Problem.OFF if assignment.course.lti_contexts.exists() else Problem.NO_COLUMN)
    turn = _Turn(first.platform)
    if not turn.held:
        raise ServiceError(Problem.BUSY)
    try:
        yield
    finally:
        turn.end()


def _give_up(column_id: int, error: ServiceError | None = None) -> None:
    error = error or ServiceError(Problem.GARBLED)
    waiting = LtiDelivery.objects.filter(column_id=column_id, state=State.WAITING)
    waiting.update(state=State.FAILED, problem=error.problem, detail=error.detail)
    LtiColumn.objects.filter(pk=column_id).update(failures_in_a_row=0)


@jobs.on_giving_up(_give_up)
def send(column_id: int) -> None:
    column = LtiColumn.objects.select_related("assignment", "context__platform").filter(pk=column_id).first()
    if column is None or not LtiPassback.of(column.assignment).sends:
        return
    platform, waiting = column.context.platform, column.deliveries.filter(state=State.WAITING)
    if not platform.active:
        waiting.update(problem=Problem.OFF)
        return
    turn = _Turn(platform)
    if not turn.held:
        request(column, timezone.now() + timedelta(seconds=options().SWEEP_SECONDS))
        return
    try:
        posted = _send_chunk(column, turn)
    except ServiceError as error:
        turn.end(error.wait)
        _retry_later(column, error)
        return
    finally:
        turn.end()
    if waiting.filter(_not_put_off()).exists():
        request(column, None if posted else timezone.now() + STAMP_GAP)
    elif soonest := waiting.aggregate(soonest=Min("retry_at"))["soonest"]:
        request(column, soonest)


def _not_put_off() -> Q:
    return Q(retry_at=None) | Q(retry_at__lte=timezone.now())


@transaction.atomic
def _retry_later(column: LtiColumn, error: ServiceError) -> None:
    if not error.may_pass or column.failures_in_a_row >= MAX_FAILURES:
        _give_up(column.pk, error)
        return
    request(column, timezone.now() + max(pause(column.failures_in_a_row), timedelta(seconds=error.wait)))
    LtiColumn.objects.filter(pk=column.pk).update(failures_in_a_row=F("failures_in_a_row") + 1)
    column.deliveries.filter(state=State.WAITING, retry_at=None).update(problem=error.problem)


def _send_chunk(column: LtiColumn, turn: _Turn) -> int:
    platform, posted, ends = column.context.platform, 0, time.monotonic() + SHIFT_SECONDS
    due = column.deliveries.filter(Q(stamp=None) | Q(stamp__lte=timezone.now() - STAMP_GAP), state=State.WAITING)
    # A grade that keeps failing goes to the back, and holds up no other.
    chunk = list(due.filter(_not_put_off()).order_by("attempts", "pk")[:CHUNK])
    aliases = OutsideId.objects.filter(rater__in=[one.rater_id for one in chunk], source=platform.source)
    subjects = dict(aliases.order_by("pk").values_list("rater_id", "value"))
    with services(platform, signing_key()) as gradebook:
        if chunk and platform.is_canvas:
            _check_points(gradebook, column)
        for delivery in chunk:
            if (posted and time.monotonic() > ends) or not turn.keep():
                break
            deliver(gradebook, column, delivery, subjects.get(delivery.rater_id, ""))
            posted += 1
            if column.failures_in_a_row:
                column.failures_in_a_row = 0
                LtiColumn.objects.filter(pk=column.pk).update(failures_in_a_row=0)
                column.deliveries.filter(state=State.WAITING, retry_at=None).update(problem="")
    return posted


def _check_points(gradebook: Services, column: LtiColumn) -> None:
    """Canvas scales each score to the assignment's points, and accepts it even if those are 0."""
    scope = column_scope(column.context.scopes)
    try:
        worthless = scope and gradebook.has_no_points(column.url, scope)
    except ServiceError as error:
        if error.may_pass or error.problem == Problem.TOKEN:
            raise
        # The posts will show whether this matters.
        return
    if worthless:
        raise ServiceError(Problem.NO_POINTS)
