from peer_review.domain.reviewing.arrangements import set_teams
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.domain.teams.rating import rate_teammates, set_team_rule
from tests.peer_review.reviewing_cast import new_plan


def make_rows(cast, assignment, values):
    plan, team = new_plan(cast), cast.students[:3]
    set_teams(plan, [[each.external_id for each in team]], by=cast.by, names=["Simulated team"])
    set_team_rule(plan.assignment, by=cast.by, rates_teammates=True, self_formed_size=3)
    work = hand_in(plan, team[0], Content("A simulated report."))
    for student, scores in zip(team, [(5, 1, 4), (2, 3, 3), (3, 3, 3)], strict=True):
        rate_teammates(work, student, dict(zip([each.pk for each in team], scores, strict=True)), student.name)
    shared = {"assignment": plan.assignment_id, "submission": work.pk}
    return dict.fromkeys(("teams", "team_ratings", "count_team_ratings", "my_team"), shared)
