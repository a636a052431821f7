import polars as pl
import pytest

from consensus_grading import METHODS, Scale, grade
from consensus_grading.consensus.paper import fit_model
from consensus_grading.simulation import simulate_class
from peer_review.domain.jobs import MAX_ATTEMPTS
from peer_review.domain.rater_reports import comparisons
from peer_review.domain.ratings.reviews import spot_check
from peer_review.models import Job
from tests.peer_review.browsing import accessibility_faults, enter_as
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in

SCALE = Scale(0, 10)


def panel():
    ratings = simulate_class(30, 29, world="fair", scale=SCALE).ratings
    return ratings.select("score", submission=pl.format("work-{}", "author"), rater=pl.format("s{}", "rater"))


def compared(cast, assignment, person=None):
    client = signed_in(person or cast.instructor)
    client.post(cast.url("rater_reports_compare", assignment))
    run_jobs()
    return client, client.get(cast.url("rater_reports_compare", assignment))


def test_a_panel_is_compared_and_then_graded_by_the_chosen_model(cast):
    table = panel()
    assignment = cast.graded(table=table)
    work = assignment.submissions.get(external_id="work-3")
    spot_check(work, {assignment.criteria.get(): 2}, by=cast.by, rater=cast.instructor)
    run_jobs()
    client, page = compared(cast, assignment)
    entries = {entry["method"]: entry for entry in page.context["usable"]}
    assert set(entries) == set(METHODS)
    fit = fit_model(table["rater"], table["submission"], table["score"], SCALE)
    assert entries["paper-weighted"]["aic"] == pytest.approx(fit.aic)
    assert entries["mean"]["change"] == pytest.approx(entries["mean"]["distance"] / 30)
    assert entries["mean"]["distance"] == pytest.approx(abs(table.filter(submission="work-3")["score"].mean() - 2))
    assert (
        client.get(cast.url("rater_reports_compare", assignment), {"model": "paper-both-easiness"}).text.count(
            'class="chart"'
        )
        == 3
    )

    client.post(cast.url("rater_reports_choose_method", assignment), {"method": "paper-weighted"})
    run_jobs()
    staff = pl.DataFrame({"submission": ["work-3"], "score": [2.0]})
    wanted = grade(table, SCALE, staff=staff, method="paper-weighted").grades.select("submission", "grade")
    assert assignment.runs.latest().method == "paper-weighted"
    assert dict(assignment.grades.values_list("submission__external_id", "value")) == pytest.approx(
        dict(wanted.rows()), abs=0.0051
    )


def test_a_class_gets_penalised_models_here_and_not_in_the_settings(cast):
    assignment = cast.graded(table=ratings_table().drop("comment"))
    client, page = compared(cast, assignment)
    assert page.text.count('class="badge">Penalised fit') == 10
    assert "paper-" not in client.get(cast.url("assignment_settings", assignment)).text
    client.post(cast.url("rater_reports_choose_method", assignment), {"method": "paper-weighted"})
    run_jobs()
    assert "its penalised fit" in client.get(cast.url("release", assignment)).text
    assert client.get(cast.url("assignment_settings", assignment)).text.count('value="paper-') == 1


def test_the_typical_adjustment_is_the_one_on_the_grades_page(cast):
    assignment = cast.graded(table=ratings_table().drop("comment"))
    client, _page = compared(cast, assignment)
    for work in assignment.submissions.all()[:4]:
        spot_check(work, {assignment.criteria.get(): round(work.grade.mean) // 2}, by=cast.by)
    run_jobs()
    assert "out of date" in client.get(cast.url("rater_reports_compare", assignment)).text
    own = compared(cast, assignment)[1].context["usable"][0]
    shown = [abs(grade.adjustment) for grade in assignment.grades.all()]
    assert (own["method"], own["change"]) == ("consensus", pytest.approx(sum(shown) / len(shown), abs=0.01))


def test_a_model_that_failed_is_explained_and_cannot_be_chosen(cast, monkeypatch):
    monkeypatch.setattr("consensus_grading.consensus.paper.fixed_point.MAX_ROUNDS", 1)
    assignment = cast.graded(table=ratings_table().drop("comment"))
    client, page = compared(cast, assignment)
    assert "10 research models cannot grade" in page.text
    assert "Use the default method" in page.text
    for method in ("paper-weighted", "nonsense"):
        assert (
            "did not work"
            in client.post(cast.url("rater_reports_choose_method", assignment), {"method": method}, follow=True).text
        )
    assert assignment.runs.count() == 1


def test_an_assistant_compares_but_does_not_choose(cast):
    assignment = cast.graded(table=ratings_table().drop("comment"))
    client, page = compared(cast, assignment, cast.assistant)
    assert "Median" in page.text
    assert "Grade with this method" not in page.text
    assert client.post(cast.url("rater_reports_choose_method", assignment), {"method": "mean"}).status_code == 403


def test_asking_twice_makes_one_job_and_a_crashed_one_can_be_retried(cast):
    assignment, client = cast.graded(table=ratings_table().drop("comment")), signed_in(cast.instructor)
    for _click in range(2):
        client.post(cast.url("rater_reports_compare", assignment))
    assert not client.get(cast.url("rater_reports_progress", assignment)).json()["done"]
    assert Job.objects.filter(name="rater_reports.compare").update(attempts=MAX_ATTEMPTS) == 1
    run_jobs()
    assert "stopped several times" in client.get(cast.url("rater_reports_compare", assignment)).text
    assert compared(cast, assignment)[1].context["usable"]


def test_there_must_be_ratings_when_it_is_asked_for_and_when_it_runs(cast):
    client, assignment = signed_in(cast.instructor), cast.rated("Rated")
    assert "no peer ratings" in client.post(cast.url("rater_reports_compare", cast.empty()), follow=True).text
    comparisons.request_comparison(assignment)
    assignment.reviews.all().delete()
    run_jobs()
    assert "no peer ratings" in client.get(cast.url("rater_reports_compare", assignment)).text


@pytest.mark.browser
def test_a_real_worker_compares_while_the_page_waits(page, worker):
    cast = make_cast()
    assignment = cast.rated(table=panel())
    enter_as(page, cast.instructor)
    page.goto(cast.url("rater_reports_compare", assignment))
    page.get_by_role("button", name="Start the comparison").click()
    page.get_by_role("radio", name="Median").check()
    assert not accessibility_faults(page)
    page.get_by_role("button", name="Grade with this method").click()
    page.get_by_text("The grading method is now").wait_for()
    assignment.refresh_from_db()
    assert assignment.method == "median"
