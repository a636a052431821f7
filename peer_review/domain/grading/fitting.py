"""A worker's part of grading: one fit, and from it the results of each run that waits for it."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.errors import GradingError
from peer_review import signals
from peer_review.db.locks import lock_assignment
from peer_review.domain.grades.release import settle
from peer_review.domain.grading.results import Fit, store_results
from peer_review.domain.grading.run_input import RunInput, read_input
from peer_review.domain.rater_reports.reports import prepare_reports, store_reports
from peer_review.models import Assignment, GradingRun

if TYPE_CHECKING:
    from consensus_grading import Consensus

logger = logging.getLogger(__name__)


def carry_out(runs: Sequence[GradingRun]) -> None:
    """Closed assignments with one method share a fit. An open one is in no fit but its own."""
    by_fit = defaultdict(list)
    # The run that was asked for ends last, so whoever waits for it finds the others done.
    for run in sorted(runs, key=lambda run: (not run.following, run.pk)):
        assignment = run.assignment
        run.method, run.settings = (
            assignment.method,
            {
                "min_ratings": assignment.min_ratings,
                "decimals": assignment.decimals,
                "criteria": [[line.pk, line.low, line.high, line.weight] for line in assignment.criteria.all()],
            },
        )
        by_fit[run.method, assignment.pk if assignment.is_open else None].append(run)
    for group in sorted(by_fit.values(), key=lambda group: not group[-1].following):
        with _failing(*group):
            source = read_input(group[0].assignment)
            _unfinished(*group).update(stage=GradingRun.Stage.FITTING)
            consensus, inputs = source.fit(group[0].method), source.describe()
            for run in group:
                run.method_version, run.inputs = consensus.version, inputs
                with _failing(run):
                    _store(run, source, consensus)


def _unfinished(*runs: GradingRun) -> QuerySet[GradingRun]:
    return GradingRun.objects.filter(pk__in=[run.pk for run in runs], state__in=GradingRun.UNFINISHED)


@contextmanager
def _failing(*runs: GradingRun) -> Iterator[None]:
    try:
        yield
        return
    except DatabaseError:
        # Likely to pass, so the job tries again.
        raise
    except GradingError as error:
        cause = str(error)
    except Exception as error:
        logger.exception("Grading run %s failed", runs[-1].pk)
        message = _("An unexpected error occurred (%(name)s). The site's log has the details.")
        cause = message % {"name": type(error).__name__}
    # An assignment that was deleted meanwhile took its run with it.
    for run in runs:
        if _unfinished(run).exists():
            fail(run, cause)


def _store(run: GradingRun, source: RunInput, consensus: "Consensus") -> None:
    assignment = run.assignment
    fit = Fit.of(assignment, source, consensus)
    reports = prepare_reports(assignment, consensus) if fit.grades["ratings"].sum() else None
    facts = consensus.assignments.filter(assignment=assignment.pk).drop("assignment").fill_nan(None).to_dicts()
    run.summary = (facts[0] if facts else {}) | (reports.summary if reports else {})
    _unfinished(run).update(stage=GradingRun.Stage.SAVING)

    with transaction.atomic():
        lock_assignment(assignment)
        # A second worker may have taken over, and finished first.
        if not _unfinished(run).exists():
            return
        if assignment.runs.filter(number__gt=run.number, state=GradingRun.State.DONE).exists():
            _finish(run, GradingRun.State.SUPERSEDED)
            return
        run.summary["moves"] = store_results(run, assignment, fit)
        store_reports(assignment, reports)
        _finish(run, GradingRun.State.DONE)
        signals.run_finished.send(Assignment, assignment=assignment, run=run)
        settle(assignment)


@transaction.atomic
def fail(run: GradingRun, cause: str) -> None:
    lock_assignment(run.assignment)
    if _unfinished(run).exists():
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
        assignment.state = Assignment.State.GRADED if state == GradingRun.State.DONE else Assignment.State.FAILED
        assignment.save(update_fields=["state"])
