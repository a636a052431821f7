"""A team project in which team-mates are rating each other. One team has a free rider, and one a grudge."""

import random
from datetime import timedelta

from consensus_grading.essays.simulate import simulate_essay
from peer_review.domain.assignments.editing import single_score
from peer_review.domain.reviewing import plans
from peer_review.domain.reviewing.arrangements import set_teams
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.domain.teams.rating import rate_teammates, set_team_rule
from peer_review.site.demo.course import Demo

NAMES = ("Herons", "Otters", "Larches", "Comets")
SIZE = 4
# By team, what each member gave to every member. The demo's student is the first of the Herons, and has yet to rate.
RATINGS = (
    (None, (4, 3, 3, 3), (4, 3, 3, 3), (5, 4, 4, 4)),
    ((5, 3, 3, 3), (1, 4, 4, 3), (1, 3, 3, 3), (2, 5, 4, 4)),
    ((4, 1, 4, 4), (3, 3, 3, 3), (4, 4, 4, 4), (3, 4, 3, 3)),
    ((5, 5, 5, 5), (3, 3, 3, 3), (4, 4, 4, 4), None),
)
NOTES = {(1, 1): "(Simulated) One of us came to the first meeting and to no other."}


def add(demo: Demo) -> None:
    chance = random.Random(0)
    dates = {name: day + timedelta(3) for name, day in plans.default_dates(demo.course).items() if day}
    task = "As a team, plan one change to a street that you know, and say what it would cost."
    plan = plans.create_peer_review(
        demo.course,
        "Team project: A plan for one street",
        single_score(0, 20),
        by=demo.by,
        like=None,
        into=None,
        feedback_only=False,
        instructions=task,
        **dates,
    )
    teams = [demo.students[start : start + SIZE] for start in range(0, SIZE * len(NAMES), SIZE)]
    set_teams(plan, [[student.external_id for student in team] for team in teams], by=demo.by, names=NAMES)
    set_team_rule(plan.assignment, by=demo.by, rates_teammates=True, self_formed_size=SIZE)
    for number, (team, rows) in enumerate(zip(teams, RATINGS, strict=True)):
        work = hand_in(plan, team[1], Content(simulate_essay(chance.betavariate(5, 2.5), chance)))
        for seat, (student, scores) in enumerate(zip(team, rows, strict=True)):
            if scores:
                given = {member.pk: score for member, score in zip(team, scores, strict=True)}
                rate_teammates(work, student, given, NOTES.get((number, seat), ""))
