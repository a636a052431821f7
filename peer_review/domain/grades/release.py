"""Showing grades to students."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Max, Q, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review import signals
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.assignments.settings import require_grades
from peer_review.domain.grades.pending import NO_GRADE, refresh_pending
from peer_review.domain.grades.preview import moving_alone
from peer_review.domain.grades.publishing import publish
from peer_review.domain.grades.work import newest_value, store_newest
from peer_review.domain.self_paced.holds import update_holds
from peer_review.domain.teams.conflicts import in_conflict
from peer_review.domain.teams.deadlines import awaited
from peer_review.errors import Refused
from peer_review.models import SYSTEM, Actor, Assignment, Grade, GradingRun, Job, Override
from peer_review.models.errands import UNDER_WAY
from peer_review.models.grades import GradeQuerySet
from peer_review.models.long_actions import LongAction
from peer_review.models.student_grades import GradeStatus, StudentGradeQuerySet


@transaction.atomic
def release_grades(
    assignment: Assignment,
    *,
    by: Actor,
    reason: str = "",
    confirm_lowering: bool = False,
    keep_higher: bool = False,
    leave_kept: bool = False,
    revision: int | None = None,
) -> int:
    """Release every grade that is ready or has changed, and return how many.

    A released grade falls only with `confirm_lowering`, which also lowers those that were kept before, unless you
    `leave_kept`. With `keep_higher` they stay, and are offered again only if they change again.
    Pass the preview's `revision` to release only what was previewed.
    """
    lock_assignment(assignment)
    require_grades(assignment)
    if is_changing(assignment.course_id):
        raise Refused(_("A large change is under way in this course. Grades can be released once it has finished."))
    upgrading = Job.objects.filter(name="grades.refresh", course=assignment.course_id).exists()
    if not can_release(assignment) or (upgrading and misses_evidence(assignment)):
        raise Refused(_("Grades can be released once grading has finished."))
    if revision not in (None, assignment.revision):
        raise Refused(_("The grades have changed since this preview. Look at them again."))
    if upgrading:
        refresh_pending(assignment)
    if keep_higher:
        _keep_higher(assignment, by, reason)
    elif confirm_lowering and not leave_kept:
        _offer_kept_again(assignment)
    works, students = assignment.grades.releasable(), assignment.student_grades.releasable()
    return _release(assignment, works, students, by, reason, confirm_lowering)


def is_changing(course_id: int) -> bool:
    return LongAction.objects.filter(course=course_id, state__in=UNDER_WAY).exists()


def can_release(assignment: Assignment) -> bool:
    if assignment.feedback_only or is_changing(assignment.course_id):
        return False
    if not (assignment.is_open and assignment.rolling_minutes):
        return assignment.state == Assignment.State.GRADED
    return not assignment.runs.filter(state__in=GradingRun.UNFINISHED, following=True).exists()


def misses_evidence(assignment: Assignment) -> bool:
    """It has grades to release, and another assignment has closed or changed since they were worked out."""
    run = assignment.runs.filter(state=GradingRun.State.DONE).order_by("number").last()
    if run is None or not assignment.grades.releasable().exists():
        return False
    others = assignment.course.assignments.filter(closed_at__isnull=False, feedback_only=False).exclude(
        pk=assignment.pk
    )
    return others.filter(Q(closed_at__gt=run.created_at) | Q(ratings_changed_at__gt=run.created_at)).exists()


def _keep_higher(assignment: Assignment, by: Actor, reason: str) -> None:
    # The work's own grade first: a student whose work keeps its grade may then not fall at all.
    if works := assignment.grades.falling().update(declined=F("value"), changed_at=timezone.now()):
        refresh_pending(assignment)
    falling = assignment.student_grades.falling()
    people = list(falling.values_list("rater_id", flat=True))
    if people:
        falling.update(declined=Coalesce("value", Value(NO_GRADE)))
        refresh_pending(assignment, people)
    if works or people:
        audit.record("keep_higher", assignment, by, reason, submissions=works, students=len(people))


def _offer_kept_again(assignment: Assignment) -> None:
    kept = assignment.grades.exclude(declined=None).update(declined=None)
    if assignment.student_grades.exclude(declined=None).update(declined=None) or kept:
        refresh_pending(assignment)


def _release(
    assignment: Assignment,
    works: GradeQuerySet,
    students: StudentGradeQuerySet,
    by: Actor,
    reason: str = "",
    confirm_lowering: bool = False,
) -> int:
    alone = moving_alone(assignment, students, works).count()
    if not alone and not works.exists():
        return 0
    signals.releasing.send(Assignment, assignment=assignment, students=students)
    entry = audit.record("release", assignment, by, reason)
    return alone + publish(assignment, entry, works, students, confirm_lowering=confirm_lowering)


def _new_works(assignment: Assignment) -> GradeQuerySet:
    lowering = assignment.student_grades.falling().exclude(submission=None).values("submission")
    works = assignment.grades.releasable().filter(released_value=None).exclude(submission__in=lowering)
    works = works.exclude(submission__in=awaited(assignment).values("submission"))
    return works.exclude(submission__in=in_conflict(assignment, works))


def _release_what_is_new(assignment: Assignment) -> None:
    """First grades, and later attempts that lower nobody's. All else waits for an instructor."""
    students, works = assignment.student_grades, _new_works(assignment)
    with_its_work = Q(submission__in=works.values("submission"), status__in=[GradeStatus.READY, GradeStatus.CHANGED])
    alone = Q(submission=None) | Q(work=F("submission__grade__released_value"))
    # In a self-paced team, a member who reviews late comes to a new attempt after it was released.
    catches_up = Q(submission__queued__isnull=False, submission__attempt__gt=F("released_submission__attempt"))
    is_new = Q(status=GradeStatus.READY) | (catches_up & Q(status=GradeStatus.CHANGED))
    _release(assignment, works, students.filter(with_its_work | (alone & is_new)), SYSTEM)


def waited_long_enough(assignment: Assignment) -> GradeQuerySet:
    """Held grades that fall back on the reviews they have. Work with no review at all stays held."""
    held = Grade.objects.filter(assignment=assignment, held=True, value__isnull=False)
    # Self-paced work waits by its queue's rules.
    held = held.exclude(submission__queued__isnull=False, released_value=None)
    if assignment.longest_wait_days is None:
        return held.none()
    cutoff = timezone.now() - timedelta(days=assignment.longest_wait_days)
    if assignment.rolling_minutes:
        return held.filter(submission__created_at__lte=cutoff)
    return held if assignment.closed_at and assignment.closed_at <= cutoff else held.none()


@transaction.atomic
def settle(assignment: Assignment, people: Iterable[int] | None = None) -> None:
    """After the grades of work have changed: end the holds whose wait is over, and bring each student's up to date.

    Name the `people` if only their grades are concerned.
    """
    lock_assignment(assignment)
    ended = waited_long_enough(assignment).update(held=False, changed_at=timezone.now())
    if ended + update_holds(assignment) + _pass_floors(assignment):
        assignment.revision += 1
        assignment.save(update_fields=["revision"])
        people = None
    refresh_pending(assignment, people)
    if assignment.auto_release and can_release(assignment):
        _release_what_is_new(assignment)


def resume_automatic_release(course_id: int) -> None:
    """After a long action. Where a rolling assignment's ratings have changed, its next run releases instead."""
    last_run = Max("runs__created_at", filter=Q(runs__state=GradingRun.State.DONE))
    automatic = Assignment.objects.filter(course=course_id, auto_release=True).annotate(last_run=last_run)
    for assignment in automatic.filter(~Q(state=Assignment.State.OPEN) | Q(last_run__gte=F("ratings_changed_at"))):
        if can_release(assignment):
            settle(assignment)


def _pass_floors(assignment: Assignment) -> int:
    """An appeal that could not lower a grade leaves a floor, which a higher computed grade passes."""
    floors = Override.objects.filter(at_least=True, submission__assignment=assignment)
    below = Grade.objects.filter(override__in=floors, result__grade__gt=F("value")).select_related("result", "override")
    grades = [grade for grade in below if newest_value(assignment, grade) != grade.value]
    for grade in grades:
        store_newest(assignment, grade)
    return len(grades)


def end_waits() -> None:
    held = Grade.objects.filter(held=True, value__isnull=False, assignment__longest_wait_days__isnull=False)
    for assignment in Assignment.objects.filter(pk__in=held.values("assignment")):
        if waited_long_enough(assignment).exists():
            settle(assignment)
    with_teams = Assignment.objects.filter(state=Assignment.State.OPEN, team_rule__rates_teammates=True)
    for assignment in with_teams.filter(auto_release=True):
        if can_release(assignment) and _new_works(assignment).exists():
            settle(assignment)
