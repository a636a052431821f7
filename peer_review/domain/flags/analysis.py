"""One pass over an assignment's comments: chunks that any worker can read, then one short step that flags them.

It starts after a run has stored its grades, in jobs of its own, so nothing here can hold a grade up.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from consensus_grading.errors import GradingError, InputError
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit, jobs
from peer_review.domain.flags.queue import finished_comments, in_chunks
from peer_review.domain.flags.screening import divide_screening
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment
from peer_review.models.flags import Analysis

logger = logging.getLogger(__name__)


def request_analysis(assignment: Assignment) -> None:
    jobs.enqueue(start, assignment.course_id, assignment_id=assignment.pk)


def request_screening(assignment: Assignment) -> None:
    """Call under the assignment's lock."""
    Analysis.objects.get_or_create(assignment=assignment)
    jobs.enqueue(divide_screening, assignment.course_id, assignment_id=assignment.pk)


@transaction.atomic
def analyse_again(assignment: Assignment, *, by: Actor, **settings: Any) -> None:
    """After a failure, a change of language or lexicons, or with a new `alpha` or `group_by`."""
    lock_assignment(assignment)
    if not assignment.grades.exists():
        if settings or not Analysis.objects.filter(assignment=assignment).exists():
            raise Refused(_("Comments are analysed once there are grades."))
        request_screening(assignment)
        return
    if not 0 <= (settings.get("alpha") or 0) <= 1:
        raise InputError(_("Alpha is a share, from 0 to 1."))
    Analysis.objects.update_or_create(assignment=assignment, defaults=settings)
    audit.record("analyse_comments", assignment, by, alpha=settings.get("alpha"))
    start(assignment.pk)


def start(assignment_id: int) -> None:
    with transaction.atomic():
        assignment = Assignment.objects.filter(pk=assignment_id).first()
        if assignment is None:
            return
        lock_assignment(assignment)
        analysis = Analysis.objects.get_or_create(assignment=assignment)[0]
        jobs.enqueue(divide_screening, assignment.course_id, assignment_id=assignment_id)
        # Starting over would let a course that grades every few minutes never finish a pass.
        analysis.again = analysis.state == Analysis.State.RUNNING
        if not analysis.again:
            analysis.state, analysis.error, analysis.chunks, analysis.waiting = Analysis.State.RUNNING, "", 0, []
            analysis.number += 1
            jobs.enqueue(divide, assignment.course_id, assignment_id=assignment_id, number=analysis.number)
        analysis.save()


def _pass(assignment_id: int, number: int) -> QuerySet[Analysis]:
    return Analysis.objects.filter(assignment=assignment_id, number=number).select_related("assignment__course")


@contextmanager
def _locked(analysis: Analysis) -> Iterator[Analysis | None]:
    """The pass as it is now, or None if it is over."""
    with transaction.atomic():
        lock_assignment(analysis.assignment)
        yield _pass(analysis.assignment_id, analysis.number).filter(state=Analysis.State.RUNNING).first()


def _end(analysis: Analysis, state: str, error: str = "") -> None:
    if analysis.again:
        request_analysis(analysis.assignment)
    analysis.state, analysis.error, analysis.again = state, error, False
    analysis.save()


def _fail(analysis: Analysis, cause: str) -> None:
    with _locked(analysis) as current:
        if current:
            _end(current, Analysis.State.FAILED, cause)


def _give_up(assignment_id: int, number: int, **chunk: Any) -> None:
    if analysis := _pass(assignment_id, number).first():
        _fail(analysis, _("The worker stopped several times during this run. It may be short of memory."))


@contextmanager
def _recording_failure(analysis: Analysis) -> Iterator[None]:
    try:
        yield
    except DatabaseError:
        # Likely to pass, so the job tries again.
        raise
    except GradingError as error:
        _fail(analysis, str(error))
    except Exception as error:
        logger.exception("The analysis of comments failed in assignment %s", analysis.assignment_id)
        message = _("An unexpected error occurred (%(name)s). The site's log has the details.")
        _fail(analysis, message % {"name": type(error).__name__})


@jobs.on_giving_up(_give_up)
def divide(assignment_id: int, number: int) -> None:
    if not (analysis := _pass(assignment_id, number).first()):
        return
    chunks = in_chunks(finished_comments().filter(review__assignment=assignment_id))
    with _locked(analysis) as current:
        if current is None or current.chunks:
            return
        current.chunks, current.waiting = len(chunks), [chunk[0] for chunk in chunks]
        current.save()
        for chunk in chunks:
            _enqueue(read_chunk, current, keys=chunk)
        if not chunks:
            _enqueue(conclude, current)


def _enqueue(function: Callable[..., None], analysis: Analysis, **chunk: Any) -> None:
    # A small class does not wait behind a huge one.
    jobs.enqueue(
        function,
        analysis.assignment.course_id,
        priority=jobs.NORMAL + min(analysis.chunks, jobs.NORMAL - 1),
        assignment_id=analysis.assignment_id,
        number=analysis.number,
        **chunk,
    )


@jobs.on_giving_up(_give_up)
def read_chunk(assignment_id: int, number: int, keys: list[int]) -> None:
    from peer_review.domain.flags.readings import read_comments

    analysis = _pass(assignment_id, number).filter(state=Analysis.State.RUNNING).first()
    if analysis is None or keys[0] not in analysis.waiting:
        return
    with _recording_failure(analysis):
        read_comments(analysis.assignment, finished_comments().filter(pk__in=keys))
    with _locked(analysis) as current:
        if current and keys[0] in current.waiting:
            current.waiting.remove(keys[0])
            current.save(update_fields=["waiting"])
            if not current.waiting:
                _enqueue(conclude, current)


@jobs.on_giving_up(_give_up)
def conclude(assignment_id: int, number: int) -> None:
    from peer_review.domain.flags.findings import find, store

    analysis = _pass(assignment_id, number).filter(state=Analysis.State.RUNNING).first()
    if analysis is None:
        return
    with _recording_failure(analysis):
        outcome = find(analysis)
        with _locked(analysis) as current:
            if current:
                store(current.assignment, outcome)
                current.summary = outcome.summary
                _end(current, Analysis.State.DONE)
