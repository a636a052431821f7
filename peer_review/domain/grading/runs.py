"""Closing an assignment, and keeping the course's unreleased grades in step with its ratings."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review import signals
from peer_review.db.existence import has_any
from peer_review.db.locks import lock_assignment, lock_course
from peer_review.domain import audit, jobs
from peer_review.domain.assignments.settings import change_settings, require_grades
from peer_review.domain.grading.fitting import carry_out, fail
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Grade, GradingRun

# How long a run waits for more, when a platform sends late ratings one at a time.
GATHERING = timedelta(seconds=2)


@transaction.atomic
def close_assignment(assignment: Assignment, *, by: Actor, only_if_due: bool = False) -> bool:
    """Close grading and start a run. Returns False, and does nothing, if it was closed already."""
    lock_assignment(assignment)
    now = timezone.now()
    # The deadline may have been moved since the caller looked.
    if not assignment.is_open or (only_if_due and not (assignment.closes_at and assignment.closes_at <= now)):
        return False
    # A round for feedback only has nothing to work out, so it is finished at once.
    assignment.state = Assignment.State.GRADED if assignment.feedback_only else Assignment.State.GRADING
    assignment.closed_at = now
    assignment.save(update_fields=["state", "closed_at"])
    audit.record("close", assignment, by)
    signals.assignment_closed.send(Assignment, assignment=assignment)
    if not assignment.feedback_only:
        request_run(assignment)
    return True


@transaction.atomic
def reopen_assignment(assignment: Assignment, *, by: Actor, closes_at: datetime | None = None) -> None:
    """Undo a close. Released grades stay as they are."""
    lock_course(assignment.course_id)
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
        evidence_changed(assignment.course_id)


def ratings_changed(assignment: Assignment, *, more_may_come: bool = False) -> None:
    """Call after changing what counts towards the grades, in the same transaction and under the assignment's lock."""
    assignment.ratings_changed_at = timezone.now()
    assignment.save(update_fields=["ratings_changed_at"])
    signals.ratings_changed.send(Assignment, assignment=assignment)
    if not assignment.is_open and not assignment.feedback_only:
        request_run(assignment, timezone.now() + GATHERING if more_may_come else None)


def evidence_changed(course_id: int) -> None:
    """Call under the course's lock, when a closed assignment has left the fit or two raters have become one."""
    for assignment in _with_unreleased_grades(course_id):
        _queue(assignment, following=True)


@transaction.atomic
def regrade(assignment: Assignment, *, by: Actor) -> GradingRun:
    """Run again: after a failure, or to let released grades learn from assignments that have closed since."""
    lock_assignment(assignment)
    if assignment.is_open and not assignment.rolling_minutes:
        raise Refused(_("Close grading first."))
    audit.record("regrade", assignment, by)
    return request_run(assignment)


@transaction.atomic
def request_run(assignment: Assignment, not_before: datetime | None = None) -> GradingRun:
    """A closed assignment's ratings tell on the whole course, so the others' unreleased grades wait for it too."""
    require_grades(assignment)
    run = _queue(assignment, not_before=not_before)
    if not assignment.is_open:
        others = _with_unreleased_grades(assignment.course_id).exclude(pk=assignment.pk)
        # Waiting for a second assignment's lock could deadlock. The job takes along those that are skipped here.
        for other in others.select_for_update(skip_locked=True, no_key=True):
            _queue(other, following=True, not_before=not_before)
    return run


def _with_unreleased_grades(course_id: int) -> QuerySet[Assignment]:
    """Once a class has its grades, work that is still held stays with the fit that its classmates had."""
    rolling = Q(has_any(Grade.objects.all()), state=Assignment.State.OPEN, rolling_minutes__isnull=False)
    unreleased = Q(released_at=None) | has_any(Grade.objects.releasable())
    wanted = Q(state=Assignment.State.GRADING) | ((Q(state=Assignment.State.GRADED) | rolling) & unreleased)
    return Assignment.objects.filter(wanted, course=course_id, feedback_only=False).order_by("pk")


def _queue(assignment: Assignment, *, following: bool = False, not_before: datetime | None = None) -> GradingRun:
    """A run that has not started yet will see every change so far, so there is never more than one waiting."""
    lock_assignment(assignment)
    if not assignment.is_open:
        assignment.state = Assignment.State.GRADING
        assignment.save(update_fields=["state"])
    unfinished = assignment.runs.filter(state__in=GradingRun.UNFINISHED)
    # It may overtake a run that is under way, and must then do that one's work too.
    following = following and not unfinished.filter(following=False).exists()
    run = unfinished.filter(state=GradingRun.State.QUEUED).first()
    if run is None:
        number = (assignment.runs.aggregate(last=Max("number"))["last"] or 0) + 1
        run = GradingRun(assignment=assignment, number=number)
    run.following = following
    run.save()
    priority = jobs.URGENT + min(assignment.submissions.count() // 1000, jobs.NORMAL - 1)
    jobs.enqueue(execute_run, assignment.course_id, priority=priority, run_after=not_before, run_id=run.pk)
    return run


def _left_to(run_id: int) -> QuerySet[GradingRun]:
    """The unfinished runs that this run's job answers for: none, once another job has taken it along."""
    own = Q(leader=run_id) | Q(pk=run_id, leader=None)
    return GradingRun.objects.filter(own, state__in=GradingRun.UNFINISHED).select_related("assignment__course")


def _give_up(run_id: int) -> None:
    for run in _left_to(run_id):
        fail(run, _("The worker stopped several times during this run. It may be short of memory."))


@jobs.on_giving_up(_give_up)
def execute_run(run_id: int) -> None:
    """Carry out this run, and from the same fit every other that the course needs."""
    if first := _left_to(run_id).first():
        _take_up(run_id, first.assignment)
        carry_out(list(_left_to(run_id)))


@transaction.atomic
def _take_up(run_id: int, assignment: Assignment) -> None:
    """The locks wait for ratings that are being written. Any after this find no queued run, and ask for another."""
    lock_course(assignment.course_id)
    lock_assignment(assignment)
    taken = list(_left_to(run_id).values_list("pk", flat=True))
    if taken and not assignment.is_open:
        others = _with_unreleased_grades(assignment.course_id).exclude(runs__in=taken)
        taken += [_queue(other, following=True).pk for other in others]
    running = {"state": GradingRun.State.RUNNING, "stage": GradingRun.Stage.READING}
    GradingRun.objects.filter(pk__in=taken, state__in=GradingRun.UNFINISHED).update(leader=run_id, **running)
