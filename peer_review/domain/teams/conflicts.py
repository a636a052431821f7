"""A team whose ratings contradict each other is left out of an automatic release, and waits for staff."""

from peer_review.domain.teams.factors import ratings_in, standings
from peer_review.models import Assignment
from peer_review.models.grades import GradeQuerySet
from peer_review.models.teams import TeamRule


def in_conflict(assignment: Assignment, grades: GradeQuerySet) -> list[int]:
    """The submissions of those `grades` that wait. Staff have already looked at one that they overrode."""
    waiting = grades.filter(released_value=None, override=None).values("submission")
    rated = ratings_in(assignment).filter(
        submission__in=waiting, submission__assignment__team_rule__rates_teammates=True
    )
    if not (works := list(rated.values_list("submission", flat=True).distinct())):
        return []
    return standings(TeamRule.of(assignment), works).filter("conflict")["submission_id"].unique().to_list()
