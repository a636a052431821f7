"""Teams from the roster, by lot, and by students' own choice."""

import pytest

from consensus_grading.errors import InputError
from peer_review.domain.privacy import erase_person
from peer_review.domain.reviewing.arrangements import keep_apart, set_teams
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.domain.teams import forming
from peer_review.domain.teams.rating import set_team_rule
from peer_review.errors import Refused
from peer_review.models.teams import TeamRule
from tests.peer_review.reviewing_cast import new_plan


def teams_in(plan):
    teams = {}
    for place in plan.assignment.team_members.order_by("student__name"):
        teams.setdefault(place.title, []).append(place.student.external_id)
    return teams


def test_the_roster_names_its_teams_and_a_copy_keeps_them(cast):
    plan = new_plan(cast)
    for student, team in zip(cast.students, ("Owls", "owls", "Elks", "Elks"), strict=False):
        cast.course.raters.filter(pk=student.pk).update(team=team)
    for _click in range(2):
        forming.use_roster_teams(plan, by=cast.by)
    set_team_rule(plan.assignment, by=cast.by, strength=20)
    copy = new_plan(cast, like=plan.assignment)
    original, copied = (set(each.assignment.team_members.values_list("student", "sort_name")) for each in (plan, copy))
    assert copied == original and all(name for _student, name in copied)
    assert teams_in(copy) == {"Owls": ["s0", "s1"], "Elks": ["s2", "s3"]}
    assert TeamRule.of(copy.assignment).strength == 20
    with pytest.raises(InputError, match="Two teams"):
        set_teams(plan, [["s4"], ["s5"]], by=cast.by, names=["Yaks", "yaks"])


def test_a_draw_places_everyone_who_is_free_and_parts_those_kept_apart(cast):
    plan = new_plan(cast)
    hand_in(plan, cast.students[7], Content("Simulated."))
    keep_apart(*cast.students[:2], by=cast.by)
    assert forming.draw_teams(plan, 3, by=cast.by) == 2
    teams = teams_in(plan)
    assert (sorted(teams), sorted(map(len, teams.values()))) == (["Team 1", "Team 2"], [3, 4])
    assert not any({"s0", "s1"} <= set(team) or "s7" in team for team in teams.values())
    with pytest.raises(Refused):
        forming.draw_teams(plan, 3, by=cast.by)


def test_students_form_teams_until_they_are_full_or_have_handed_in(cast):
    plan, students = new_plan(cast), cast.students
    with pytest.raises(Refused):
        forming.start_team(plan, students[0], "Owls")
    set_team_rule(plan.assignment, by=cast.by, self_formed_size=2)
    for student, name in zip(students, ("Owls", "Elks", "Yaks"), strict=False):
        forming.start_team(plan, student, name)
    with pytest.raises(InputError):
        forming.start_team(plan, students[1], " owls")
    forming.join_team(plan, students[3], 1, "Owls")
    hand_in(plan, students[1], Content("Simulated."))
    keep_apart(students[2], students[4], by=cast.by)
    for student, team, name in ((4, 1, "Owls"), (4, 2, "Elks"), (4, 3, "Yaks"), (3, 3, "Renamed"), (1, 3, "Yaks")):
        with pytest.raises(Refused):
            forming.join_team(plan, students[student], team, name)
    assert teams_in(plan) == {"Owls": ["s0", "s3"], "Elks": ["s1"], "Yaks": ["s2"]}
    forming.join_team(plan, students[3], 3, "Yaks")
    forming.leave_team(plan, students[0])
    assert teams_in(plan) == {"Elks": ["s1"], "Yaks": ["s2", "s3"]}


def test_erasure_takes_a_name_that_names_the_person(cast):
    plan = new_plan(cast)
    set_teams(plan, [["s0", "s1"]], by=cast.by, names=["Student 000's crew"])
    erase_person(cast.students[0], by=cast.by)
    assert teams_in(plan) == {"Team 1": ["s1"]}
