"""Forming a team and rating it, through the pages."""

from peer_review.domain.reviewing.work import Content, hand_in
from tests.peer_review.cast import signed_in
from tests.peer_review.reviewing_cast import new_plan, post_changed


def test_students_form_a_team_and_rate_it_and_only_staff_see_what_they_gave(cast):
    plan, team = new_plan(cast), cast.students[:3]
    assignment, teacher, clients = plan.assignment, signed_in(cast.instructor), [signed_in(each) for each in team]
    mine, home = cast.url("my_team", assignment), cast.url("course")
    teacher.post(cast.url("teams", assignment), {"self_formed_size": 3})
    rule = {"rates_teammates": "on", "strength": 50, "max_loss": 30, "max_gain": 10}
    assert (
        post_changed(teacher, cast.url("assignment_settings", assignment), **rule | {"strength": 101})
        .context["form"]
        .errors
    )
    post_changed(teacher, cast.url("assignment_settings", assignment), **rule)

    assert "Choose your team" in clients[0].get(home).text
    assert "can no longer join one" in clients[0].get(cast.url("my_work", assignment)).text
    clients[0].post(mine, {"start": "", "name": "<Owls>"})
    for client in clients[1:]:
        assert "&lt;Owls&gt;" in client.get(mine).text
        client.post(mine, {"join": 1, "name": "<Owls>"})
    assert "once your team has handed in" in clients[0].post(mine, {"note": ""}).text
    work_page = clients[0].get(cast.url("my_work", assignment)).text
    assert f"whole team: {', '.join(map(str, team))}." in work_page and "no longer join" not in work_page
    work = hand_in(plan, team[0], Content("A simulated report."))

    assert "Rate your team-mates" in clients[0].get(home).text
    assert clients[0].post(mine, {f"member-{team[1].pk}": 1}).context["form"].errors
    for client, scores, note in zip(clients, [(4, 1, 4), (3, 3, 3), (3, 3, 3)], ("In confidence", "", ""), strict=True):
        client.post(mine, {f"member-{each.pk}": n for each, n in zip(team, scores, strict=True)} | {"note": note})
    assert "Rate your team-mates" not in clients[0].get(home).text
    assert "In confidence" in clients[0].get(mine).text and "In confidence" not in clients[1].get(mine).text

    table = teacher.get(cast.url("team_ratings", assignment)).text
    assert all(text in table for text in ("&lt;Owls&gt;", "In conflict", "In confidence", "−12.5%"))
    assert "Teams in conflict: 1" in teacher.get(assignment.get_absolute_url()).text
    table = teacher.post(cast.url("count_team_ratings", assignment, work, team[0]), {"left_out": ""}, follow=True).text
    assert "Count them again" in table and "In conflict" not in table


def test_an_instructor_pastes_named_teams_and_draws_the_rest(cast):
    assignment, teacher = new_plan(cast).assignment, signed_in(cast.instructor)
    teacher.post(cast.url("teams", assignment), {"teams": "Owls: s0, s1\r\n"})
    page = teacher.post(cast.url("teams", assignment), {"size": 3}, follow=True).text
    assert all(text in page for text in ("2 teams were drawn", "Owls", "Team 1", "Team 2"))
    assert "Fewer than two students" in teacher.post(cast.url("teams", assignment), {"size": 3}).text
