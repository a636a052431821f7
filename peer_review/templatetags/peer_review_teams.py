"""What other features' pages show of teams."""

from django import template

from peer_review.domain.teams import deadlines, reports, standing
from peer_review.models import Assignment, Rater
from peer_review.models.teams import TeamRule

register = template.Library()
register.simple_tag(standing.team_tasks)


@register.simple_tag
def my_team(assignment: Assignment, student: Rater) -> standing.MyTeam:
    return standing.MyTeam(TeamRule.of(assignment), student)


@register.simple_tag
def unrated_in_release(assignment: Assignment) -> int:
    works = assignment.grades.releasable().values("submission")
    return deadlines.yet_to_rate(assignment).filter(submission__in=works).count()


@register.simple_tag
def team_overview(assignment: Assignment) -> reports.Overview | None:
    return reports.overview(assignment) if TeamRule.of(assignment).rates_teammates else None
