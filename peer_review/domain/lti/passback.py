"""Deciding which grades go to the gradebook. `sending` then posts them."""

from datetime import timedelta
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet
from django.utils import timezone

from peer_review.clients.lti.transport import ServiceError
from peer_review.db.bulk import in_parts, read_frame, write_frame
from peer_review.db.existence import any_with
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit, jobs
from peer_review.domain.grades.final_grades import final_grades
from peer_review.domain.job_names import name_of
from peer_review.domain.lti import columns, identity, sending
from peer_review.domain.lti.attention import troubled
from peer_review.domain.lti.posting import MAX_FAILURES, pause
from peer_review.models import Actor, Assignment, Authorship, Course, Job, Rater, Role, StudentGrade
from peer_review.models.lti import LtiColumn, LtiDelivery, LtiPassback, LtiPlatform, Problem

State = LtiDelivery.State
AFRESH: dict[str, Any] = {"state": State.WAITING, "attempts": 0, "retry_at": None, "problem": "", "detail": ""}
# What an operator may have mended when they save a registration.
MENDABLE = (Problem.OFF, Problem.TOKEN, Problem.ADDRESS, Problem.UNREACHABLE, Problem.CERTIFICATE, Problem.PROXY)


def request(assignment: Assignment, person: Rater | None = None) -> None:
    """Bring the gradebook up to date, for everyone or for one person."""
    if assignment.released_at:
        jobs.enqueue(plan, assignment.course_id, assignment_id=assignment.pk, person=person.pk if person else None)


def is_planning(assignment: Assignment) -> bool:
    """Whether a worker has yet to list the grades to send, so that no tally shows them."""
    waiting = Job.objects.filter(course=assignment.course_id, name=name_of(plan), run_after__lte=timezone.now())
    return waiting.filter(arguments__assignment_id=assignment.pk).exists()


def catch_up(course: Course, person: Rater | None = None) -> None:
    """For people whom the platform has only now made known."""
    released = course.assignments.filter(released_at__isnull=False)
    for assignment in released.filter(pk__in=person.grades.values("assignment")) if person else released:
        request(assignment, person)


def join_people(course_id: int) -> None:
    if (course := Course.objects.filter(pk=course_id).first()) and identity.join_imported(course):
        catch_up(course)


def plan(assignment_id: int, person: int | None, failures: int = 0) -> None:
    assignment = Assignment.objects.select_related("course").filter(pk=assignment_id).first()
    if assignment is None:
        return
    setting, _created = LtiPassback.objects.get_or_create(assignment=assignment)
    if not setting.sends:
        return
    if not assignment.lti_columns.exists():
        # One search at a time, and for everyone: two would each add a column.
        if person:
            request(assignment)
            return
        if not _get_column(assignment, setting, failures):
            return
    if not person and identity.join_imported(assignment.course):
        catch_up(assignment.course)
    with transaction.atomic():
        lock_assignment(assignment)
        grades = final_grades(assignment, [person] if person else None).select("rater_id", "value")
        people = Rater.objects.filter(pk=person) if person else assignment.course.raters.all()
        known = people.filter(identity.has_subject(), role=Role.STUDENT, active=True)
        reachable = read_frame(known, rater_id=("pk", pl.Int64))
        for column in assignment.lti_columns.all():
            _queue(column, grades, reachable, person)


def _get_column(assignment: Assignment, setting: LtiPassback, failures: int) -> bool:
    try:
        with sending.turn_to_add_column(assignment):
            if not assignment.lti_columns.exists():
                columns.find_or_add(assignment)
        setting.problem = ""
    except ServiceError as error:
        setting.problem = error.problem
        if error.may_pass and failures < MAX_FAILURES:
            later = timezone.now() + max(pause(failures), timedelta(seconds=error.wait))
            arguments = {"assignment_id": assignment.pk, "person": None, "failures": failures + 1}
            jobs.enqueue(plan, assignment.course_id, priority=jobs.NORMAL, run_after=later, **arguments)
    setting.save(update_fields=["problem"])
    return not setting.problem


def _queue(column: LtiColumn, grades: pl.DataFrame, reachable: pl.DataFrame, person: int | None) -> None:
    deliveries = column.deliveries.filter(rater_id=person) if person else column.deliveries.all()
    stored = read_frame(
        deliveries, rater_id=("rater_id", pl.Int64), was=("value", pl.Float64), state=("state", pl.String)
    )
    changed = grades.join(reachable, on="rater_id").join(stored, on="rater_id", how="left")
    changed = changed.filter(pl.col("value").ne_missing(pl.col("was")) | (pl.col("state") == State.WITHDRAWN.value))
    write_frame(
        LtiDelivery,
        changed.select("rater_id", "value").sort("rater_id"),
        update_on=["column_id", "rater_id"],
        column_id=column.pk,
        **AFRESH,
    )
    # The work turned out to be someone else's.
    for part in in_parts(deliveries, "rater_id", stored.join(grades, on="rater_id", how="anti")["rater_id"]):
        columns.withdraw(part)
    if deliveries.filter(state=State.WAITING).exists():
        sending.request(column)


@transaction.atomic
def resend(assignment: Assignment, deliveries: QuerySet[LtiDelivery], *, by: Actor) -> None:
    """Queue these again. The plan that follows corrects any whose grade has changed."""
    count = deliveries.exclude(state=State.WITHDRAWN).update(**AFRESH)
    assignment.lti_columns.update(failures_in_a_row=0)
    audit.record("resend_grades", assignment, by, count=count)
    request(assignment)


def resume(platform: LtiPlatform) -> None:
    """Send what was held up while the platform was switched off or wrongly registered."""
    stuck = troubled().filter(column__context__platform=platform, problem__in=MENDABLE)
    blocked = LtiPassback.objects.filter(assignment__course__lti_contexts__platform=platform, problem__in=MENDABLE)
    keys = {
        *stuck.values_list("column__assignment", flat=True).distinct(),
        *blocked.values_list("assignment", flat=True),
    }
    stuck.update(**AFRESH)
    for assignment in Assignment.objects.filter(pk__in=keys):
        request(assignment)


@transaction.atomic
def forget_withdrawn(assignment: Assignment, *, by: Actor) -> None:
    """Staff say that they have removed these grades in the LMS."""
    count, _kinds = deliveries_of(assignment).filter(state=State.WITHDRAWN).delete()
    audit.record("removed_grades", assignment, by, count=count)


@transaction.atomic
def set_paused(assignment: Assignment, paused: bool, *, by: Actor) -> None:
    LtiPassback.objects.update_or_create(assignment=assignment, defaults={"paused": paused, "question": ""})
    audit.record("pause_passback" if paused else "resume_passback", assignment, by)
    request(assignment)


@transaction.atomic
def forget_column(column: LtiColumn, *, by: Actor) -> None:
    """For a column that was deleted in the platform. If it was the last, another is looked for."""
    column.context.links.filter(column_url=column.url).update(column_url="")
    column.delete()
    audit.record("forget_column", column.assignment, by)
    request(column.assignment)


def deliveries_of(assignment: Assignment) -> QuerySet[LtiDelivery]:
    return LtiDelivery.objects.filter(column__assignment=assignment)


def tally(assignment: Assignment) -> dict[str, int]:
    counts = deliveries_of(assignment).values_list("state").annotate(Count("pk"))
    return dict.fromkeys(State.values, 0) | dict(counts)


def troubles(assignment: Assignment) -> list[tuple[str, int]]:
    """Why grades have not arrived, and how many for each reason."""
    counts = troubled().filter(column__assignment=assignment).values_list("problem").annotate(count=Count("pk"))
    return [(str(Problem(problem).label), count) for problem, count in counts.order_by("-count")]


def unmatched(assignment: Assignment) -> QuerySet[Rater]:
    """Students with work or a zero here, whose grade has nowhere to go because the platform has not named them."""
    strangers = assignment.course.raters.filter(~identity.has_subject(), role=Role.STUDENT, active=True)
    zeros = assignment.student_grades.filter(if_missing=StudentGrade.State.MISSING)
    # Asked of each student in turn, so that one page of them does not read the whole class's work.
    has_work, has_zero = (any_with(rows, "rater_id", OuterRef("pk")) for rows in (_authors(assignment), zeros))
    return strangers.filter(has_work | has_zero)


def without_work(assignment: Assignment) -> QuerySet[Rater]:
    """Students from the platform, any of whom may be one of the unmatched."""
    return assignment.course.raters.filter(identity.has_subject(), role=Role.STUDENT).exclude(
        pk__in=_authors(assignment)
    )


def _authors(assignment: Assignment) -> QuerySet[Authorship, Any]:
    return Authorship.objects.filter(submission__assignment=assignment).values("rater")
