"""What an instructor decides about one student's grade: which work counts, missing work, and lateness."""

from collections.abc import Iterable
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.bulk import read_frame, write_frame
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.assignments.settings import require_grades
from peer_review.domain.grades.publishing import amend, released_side
from peer_review.domain.grades.release import settle
from peer_review.domain.ratings.authors import without_submission
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.workflows import asks_for_work
from peer_review.domain.validation import change
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, AuditEntry, Rater, StudentGrade, Submission
from peer_review.models.student_grades import GradeState, LateRule

IF_MISSING = (GradeState.MISSING, GradeState.EXCUSED, GradeState.NONE)


@transaction.atomic
def choose_work(student: Rater, submission: Submission, *, by: Actor) -> None:
    """Say which of a student's pieces of work counts. They see the outcome at the next release."""
    assignment = submission.assignment
    lock_assignment(assignment)
    theirs = assignment.submissions.filter(authors=student, grade__isnull=False)
    if not theirs.filter(pk=submission.pk).exists():
        raise Refused(_("That is not graded work of this student's."))
    if theirs.filter(attempt__gt=submission.attempt, grade__held=False).exists():
        raise Refused(_("A later attempt counts. Change the attempts' numbers instead."))
    if assignment.student_grades.filter(rater=student).exclude(chosen=submission).update(chosen=submission):
        audit.record("choose_work", assignment, by, person=student.pk, submission=submission.pk)
        settle(assignment, [student.pk])


def missing_work(assignment: Assignment) -> QuerySet[Rater]:
    """Those who owe work and have none. At talks, a student who only listens owes none."""
    absent = without_submission(assignment)
    return absent if asks_for_work(plan_of(assignment)) else absent.none()


def awaits_decision(assignment: Assignment) -> Q:
    """For a query of people: they have been given neither zero nor an excuse."""
    return ~Q(Exists(assignment.student_grades.filter(rater=OuterRef("pk")).exclude(if_missing=GradeState.NONE)))


@transaction.atomic
def decide_missing(assignment: Assignment, people: Iterable[int] | None, state: str, *, by: Actor) -> int:
    """Give zero to these students without work, excuse them, or undo either. Returns how many changed.

    With None, it is everyone with missing work who has no such decision yet. They see it at the next release, and work
    that comes later takes its place.
    """
    lock_assignment(assignment)
    require_grades(assignment)
    if state not in IF_MISSING:
        raise InputError(_("Missing work can be given zero or excused."))
    students = missing_work(assignment) if people is None else without_submission(assignment)
    absent = read_frame(students, rater_id=("pk", pl.Int64))
    decided = assignment.student_grades.exclude(if_missing=GradeState.NONE)
    stored = read_frame(decided, rater_id=("rater_id", pl.Int64), was=("if_missing", pl.String))
    rows = absent.join(stored, on="rater_id", how="left").with_columns(pl.col("was").fill_null(GradeState.NONE.value))
    if people is None:
        rows = rows.filter(was=GradeState.NONE.value)
    else:
        wanted = set(people)
        rows = rows.filter(pl.col("rater_id").is_in(wanted))
        if rows.height < len(wanted):
            raise Refused(_("Only an enrolled student without work here can be given zero or excused."))
    rows = rows.filter(pl.col("was") != str(state)).select("rater_id").sort("rater_id")
    if rows.height:
        write_frame(
            StudentGrade, rows, update_on=["assignment_id", "rater_id"], assignment_id=assignment.pk, if_missing=state
        )
        write_frame(
            AuditEntry,
            rows.select(details=pl.struct(person="rater_id", state=pl.lit(str(state))).struct.json_encode()),
            course_id=assignment.course_id,
            assignment_id=assignment.pk,
            action="decide_missing",
            actor_kind=by.kind,
            actor_key=by.key,
        )
        settle(assignment, rows["rater_id"])
    return rows.height


@transaction.atomic
def waive_penalty(assignment: Assignment, student: Rater, waived: bool = True, *, by: Actor, reason: str = "") -> None:
    """A waiver shows at once on a released grade. Taking one back waits for a release, as any fall does."""
    lock_assignment(assignment)
    require_grades(assignment)
    own, _created = StudentGrade.objects.get_or_create(assignment=assignment, rater=student)
    if own.penalty_waived == waived:
        return
    row = StudentGrade.objects.filter(pk=own.pk)
    row.update(penalty_waived=waived)
    entry = audit.record("waive_penalty" if waived else "restore_penalty", assignment, by, reason, person=student.pk)
    if waived and own.released_late_percent:
        amend(assignment, entry, released_side(row).with_columns(late_percent=0.0))
    settle(assignment, [student.pk])


@transaction.atomic
def set_late_rule(assignment: Assignment, *, by: Actor, **terms: Any) -> LateRule:
    """It moves no released grade before the next release."""
    lock_assignment(assignment)
    if terms.get("due_at") and plan_of(assignment):
        raise Refused(_("A peer review has its own deadlines, so its late penalty takes no date."))
    rule = LateRule.of(assignment)
    if changed := change(rule, terms):
        audit.record("change_late_rule", assignment, by, fields=changed)
        settle(assignment)
    return rule
