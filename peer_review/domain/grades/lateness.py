"""How late each student's work was, and what that costs."""

from datetime import timedelta

import polars as pl
from django.db.models import Case, DateTimeField, F, Value, When
from django.db.models.functions import Coalesce, Greatest

from peer_review.domain.grades.parts import People, authorships_in, read_people
from peer_review.domain.reviewing.deadlines import deadline
from peer_review.models import Assignment
from peer_review.models.reviewing import Plan
from peer_review.models.student_grades import LateRule

MOMENT = pl.Datetime("us", "UTC")


def lateness(assignment: Assignment, people: People) -> pl.DataFrame:
    """`rater_id`, `submission_id`, `days_late` and `late_percent`, for work that came after the author's own deadline.

    Within the grace it is not late. After that, each day that has begun since the deadline counts.
    """
    rule, plan = LateRule.of(assignment), Plan.objects.filter(assignment=assignment).first()
    dates = [date for date in (plan.submit_by if plan else None, rule.due_at) if date]
    usual = Value(max(dates, default=None), DateTimeField())
    here = Case(When(submission__hand_in__isnull=False, then=F("submission__created_at")))
    written = authorships_in(assignment, by_person=people is not None).annotate(
        moment=Coalesce("submission__handed_in_at", here),
        due=Greatest(deadline(plan, "submit_by", "rater"), usual) if plan else usual,
    )
    rows = read_people(
        written.filter(moment__gt=usual) if dates else written.none(),
        people,
        submission_id=("submission_id", pl.Int64),
        moment=("moment", MOMENT),
        due=("due", MOMENT),
        extra_days=("rater__accommodation__extra_days", pl.Int64),
    )
    # A peer review's deadlines hold the accommodations already.
    extra = pl.duration(days=0 if plan else pl.col("extra_days").fill_null(0))
    delay = pl.col("moment") - pl.col("due") - extra
    days = (delay / timedelta(days=1)).ceil().cast(pl.Int64)
    return rows.filter(delay > timedelta(minutes=rule.grace_minutes)).select(
        "rater_id",
        "submission_id",
        days_late=days,
        late_percent=(days * float(rule.percent_per_day)).clip(upper_bound=rule.max_percent).round(6),
    )
