"""Background work that survives a killed worker or a lost message.

A job is a row. Celery's message names no job: it wakes a worker, which takes the most urgent row under a lease.
A job can run again after a crash, so every job function is idempotent.
"""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, TypeVar

from celery import Celery, current_app
from django.db import DatabaseError, close_old_connections, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from peer_review.conf import options
from peer_review.domain.job_names import function_named, name_of
from peer_review.models import Job

logger = logging.getLogger(__name__)

WORK_TASK = "peer_review.work"
# Lower runs first. Add the size of the job in thousands of rows, so that a small course goes before a huge one.
URGENT, NORMAL, BACKGROUND = 0, 10_000, 20_000
# Enough to outlast a restart, and few enough that a job which kills its worker stops doing so.
MAX_ATTEMPTS = 5
# A task hands its worker back after this long, so that a host's own tasks get their turn.
SHIFT_SECONDS = 20
MAX_WAKE_UPS = 16

# This module is imported at start-up, on the thread that made the host's Celery app.
_startup_app: Celery = current_app._get_current_object()  # type: ignore[attr-defined]

Function = TypeVar("Function", bound=Callable[..., None])
_give_up_handlers: dict[Callable[..., None], Callable[..., None]] = {}


def on_giving_up(handler: Callable[..., None]) -> Callable[[Function], Function]:
    """Call `handler` with the job's arguments when the decorated job has crashed too often."""

    def register(function: Function) -> Function:
        _give_up_handlers[function] = handler
        return function

    return register


def enqueue(
    function: Callable[..., None],
    course_id: int | None,
    /,
    *,
    priority: int = NORMAL,
    run_after: datetime | None = None,
    **arguments: Any,
) -> None:
    """Have a worker call `function(**arguments)` once this transaction commits.

    The function must be listed in `job_names`.
    Asking for the same call while it still waits makes it run once, at the earlier time.
    """
    name = name_of(function)
    key = hashlib.sha256(json.dumps([name, arguments], sort_keys=True).encode()).hexdigest()
    due = run_after or timezone.now()
    with transaction.atomic():
        # The lock keeps a worker from starting the waiting job before it can see this transaction's rows.
        job, created = Job.objects.select_for_update().get_or_create(
            key=key,
            attempts=0,
            defaults={
                "course_id": course_id,
                "name": name,
                "arguments": arguments,
                "priority": priority,
                "run_after": due,
            },
        )
        sooner = job.run_after > due
        if sooner:
            Job.objects.filter(pk=job.pk).update(run_after=due)
    if (created or sooner) and due <= timezone.now():
        transaction.on_commit(_wake_worker)


def celery_app() -> Celery:
    """Celery's current app is per thread, and a web server's threads would get its unconfigured fallback."""
    return _startup_app if current_app.main == "default" else current_app


def _wake_worker() -> bool:
    try:
        celery_app().send_task(WORK_TASK, retry=False, ignore_result=True)
    except Exception as error:
        # The row is safe, and the next sweep sends again.
        logger.warning("The broker did not take a message: %s", type(error).__name__)
        return False
    return True


def _due() -> QuerySet[Job]:
    now = timezone.now()
    return Job.objects.filter(Q(leased_until__isnull=True) | Q(leased_until__lt=now), run_after__lte=now)


def count_running() -> int:
    now = timezone.now()
    return Job.objects.filter(run_after__lte=now, leased_until__gte=now).count()


def resend_due() -> None:
    for _ in range(_due()[:MAX_WAKE_UPS].count()):
        if not _wake_worker():
            return


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=options().JOB_LEASE_SECONDS)


def _claim() -> Job | None:
    while job := _due().order_by("priority", "run_after").first():
        # Of two workers that picked the same row, only one still finds its attempt count.
        same = _due().filter(pk=job.pk, attempts=job.attempts)
        if same.update(attempts=F("attempts") + 1, leased_until=_lease_end()):
            job.attempts += 1
            return job
    return None


@contextmanager
def _keeping_lease(leased: QuerySet[Job]) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(options().JOB_LEASE_SECONDS / 4):
            try:
                leased.update(leased_until=_lease_end())
            except DatabaseError:
                logger.warning("A job's lease could not be renewed")
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def run_next() -> bool:
    """Run the most urgent job that is due, and say whether there was one."""
    job = _claim()
    if job is None:
        return False
    leased = Job.objects.filter(pk=job.pk, attempts=job.attempts)
    try:
        function = function_named(job.name)
        if job.attempts <= MAX_ATTEMPTS:
            with _keeping_lease(leased):
                function(**job.arguments)
        elif function in _give_up_handlers:
            _give_up_handlers[function](**job.arguments)
    except Exception:
        logger.exception("Job %s (%s) failed on attempt %s", job.pk, job.name, job.attempts)
        if job.attempts <= 2 * MAX_ATTEMPTS:
            leased.update(leased_until=None, run_after=timezone.now() + timedelta(seconds=2**job.attempts))
            return True
    leased.delete()
    return True


def work() -> None:
    shift_ends = time.monotonic() + SHIFT_SECONDS
    while run_next():
        close_old_connections()
        if time.monotonic() > shift_ends:
            _wake_worker()
            return
