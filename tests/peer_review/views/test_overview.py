"""An assignment's phase, timeline, next step, results and tabs, for each kind."""

import re
from statistics import mean

import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from peer_review.domain.assignments.editing import create_assignment, single_score
from peer_review.domain.grades.class_results import class_results
from peer_review.domain.grades.decisions import decide_missing
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.fitting import fail
from peer_review.domain.grading.runs import close_assignment, regrade, reopen_assignment
from peer_review.domain.ratings.authors import add_authors
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.domain.teams.forming import draw_teams
from peer_review.models import SYSTEM, Criterion
from peer_review.models.talks import Talk
from peer_review.models.teams import TeamRule
from tests.peer_review.cast import ratings_table, run_jobs, signed_in
from tests.peer_review.reviewing_cast import (
    all_hand_in,
    do_reviews,
    in_days,
    new_plan,
    pass_days,
    reviewing,
    self_paced,
)
from tests.peer_review.talks_cast import new_talks

MAIN_BUTTON = re.compile(r'<a class="button" [^>]*>([^<]*)|<button(?![^>]*class=)[^>]*>([^<]*)')


def main_buttons(client, address):
    content = client.get(address).text.partition("<main")[2].partition("</main>")[0]
    return ["".join(found) for found in MAIN_BUTTON.findall(content)]


def shown(cast, assignment):
    """The phase, the stages under way, and the instructor's and the assistant's one main button, which both work."""
    buttons = []
    for person in (cast.assistant, cast.instructor):
        client = signed_in(person)
        (button,) = main_buttons(client, cast.url("assignment", assignment))
        buttons.insert(0, button)
        context = client.get(cast.url("assignment", assignment)).context
        assert client.get(context["step"].address or cast.url("course"), follow=True).status_code == 200
    status = context["standing"]
    assert f">{status.label}</span>" in client.get(cast.url("course")).text
    return status.phase, [stage.key for stage in status.timeline if stage.state == "current"], *buttons


def tabs(client, address):
    return re.findall(r'aria-current="\w+">([^<]*)</a>', client.get(address).text)


def test_an_assignment_without_a_plan_is_not_taken_for_an_upload(cast):
    def step(person, assignment):
        page = signed_in(person).get(cast.url("assignment", assignment))
        assert page.text.count(cast.url("import_ratings_to", assignment)) == 1
        return page.context["step"].key, cast.url("make_talks", assignment) in page.text

    blank = cast.empty()
    fed = create_assignment(cast.course, "Fed", single_score(0, 10), by=SYSTEM, method="mean", closes_at=in_days(3))
    assert (step(cast.instructor, blank), step(cast.assistant, blank)) == (("choose", True), ("await_choice", False))
    assert "Next step: Choose how it runs" in signed_in(cast.instructor).get(cast.url("course")).text
    assert step(cast.instructor, fed) == ("await_ratings", True)
    add_ratings(fed, ratings_table(), by=SYSTEM)
    assert step(cast.instructor, fed) == ("await_ratings", False)


def test_uploaded_ratings_from_blank_to_released(cast):
    assignment, client = cast.empty(), signed_in(cast.instructor)
    assert tabs(client, cast.url("assignment", assignment)) == ["Overview", "Settings"]
    assert tabs(client, cast.url("flags", assignment)) == ["Overview", "Flags", "Settings"]
    assert tabs(client, cast.url("course")) == ["Assignments", "People", "Connections", "Settings"]
    add_ratings(assignment, ratings_table(), by=cast.by)
    assert shown(cast, assignment) == ("collecting", ["ratings"], "Close and grade", "Grade a few yourself")
    close_assignment(assignment, by=cast.by)
    assert "data-progress" in client.get(cast.url("assignment", assignment)).text
    run_jobs()
    assert shown(cast, assignment) == ("ready", ["release"], "Grade a few yourself", "Grade a few yourself")
    assert {"Grades", "Reviewers", "Export"} < set(tabs(client, cast.url("assignment", assignment)))
    assert 'aria-current="page">Grades<' in client.get(cast.url("release", assignment)).text
    assert "Gradebook" in tabs(client, cast.url("course"))
    release_grades(assignment, by=cast.by)
    assert shown(cast, assignment) == ("released", [], "Export the grades", "Export the grades")
    for name in ("assignment", "grades", "student_grades"):
        assert "Preview and release" not in client.get(cast.url(name, assignment)).text
    late = pl.DataFrame({"submission": ["work-0"], "rater": ["late"], "score": [0]})
    add_ratings(assignment, late, by=cast.by)
    run_jobs()
    assert shown(cast, assignment) == ("changed", ["release"], "Preview and release", "See the grades")
    assert main_buttons(client, cast.url("grades", assignment)) == ["Preview and release"]


def test_held_work_is_not_called_released(cast):
    assignment = cast.graded(min_ratings=4)
    assert shown(cast, assignment) == ("held", ["grading"], "Grade the held work", "Grade the held work")
    assert class_results(assignment) is None
    override_grade(assignment.submissions.first(), 5, by=cast.by, reason="Read it")
    release_grades(assignment, by=cast.by)
    assert shown(cast, assignment)[:3] == ("partly_released", ["release"], "Grade the held work")


def test_a_failed_run_is_tried_again_by_any_of_the_staff(cast):
    assignment = cast.graded()
    fail(regrade(assignment, by=cast.by), "Out of memory")
    assert shown(cast, assignment) == ("failed", ["grading"], "Try again", "Try again")
    signed_in(cast.assistant).post(cast.url("regrade", assignment))
    run_jobs()
    assert shown(cast, assignment)[0] == "ready"


def test_a_failed_run_shows_while_the_assignment_is_open(cast):
    assignment, client = self_paced(cast).assignment, signed_in(cast.instructor)
    fail(regrade(assignment, by=cast.by), "Out of memory")
    assert shown(cast, assignment)[2:] == ("Try again", "Try again")
    assert "Out of memory" in client.get(cast.url("assignment", assignment)).text
    assert "Grading failed" in client.get(cast.url("course")).text
    client.post(cast.url("regrade", assignment))
    assert shown(cast, assignment)[2:] == ("See the progress", "See the progress")


def test_a_reopened_assignment_keeps_its_released_results(cast):
    assignment = cast.graded()
    release_grades(assignment, by=cast.by)
    reopen_assignment(assignment, by=cast.by)
    assert shown(cast, assignment) == ("collecting", ["ratings"], "Close and grade", "Grade a few yourself")
    page = signed_in(cast.instructor).get(cast.url("assignment", assignment)).text
    assert "8 grades released" in page
    assert "These are the released grades" in page


def test_the_course_puts_first_what_waits_for_staff_and_then_the_nearest_deadline(cast):
    release_grades(cast.graded("Done"), by=cast.by)
    cast.graded("Ready"), cast.rated("Undated"), cast.empty("Blank")
    new_plan(cast, title="Sooner")
    pass_days(new_plan(cast, title="Soonest"), 2)
    new_plan(cast, title="Later")
    page = signed_in(cast.instructor).get(cast.url("course")).text
    assert re.findall(r'(?:<h2|class="whole"[^>]*)>([^<]*)', page) == [
        *("Needs your attention", "Ready"),
        *("Under way", "Soonest", "Sooner", "Later", "Undated"),
        *("Coming up", "Blank"),
        *("Finished", "Done"),
    ]
    assert "8 grades are ready to release" in page


def test_a_dated_round_for_feedback(cast):
    plan = new_plan(cast, opens_at=in_days(1), feedback_only=True)
    assignment = plan.assignment
    assert shown(cast, assignment) == ("upcoming", ["opening"], "Preview as a student", "Preview as a student")
    pass_days(plan, 2)
    all_hand_in(plan, cast.students[1:])
    assert shown(cast, assignment) == ("submitting", ["work"], "See who is left", "See who is left")
    all_hand_in(plan, cast.students[:1])
    assert shown(cast, assignment) == ("submitting", ["work"], "Start reviewing now", "See the progress")
    pass_days(plan, 6)
    assert shown(cast, assignment) == ("reviewing", ["reviews"], "See who is left", "See who is left")
    do_reviews(plan, cast.students)
    assert shown(cast, assignment) == ("reviewing", ["reviews"], "Close the round", "See the progress")
    close_assignment(assignment, by=cast.by)
    assert shown(cast, assignment) == ("shared", [], "Set up a revision", "Export the feedback")


def test_overdue_reviews_with_team_ratings(cast):
    plan = reviewing(cast)
    TeamRule.objects.create(assignment=plan.assignment, rates_teammates=True)
    pass_days(plan, 7)
    assert shown(cast, plan.assignment) == ("catching_up", ["reviews", "teams"], "Close and grade", "See who is left")


def test_team_ratings_ask_for_teams_first_and_closing_says_who_has_not_rated(cast):
    plan = new_plan(cast)
    TeamRule.objects.create(assignment=plan.assignment, rates_teammates=True)
    assert shown(cast, plan.assignment)[2:] == ("Form the teams", "Preview as a student")
    draw_teams(plan, 2, by=cast.by)
    client, address = signed_in(cast.instructor), cast.url("assignment", plan.assignment)
    assert main_buttons(client, address) == ["Preview as a student"]
    assert "0 of 0" not in client.get(address).text
    hand_in(plan, cast.students[0], Content("A simulated report."))
    pass_days(plan, 14)
    assert "2 students have not rated their team-mates" in client.get(address).text


def test_self_paced_work_and_talks(cast):
    everything = ["work", "reviews", "grading", "release"]
    assert shown(cast, self_paced(cast).assignment) == ("self_paced", everything, *["See the progress"] * 2)
    assert shown(cast, new_talks(cast)[0].assignment) == ("listing", ["programme"], "Add talks", "Preview as a student")
    talks = new_talks(cast, ("Bees", cast.students[:1]))[0].assignment
    assert shown(cast, talks) == ("presenting", ["talks"], *["Go on to “Bees”"] * 2)
    Talk.objects.update(state="open")
    assert shown(cast, talks)[2:] == ("Show the QR code", "Show the QR code")
    Talk.objects.update(state="closed")
    assert shown(cast, talks)[2:] == ("Close and grade", "See the progress")


def test_a_self_paced_assignment_offers_to_close_only_once_it_has_work(cast):
    plan, client = self_paced(cast), signed_in(cast.instructor)
    assert "Close grading now" not in client.get(cast.url("assignment", plan.assignment)).text
    all_hand_in(plan, cast.students[:1])
    assert "Close grading now" in client.get(cast.url("assignment", plan.assignment)).text


def test_the_course_lists_any_number_of_assignments_in_the_same_queries(cast):
    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(cast.url("course"))
        return len(made)

    client = signed_in(cast.instructor)
    new_plan(cast)
    few = queries()
    cast.rated(), cast.empty("Other"), self_paced(cast), new_talks(cast), new_plan(cast)
    assert queries() == few


def test_results_are_the_students_grades_and_say_whether_they_are_released(cast):
    rubric = [Criterion(key=name, title=name, low=0, high=10) for name in ("Ideas", "Sources", "Style")]
    table = ratings_table().drop("comment")
    scores = {"Ideas": pl.col("score"), "Sources": pl.col("score") // 2, "Style": pl.col("score")}
    table = pl.concat(table.with_columns(criterion=pl.lit(name), score=score) for name, score in scores.items())
    assignment, client = cast.graded(table=table, criteria=rubric, method="mean"), signed_in(cast.instructor)
    page = client.get(cast.url("assignment", assignment))
    assert "These grades are not released yet." in page.text
    assert [each.is_weakest for each in page.context["criteria"]] == [False, True, False]
    by_work = table.filter(criterion="Sources").group_by("submission").agg(pl.col("score").mean())
    assert page.context["criteria"][1].average == pytest.approx(by_work["score"].mean(), abs=0.01)
    release_grades(assignment, by=cast.by)
    override_grade(assignment.submissions.first(), 30, by=cast.by, reason="Read it")
    page = client.get(cast.url("assignment", assignment))
    seen = list(assignment.student_grades.values_list("released_value", flat=True))
    assert "These are the released grades" in page.text
    assert page.context["results"]["average"] == pytest.approx(mean(seen), abs=0.006)
    assert (page.context["results"]["highest"], sum(page.context["results"]["bars"])) == (30, 8)
    add_ratings(
        assignment,
        table.filter(submission="work-5").with_columns(rater=pl.format("x{}", "rater"), score=10).drop("author"),
        by=cast.by,
    )
    regrade(assignment, by=cast.by)
    run_jobs()
    assert "include 1 new or changed grade that" in client.get(cast.url("assignment", assignment)).text


def test_the_timeline_counts_a_teams_released_grades_as_the_results_do(cast):
    plan = new_plan(cast)
    draw_teams(plan, 2, by=cast.by)
    work = hand_in(plan, cast.students[0], Content("A simulated report."))
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    override_grade(work, 5, by=cast.by, reason="Read it")
    client = signed_in(cast.instructor)
    for address in (cast.url("course"), cast.url("assignment", plan.assignment), cast.url("release", plan.assignment)):
        assert "grade counts once" in client.get(address).text
    release_grades(plan.assignment, by=cast.by)
    page = client.get(cast.url("assignment", plan.assignment)).text
    assert "Released to 2 students" in page and "<dt>Students</dt><dd>2</dd>" in page


def test_imported_group_work_is_counted_in_the_same_way_on_every_page(cast):
    table = ratings_table().filter(pl.col("submission") != "work-1")
    assignment, client = cast.rated(table=table), signed_in(cast.instructor)
    add_authors(assignment, [(assignment.submissions.get(external_id="work-0").pk, cast.students[1].pk)], by=cast.by)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    overview, release = cast.url("assignment", assignment), cast.url("release", assignment)
    done = client.post(release, {"revision": client.get(release).context["preview"].revision}, follow=True).text
    assert "Released 7 grades. A team&#x27;s grade counts once." in done and "Released to 8 students" in done

    add_ratings(assignment, table.filter(submission="work-0").with_columns(score=0.0), by=cast.by)
    run_jobs()
    falls = client.get(release).context["falls"]
    assert {"s0", "s1"} <= {row["learner"] for row in falls}
    release_grades(assignment, by=cast.by, keep_higher=True)
    kept = client.get(release).context["kept"]
    for address in (overview, release):
        assert re.findall(r"You kept (\d+) higher", client.get(address).text) == [str(len(kept))]


def test_a_closed_overview_tells_of_missing_work_until_it_is_decided(cast):
    plan, client = new_plan(cast), signed_in(cast.instructor)
    address = cast.url("assignment", plan.assignment)
    all_hand_in(plan, cast.students[2:])
    assert "handed nothing in" not in client.get(address).text
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    assert "2 students handed nothing in" in client.get(address).text
    decide_missing(plan.assignment, None, "excused", by=cast.by)
    assert "handed nothing in" not in client.get(address).text


def test_work_without_an_author_counts_in_the_results(cast):
    assignment = cast.graded(table=ratings_table().drop("author"))
    results = class_results(assignment)
    assert (results["count"], results["unreleased"], results["criteria"]) == (8, 8, [])
    assert results["average"] == pytest.approx(mean(assignment.grades.values_list("value", flat=True)), abs=0.006)


def test_the_research_tools_are_on_one_page_off_the_main_path(cast):
    assignment, client = cast.graded(), signed_in(cast.assistant)
    tools = [cast.url(name, assignment) for name in ("rater_reports_compare", "flags_language")]
    assert all(tool in client.get(cast.url("research", assignment)).text for tool in tools)
    main_path = "".join(client.get(cast.url(n, assignment)).text for n in ("assignment", "rater_reports", "flags"))
    assert cast.url("research", assignment) in main_path
    assert not any(tool in main_path for tool in tools)
