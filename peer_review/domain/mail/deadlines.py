"""Whose deadline is near enough for a reminder."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Min, QuerySet
from django.utils import timezone

from peer_review.domain.reviewing.progress import owed_reviews, yet_to_hand_in
from peer_review.models import Rater
from peer_review.models.mail import Notice
from peer_review.models.reviewing import Plan

REMINDERS = (Notice.Kind.WORK_DUE, Notice.Kind.REVIEWS_DUE)


WARNING_TIME = timedelta(hours=24)


def due_soon(plan: Plan, kind: str, people: QuerySet[Rater]) -> dict[int, datetime]:
    """Those of `people` who have something left to do within a day, each with their own deadline."""
    if plan.phase in ("upcoming", "closed"):
        return {}
    now = timezone.now()
    rows: QuerySet[Any]
    if kind == Notice.Kind.WORK_DUE:
        rows = yet_to_hand_in(plan).filter(pk__in=people).annotate(who=F("pk"), due=F("submit_by"))
    else:
        rows = owed_reviews(plan).filter(rater__in=people).annotate(who=F("rater"))
    return dict(rows.filter(due__gt=now, due__lte=now + WARNING_TIME).values_list("who").annotate(first=Min("due")))
