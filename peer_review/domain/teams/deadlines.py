"""Until when team-mates can count on rating each other. A release ends a team's rating, so an automatic one waits."""

from datetime import datetime, timedelta

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from consensus_grading.grade_rules import LARGEST_TEAM
from peer_review.models import Assignment, Authorship
from peer_review.models.teams import TeamRating

# For an assignment that sets no longest hold.
DEFAULT_WAIT_DAYS = 7


def _wait(assignment: Assignment) -> timedelta | None:
    """Counted from the hand-in. None where no grade goes out by itself while the assignment is open."""
    if not (assignment.auto_release and assignment.rolling_minutes):
        return None
    return timedelta(days=DEFAULT_WAIT_DAYS if assignment.longest_wait_days is None else assignment.longest_wait_days)


def rate_by(assignment: Assignment, handed_in: datetime) -> datetime | None:
    wait = _wait(assignment)
    return min(filter(None, [assignment.closes_at, None if wait is None else handed_in + wait]), default=None)


def yet_to_rate(assignment: Assignment) -> QuerySet[Authorship]:
    """The authors who can rate their team-mates, and have not."""
    if not assignment.is_open:
        return Authorship.objects.none()
    members = Authorship.objects.filter(
        submission__assignment=assignment, submission__assignment__team_rule__rates_teammates=True, rater__active=True
    )
    teams = members.values("submission").annotate(size=Count("pk")).filter(size__range=(2, LARGEST_TEAM))
    rated = TeamRating.objects.filter(submission=OuterRef("submission"), rater=OuterRef("rater"))
    return members.filter(
        ~Exists(rated), submission__in=teams.values("submission"), submission__grade__released_value=None
    )


def awaited(assignment: Assignment) -> QuerySet[Authorship]:
    """Those whom their team's automatic release still waits for."""
    wait = _wait(assignment) or timedelta()
    return yet_to_rate(assignment).filter(submission__created_at__gt=timezone.now() - wait)
