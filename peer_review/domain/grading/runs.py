"""Closing an assignment, and the run that grades it."""

import logging
from datetime import datetime

from django.db import DatabaseError, transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.errors import GradingError
from peer_review import signals
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit, jobs
from peer_review.domain.assignments.settings import change_settings
from peer_review.domain.grades.release import settle
from peer_review.domain.grading.results import result_table, store_results
from peer_review.domain.grading.run_input import read_input
from peer_review.domain.rater_reports.reports import prepare_reports, store_reports
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, GradingRun

logger = logging.getLogger(__name__)


@transaction.atomic
def close_assignment(assignment: Assignment, *, by: Actor, only_if_due: bool = False) -> bool:
    """Close grading and start a run. Returns False, and does nothing, if it was closed already."""
    lock_assignment(assignment)
    now = timezone.now()
    # The deadline may have been moved since the caller looked.
    if not assignment.is_open or (only_if_due and not (assignment.closes_at and assignment.closes_at <= now)):
        return False
    assignment.state, assignment.closed_at = Assignment.State.GRADING, now
    assignment.save(update_fields=["state", "closed_at"])
    audit.record("close", assignment, by)
    signals.assignment_closed.send(Assignment, assignment=assignment)
    request_run(assignment)
    return True


@transaction.atomic
def reopen_assignment(assignment: Assignment, *, by: Actor, closes_at: datetime | None = None) -> None:
    """Undo a close. Released grades stay as they are."""
    lock_assignment(assignment)
    if assignment.state == Assignment.State.GRADING:
        raise Refused(_("Wait until grading has finished."))
    if not assignment.is_open:
        # Giving the old close again must be checked like a new one, since it may have passed.
        assignment.closes_at = None
        change_settings(assignment, {"closes_at": closes_at})
        assignment.state, assignment.closed_at = Assignment.State.OPEN, None
        assignment.save(update_fields=["state", "closed_at", "closes_at"])
        audit.record("reopen", assignment, by)


def ratings_changed(assignment: Assignment) -> None:
    """Call after changing what counts towards the grades, in the same transaction and under the assignment's lock."""
    assignment.ratings_changed_at = timezone.now()
    assignment.save(update_fields=["ratings_changed_at"])
    signals.ratings_changed.send(Assignment, assignment=assignment)
    if not assignment.is_open:
        request_run(assignment)


@transaction.atomic
def regrade(assignment: Assignment, *, by: Actor) -> GradingRun:
    """Run again, after a failure or to learn from assignments that have closed since."""
    lock_assignment(assignment)
    if assignment.is_open and not assignment.rolling_minutes:
        raise Refused(_("Close grading first."))
    audit.record("regrade", assignment, by)
    return request_run(assignment)


@transaction.atomic
def request_run(assignment: Assignment) -> GradingRun:
    """A run that has not started yet will see every change so far, so there is never more than one waiting."""
    lock_assignment(assignment)
    if not assignment.is_open:
        _set_state(assignment, Assignment.State.GRADING)
    run = assignment.runs.filter(state=GradingRun.State.QUEUED).first()
    if run is None:
        number = (assignment.runs.aggregate(last=Max("number"))["last"] or 0) + 1
        run = assignment.runs.create(number=number)
        size = min(assignment.submissions.count() // 1000, jobs.NORMAL - 1)
        jobs.enqueue(execute_run, assignment.course_id, priority=jobs.URGENT + size, run_id=run.pk)
    return run


def _set_state(assignment: Assignment, state: str) -> None:
    assignment.state = state
    assignment.save(update_fields=["state"])


def _give_up(run_id: int) -> None:
    if run := GradingRun.objects.filter(pk=run_id).first():
        _fail(run, _("The worker stopped several times during this run. It may be short of memory."))


@jobs.on_giving_up(_give_up)
def execute_run(run_id: int) -> None:
    unfinished = GradingRun.objects.filter(pk=run_id, state__in=GradingRun.UNFINISHED)
    run = unfinished.select_related("assignment__course").first()
    if run is None:
        return
    with transaction.atomic():
        # Waits for ratings that are being written. Any after this find no queued run, and ask for another.
        lock_assignment(run.assignment)
        unfinished.update(state=GradingRun.State.RUNNING, stage=GradingRun.Stage.READING)
    try:
        _compute(run)
    except DatabaseError:
        # Likely to pass, so the job tries again.
        raise
    except GradingError as error:
        _fail(run, str(error))
    except Exception as error:
        logger.exception("Grading run %s failed", run.pk)
        _fail(
            run,
            _("An unexpected error occurred (%(name)s). The site's log has the details.")
            % {"name": type(error).__name__},
        )


def _compute(run: GradingRun) -> None:
    assignment = run.assignment
    unfinished = GradingRun.objects.filter(pk=run.pk, state__in=GradingRun.UNFINISHED)
    run.method, run.settings = (
        assignment.method,
        {
            "min_ratings": assignment.min_ratings,
            "decimals": assignment.decimals,
            "criteria": [[line.pk, line.low, line.high, line.weight] for line in assignment.criteria.all()],
        },
    )
    source = read_input(assignment)
    unfinished.update(stage=GradingRun.Stage.FITTING)
    consensus = source.fit(run.method)
    results = result_table(assignment, source, consensus)
    reports = prepare_reports(assignment, consensus) if results["ratings"].sum() else None
    facts = consensus.assignments.filter(assignment=assignment.pk).drop("assignment").fill_nan(None).to_dicts()
    run.method_version, run.inputs = consensus.version, source.describe()
    run.summary = (facts[0] if facts else {}) | (reports.summary if reports else {})
    unfinished.update(stage=GradingRun.Stage.SAVING)

    with transaction.atomic():
        lock_assignment(assignment)
        # A second worker may have taken over, and finished first.
        if not unfinished.exists():
            return
        if assignment.runs.filter(number__gt=run.number, state=GradingRun.State.DONE).exists():
            _finish(run, GradingRun.State.SUPERSEDED)
            return
        run.summary["moves"] = store_results(run, assignment, results)
        store_reports(assignment, reports)
        _finish(run, GradingRun.State.DONE)
        signals.run_finished.send(Assignment, assignment=assignment, run=run)
        settle(assignment)


@transaction.atomic
def _fail(run: GradingRun, cause: str) -> None:
    lock_assignment(run.assignment)
    if GradingRun.objects.filter(pk=run.pk, state__in=GradingRun.UNFINISHED).exists():
        run.error = cause
        _finish(run, GradingRun.State.FAILED)
        signals.run_failed.send(Assignment, assignment=run.assignment, run=run)


def _finish(run: GradingRun, state: str) -> None:
    run.state, run.stage, run.finished_at = state, GradingRun.Stage.FINISHED, timezone.now()
    run.save()
    assignment = run.assignment
    assignment.revision += state == GradingRun.State.DONE
    assignment.save(update_fields=["revision"])
    # While a newer run is to come, or has come, that one decides the assignment's state.
    if not assignment.is_open and not assignment.runs.filter(number__gt=run.number).exists():
        _set_state(assignment, Assignment.State.GRADED if state == GradingRun.State.DONE else Assignment.State.FAILED)
