"""Teams that come from the roster, are drawn at random, or are formed by students."""

from collections import defaultdict
from itertools import count
from random import SystemRandom
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from consensus_grading.grade_rules import LARGEST_TEAM
from peer_review.db.locks import lock_assignment
from peer_review.db.names import sort_key
from peer_review.domain.ratings.authors import without_submission
from peer_review.domain.reviewing.accommodations import apply_accommodations
from peer_review.domain.reviewing.arrangements import set_teams
from peer_review.domain.reviewing.work import why_closed, work_of
from peer_review.domain.reviewing.workflows import workflow_of
from peer_review.errors import Refused
from peer_review.models import Actor, Course, Rater, Role
from peer_review.models.reviewing import KeptApart, Plan, TeamMember
from peer_review.models.teams import TeamRule


def in_roster_teams(course: Course) -> QuerySet[Rater]:
    return course.raters.filter(role=Role.STUDENT, active=True).exclude(team="")


def use_roster_teams(plan: Plan, *, by: Actor) -> None:
    teams: dict[str, list[str]] = defaultdict(list)
    names: dict[str, str] = {}
    for name, id_ in in_roster_teams(plan.assignment.course).order_by("team", "pk").values_list("team", "external_id"):
        teams[names.setdefault(name.casefold(), name)].append(id_)
    set_teams(plan, list(teams.values()), by=by, names=list(teams))


@transaction.atomic
def draw_teams(plan: Plan, size: int, *, by: Actor) -> int:
    """Put everyone who has neither a team nor work into teams of `size`, and return how many teams that made.

    Those left over make some teams larger. Students who are kept apart get different teams wherever that can be.
    """
    assignment = plan.assignment
    lock_assignment(assignment)
    if not 2 <= size <= LARGEST_TEAM // 2:
        raise InputError(_("Choose a size from 2 to %(most)s.") % {"most": LARGEST_TEAM // 2})
    apart: dict[int, set[int]] = defaultdict(set)
    for first, second in KeptApart.objects.filter(first__course=assignment.course_id).values_list("first", "second"):
        apart[first].add(second)
        apart[second].add(first)
    free = without_submission(assignment).exclude(pk__in=assignment.team_members.values("student"))
    ids, sections = {}, defaultdict(list)
    for key, id_, section in free.values_list("pk", "external_id", "section"):
        ids[key] = id_
        sections[section if plan.within_sections else ""].append(key)
    teams = [team for keys in sections.values() for team in _deal(keys, size, apart) if len(team) > 1]
    if not teams:
        raise Refused(_("Fewer than two students are left who have no team and no work."))
    taken = {name.casefold() for name in assignment.team_members.values_list("team_name", flat=True)}
    unused = (name for number in count(1) if (name := TeamMember.numbered(number)).casefold() not in taken)
    set_teams(plan, [[ids[key] for key in team] for team in teams], by=by, names=[next(unused) for _team in teams])
    return len(teams)


def _deal(students: list[int], size: int, apart: dict[int, set[int]]) -> list[list[int]]:
    """One to each team in turn, beginning with those who are hardest to place."""
    SystemRandom().shuffle(students)
    teams: list[list[int]] = [[] for _team in range(max(len(students) // size, 1))]
    waiting: list[list[int]] = []
    for student in sorted(students, key=lambda key: -len(apart[key])):
        waiting = waiting or list(teams)
        fitting = (place for place in reversed(range(len(waiting))) if apart[student].isdisjoint(waiting[place]))
        waiting.pop(next(fitting, -1)).append(student)
    return teams


def can_choose_team(plan: Plan, rule: TeamRule, student: Rater) -> bool:
    if not rule.self_formed_size or work_of(plan.assignment, student):
        return False
    if not workflow_of(plan).takes_work:
        return plan.phase != "closed"
    return plan.phase == "upcoming" or not why_closed(plan, student, None)


def teams_with_room(plan: Plan, rule: TeamRule, student: Rater) -> QuerySet[Any]:
    """The numbers of the teams that the student could join."""
    members = plan.assignment.team_members.filter(student__active=True)
    pairs = KeptApart.objects.filter(Q(first=student) | Q(second=student))
    barring = Q(student=student) | Q(student__in=pairs.values("first")) | Q(student__in=pairs.values("second"))
    barring |= Q(student__submissions__assignment=plan.assignment)
    if plan.within_sections:
        barring |= ~Q(student__section=student.section)
    sizes = members.exclude(team__in=members.filter(barring).values("team")).values("team").annotate(size=Count("pk"))
    return sizes.filter(size__lt=rule.self_formed_size or 0).order_by("team").values_list("team", flat=True)


@transaction.atomic
def start_team(plan: Plan, student: Rater, name: str) -> None:
    _leave(plan, student)
    members, name = plan.assignment.team_members, " ".join(name.split())
    if name.casefold() in {each.casefold() for each in members.values_list("team_name", flat=True).distinct()}:
        raise InputError(_("Another team has that name."))
    # A number that was used before could be on a page that a classmate still has open, so joining checks the name too.
    number = (members.aggregate(last=Max("team"))["last"] or 0) + 1
    members.create(student=student, team=number, team_name=name, sort_name=sort_key(name))
    apply_accommodations(plan)


@transaction.atomic
def join_team(plan: Plan, student: Rater, team: int, name: str) -> None:
    """`name` is the team's as the student saw it."""
    rule, members = _leave(plan, student), plan.assignment.team_members
    member = members.filter(team=team).first()
    if member is None or member.title != name or not teams_with_room(plan, rule, student).filter(team=team).exists():
        raise Refused(_("That team cannot take another member. Choose another."))
    members.create(student=student, team=team, team_name=member.team_name, sort_name=member.sort_name)
    apply_accommodations(plan)


@transaction.atomic
def leave_team(plan: Plan, student: Rater) -> None:
    _leave(plan, student)
    apply_accommodations(plan)


def _leave(plan: Plan, student: Rater) -> TeamRule:
    lock_assignment(plan.assignment)
    rule = TeamRule.of(plan.assignment)
    if not can_choose_team(plan, rule, student):
        raise Refused(_("You can no longer change your team. Ask your instructor."))
    plan.assignment.team_members.filter(student=student).delete()
    return rule
