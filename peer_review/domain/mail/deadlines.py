"""Whose deadline is near enough for a reminder."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Min, QuerySet
from django.utils import timezone

from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.progress import owed_reviews, yet_to_hand_in
from peer_review.domain.teams.deadlines import rate_by, yet_to_rate
from peer_review.models import Assignment, Rater
from peer_review.models.mail import Notice

REMINDERS = (Notice.Kind.WORK_DUE, Notice.Kind.REVIEWS_DUE, Notice.Kind.TEAM_RATING_DUE)


WARNING_TIME = timedelta(hours=24)


def due_soon(assignment: Assignment, kind: str, people: QuerySet[Rater]) -> dict[int, datetime]:
    """Those of `people` who have something left to do within a day, each with their own deadline."""
    now, plan = timezone.now(), plan_of(assignment)
    if kind == Notice.Kind.TEAM_RATING_DUE:
        authors = yet_to_rate(assignment).filter(rater__in=people).values_list("rater", "submission__created_at")
        deadlines = ((who, rate_by(assignment, handed_in)) for who, handed_in in authors)
        return {who: due for who, due in deadlines if due and now < due <= now + WARNING_TIME}
    if plan is None or plan.phase in ("upcoming", "closed"):
        return {}
    rows: QuerySet[Any]
    if kind == Notice.Kind.WORK_DUE:
        rows = yet_to_hand_in(plan).filter(pk__in=people).annotate(who=F("pk"), due=F("submit_by"))
    else:
        rows = owed_reviews(plan).filter(rater__in=people).annotate(who=F("rater"))
    return dict(rows.filter(due__gt=now, due__lte=now + WARNING_TIME).values_list("who").annotate(first=Min("due")))
