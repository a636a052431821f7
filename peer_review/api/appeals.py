"""Appeals."""

from datetime import datetime
from typing import Annotated

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from peer_review.api.endpoint import Call, answers
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.people import key_of, student_named
from peer_review.api.shapes import Id, Input, Name, Text
from peer_review.domain import appeals
from peer_review.errors import Refused
from peer_review.models import Assignment, Grade
from peer_review.models.appeals import Appeal


class NewAppeal(Input):
    learner: Id
    text: Text
    warned_of_lowering: Annotated[
        bool, Meta(description="You told the learner that the grade may fall. Without this it cannot.")
    ] = False


class AppealAnswer(Input):
    grade: float
    answer: Annotated[Text, Meta(description="The learner reads this.")]


class AppealQuery(PageQuery):
    learner: Name | UnsetType = UNSET
    answered: bool | UnsetType = UNSET


class AppealInfo(Struct):
    id: int
    learner: str
    submission: str
    text: str
    can_lower: bool
    grade_before: float
    created_at: datetime
    answer: str | None
    grade_after: float | None
    answered_at: datetime | None


def _show(row: Appeal) -> AppealInfo:
    return AppealInfo(
        row.pk,
        row.student.external_id,
        row.submission.external_id,
        row.text,
        row.can_lower,
        row.grade_before,
        row.created_at,
        row.answer if row.answered_at else None,
        row.grade_after,
        row.answered_at,
    )


def list_appeals(call: Call, assignment: Assignment, query: AppealQuery) -> Page[AppealInfo]:
    """List appeals."""
    rows = Appeal.objects.filter(submission__assignment=assignment).select_related("student", "submission")
    if query.learner is not UNSET:
        rows = rows.filter(student=key_of(assignment.course, query.learner) or 0)
    if query.answered is not UNSET:
        rows = rows.filter(answered_at__isnull=not query.answered)
    return page_of(call, rows, query, _show)


@answers(201, 200)
def make_appeal(call: Call, assignment: Assignment, body: NewAppeal) -> AppealInfo:
    """Appeal a learner's released grade for them. Repeating the call answers 200."""
    student = student_named(assignment.course, body.learner)
    seen = student.grades.filter(assignment=assignment).values("released_submission")
    grade = Grade.objects.filter(submission__in=seen).first()
    if grade is None:
        raise Refused(_("You can appeal only a released grade of your own."))
    terms = appeals.terms_for(grade, student)
    if not terms.is_open and terms.earlier and terms.earlier[-1].text == body.text:
        call.status = 200
        return _show(terms.earlier[-1])
    return _show(appeals.make_appeal(grade, student, body.text, warned_of_lowering=body.warned_of_lowering))


def answer_appeal(call: Call, assignment: Assignment, appeal: int, body: AppealAnswer) -> AppealInfo:
    """Answer an appeal with a new grade, which is released at once. It falls only if the appeal `can_lower`."""
    found = get_object_or_404(Appeal, submission__assignment=assignment, pk=appeal)
    if not (found.answered_at and (found.regrade, found.answer) == (body.grade, body.answer)):
        appeals.answer_appeal(found, body.grade, body.answer, by=call.by)
    return _show(found)
