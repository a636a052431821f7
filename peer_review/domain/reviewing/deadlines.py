"""Each student's own deadlines: the class's, or an extension's if that is later."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import DateTimeField, F, Func, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Greatest, Least
from django.utils import timezone

from peer_review.models import Assignment, Rater, Role
from peer_review.models.reviewing import Extension, Plan

# The time allowed for a review that is asked for after the student's deadline.
CATCH_UP = timedelta(days=2)


@dataclass(frozen=True)
class Deadlines:
    submit_by: datetime
    review_by: datetime

    @property
    def work_is_past(self) -> bool:
        return self.submit_by <= timezone.now()

    @property
    def reviews_are_past(self) -> bool:
        return self.review_by <= timezone.now()


def plan_of(assignment: Assignment) -> Plan | None:
    """None for an assignment that only imports ratings."""
    return getattr(assignment, "plan", None)


def deadline(plan: Plan, name: str, student: str = "pk") -> Func:
    """`submit_by` or `review_by` as an expression, for rows whose column `student` is a Rater's key."""
    usual = Value(getattr(plan, name), DateTimeField())
    extensions = Extension.objects.filter(assignment=plan.assignment_id, student=OuterRef(student))
    latest = extensions.order_by(F(name).desc(nulls_last=True)).values(name)[:1]
    own = Greatest(Coalesce(Subquery(latest), usual), usual)
    closes_at = plan.assignment.closes_at
    return Least(own, Value(closes_at, DateTimeField())) if closes_at else own


def deadlines_for(plan: Plan, student: Rater) -> Deadlines:
    own = Rater.objects.filter(pk=student.pk).values_list(deadline(plan, "submit_by"), deadline(plan, "review_by"))
    return Deadlines(*own.get())


def students_with_deadlines(plan: Plan) -> QuerySet[Any]:
    """The course's present students, each with their own `submit_by` and `review_by`."""
    students = Rater.objects.filter(course=plan.assignment.course_id, role=Role.STUDENT, enrolled=True, active=True)
    return students.annotate(submit_by=deadline(plan, "submit_by"), review_by=deadline(plan, "review_by"))


def catch_up_deadline(plan: Plan) -> datetime:
    return plan.within_grading(timezone.now() + CATCH_UP)


def review_deadline(plan: Plan) -> Func:
    """When a review is due, as an expression. One that was asked for late has a `due_at` of its own."""
    usual = deadline(plan, "review_by", "rater")
    return Greatest(Coalesce("due_at", usual), usual)
