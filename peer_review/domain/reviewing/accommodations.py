"""Standing accommodations: extra days for a student, which become an extension in each peer review."""

from collections.abc import Mapping
from datetime import timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from peer_review.db.locks import lock_assignment, lock_course
from peer_review.domain import audit
from peer_review.domain.assignments.settings import change_settings
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.reviewing.allocation import request_allocation
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.validation import validate
from peer_review.models import SYSTEM, Actor, Assignment, Course
from peer_review.models.reviewing import Accommodation, Extension, Plan


def accommodations_in(course: Course | int) -> QuerySet[Accommodation]:
    return Accommodation.objects.filter(student__course=course)


def longest_accommodation(course: Course) -> timedelta:
    return timedelta(days=accommodations_in(course).aggregate(most=Max("extra_days"))["most"] or 0)


@transaction.atomic
def set_accommodations(course: Course, extra_days: Mapping[int, int], *, by: Actor) -> list[Assignment]:
    """Give each student, by key, these extra days, or with 0 none. Assignments with released grades stay as they are.

    Returns the assignments whose grading now closes later, to leave room for those days.
    """
    lock_course(course.pk)
    stored = dict(accommodations_in(course).values_list("student", "extra_days"))
    rows = [
        Accommodation(student_id=key, extra_days=days) for key, days in extra_days.items() if days != stored.get(key, 0)
    ]
    Accommodation.objects.filter(student__in=[row.student_id for row in rows]).delete()
    for row in rows:
        validate(row)
        if row.extra_days:
            row.save()
        audit.record("accommodate", course, by, person=row.student_id, days=row.extra_days)
    running = course.assignments.filter(Q(state=Assignment.State.OPEN) | Q(released_at=None)).order_by("pk")
    postponed = []
    for assignment in running:
        lock_assignment(assignment)
        if plan := plan_of(assignment):
            closes_at = assignment.closes_at
            apply_accommodations(plan)
            request_allocation(assignment)
            postponed += [assignment] if assignment.closes_at != closes_at else []
        refresh_pending(assignment)
    return postponed


def _standing(plan: Plan) -> QuerySet[Extension]:
    return Extension.objects.filter(assignment=plan.assignment_id, standing_days__isnull=False)


def apply_accommodations(plan: Plan) -> None:
    """Call under the assignment's lock, after its dates, its teams or an accommodation have changed."""
    assignment = plan.assignment
    accommodated = accommodations_in(assignment.course_id).values_list("student", "extra_days")
    own = dict(accommodated) if plan.has_deadlines else {}
    if plan.submit_by <= timezone.now():
        # A student may be using those days already, so taking them away would make their work late.
        for student, days in _standing(plan).filter(standing_days__gt=0).values_list("student", "standing_days"):
            own[student] = max(days or 0, own.get(student, 0))
    teams = assignment.team_members.filter(student__in=own).values("team")
    team_of = dict(assignment.team_members.filter(team__in=teams).values_list("student", "team"))
    longest: dict[int, int] = {}
    for student, team in team_of.items():
        longest[team] = max(longest.get(team, 0), own.get(student, 0))

    # Days are counted on the course's wall clock, so 23:59 stays 23:59.
    zone, extensions = ZoneInfo(assignment.course.time_zone), []
    submit_by, review_by = plan.submit_by.astimezone(zone), plan.review_by.astimezone(zone)
    for student in own.keys() | team_of.keys():
        days = own.get(student, 0)
        shared = timedelta(days=longest[team_of[student]] if student in team_of else days)
        # A team shares its time to hand in. A teammate has longer to review only if that would leave them no time.
        to_review = shared if submit_by + shared >= review_by + timedelta(days=days) else timedelta(days=days)
        dates = {"submit_by": submit_by + shared, "review_by": review_by + to_review}
        extensions.append(Extension(assignment=assignment, student_id=student, standing_days=days, **dates))
    _standing(plan).delete()
    Extension.objects.bulk_create(extensions)
    _postpone_close(plan)
    refresh_pending(assignment)


def _postpone_close(plan: Plan) -> None:
    """No deadline outlasts the close, so the close gives way to the extra days."""
    assignment = plan.assignment
    last = _standing(plan).filter(student__active=True).aggregate(last=Max("review_by"))["last"]
    if plan.phase != "closed" and assignment.closes_at and last and last > max(assignment.closes_at, timezone.now()):
        audit.record("change_settings", assignment, SYSTEM, fields=change_settings(assignment, {"closes_at": last}))
