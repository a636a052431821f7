"""Where one student stands with their team. It holds nothing that a team-mate said."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.utils import timezone

from peer_review.domain.reviewing.arrangements import team_of
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.work import work_of
from peer_review.domain.teams.deadlines import rate_by
from peer_review.domain.teams.forming import can_choose_team
from peer_review.domain.teams.rating import members_of, why_not_rating
from peer_review.models import Assignment, Rater, Submission
from peer_review.models.reviewing import TeamMember
from peer_review.models.teams import TeamRule


@dataclass(frozen=True)
class MyTeam:
    rule: TeamRule
    student: Rater

    @property
    def assignment(self) -> Assignment:
        return self.rule.assignment

    @cached_property
    def work(self) -> Submission | None:
        return work_of(self.assignment, self.student)

    @cached_property
    def place(self) -> TeamMember | None:
        return self.assignment.team_members.filter(student=self.student).first()

    @cached_property
    def members(self) -> list[Rater]:
        return list(members_of(self.work) if self.work else team_of(self.assignment, self.student))

    @cached_property
    def can_choose(self) -> bool:
        plan = plan_of(self.assignment)
        return plan is not None and can_choose_team(plan, self.rule, self.student)

    @cached_property
    def why_not_rating(self) -> str:
        return why_not_rating(self.rule, self.work)

    @cached_property
    def given(self) -> dict[int, int]:
        """The student's own ratings, by team-mate."""
        return dict(self.student.team_ratings.filter(submission=self.work).values_list("teammate", "score"))

    @property
    def due(self) -> datetime | None:
        moment = rate_by(self.assignment, self.work.created_at) if self.work else None
        return moment if moment and moment > timezone.now() else None

    @property
    def is_pair(self) -> bool:
        """Not if a third member has left, since the ratings from before then still count."""
        if self.work is None or len(self.members) != 2:
            return False
        return not self.work.team_ratings.exclude(teammate__in=self.members).exists()

    @property
    def must_choose(self) -> bool:
        return self.can_choose and self.place is None

    @property
    def must_rate(self) -> bool:
        return not self.why_not_rating and any(member.pk not in self.given for member in self.members)


def team_tasks(student: Rater) -> list[MyTeam]:
    """The assignments in which the student has yet to choose a team, or to rate it."""
    rules = TeamRule.objects.filter(assignment__course=student.course_id, assignment__state=Assignment.State.OPEN)
    teams = (MyTeam(rule, student) for rule in rules.select_related("assignment__plan").order_by("assignment"))
    return [team for team in teams if team.must_choose or team.must_rate]
