import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from peer_review.domain import spot_checks
from peer_review.domain.grades.overrides import override_grade
from tests.peer_review.browsing import accessibility_faults, enter_as
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in


def give(cast, person, work, score, **more):
    field = f"score_{work.assignment.criteria.get().pk}"
    return signed_in(person).post(cast.url("spot_check", work.assignment, work), {field: score, **more}, follow=True)


def first_in_queue(assignment):
    return spot_checks.queue(assignment)[0].submission


def test_the_queue_has_held_work_first_and_then_the_most_useful(cast):
    table = ratings_table()
    lone = (pl.col("submission") != "work-5") | (pl.int_range(pl.len()).over("submission") == 0)
    assignment = cast.graded(table=table.filter(lone))
    overridden = assignment.submissions.get(external_id="work-2")
    override_grade(overridden, 5, by=cast.by, reason="Late")
    held, *rest = spot_checks.queue(assignment)
    assert (str(held.submission), held.reason) == ("work-5", "Too few peer reviews")
    priorities = [each.submission.grade.check_priority for each in rest]
    assert len(rest) == 6
    assert priorities == sorted(priorities, reverse=True)


def test_grading_is_blind_and_then_shows_what_changed(cast):
    assignment = cast.graded()
    work, client = first_in_queue(assignment), signed_in(cast.assistant)
    before = dict(assignment.grades.values_list("submission", "value"))
    for name, *objects in (
        ("spot_checks", assignment),
        ("spot_check", assignment, work),
        ("spot_check_effect", assignment, work),
    ):
        text = client.get(cast.url(name, *objects), follow=True).text
        assert not [hint for hint in (f"{work.grade.mean:.2f}", f"{work.grade.value:.2f}", "remark") if hint in text]

    assert "data-progress" in give(cast, cast.assistant, work, 4).text
    assert work not in [each.submission for each in spot_checks.queue(assignment)]
    run_jobs()
    after = dict(assignment.grades.values_list("submission", "value"))
    assert after.pop(work.pk) == 4
    moves = [after[key] - before[key] for key in after]
    shown = client.get(cast.url("spot_check_effect", assignment, work)).context["effect"]
    assert shown.peer_grade == pytest.approx(before[work.pk], abs=0.005)
    assert shown.moved == sum(move != 0 for move in moves) > 0
    assert shown.average_move == pytest.approx(sum(moves) / len(moves))
    assert abs(shown.largest[0][1]) == pytest.approx(max(map(abs, moves)))


def test_a_moved_class_is_announced_and_released_grades_wait(cast):
    assignment, client = cast.released(), signed_in(cast.instructor)
    released = list(assignment.grades.order_by("pk").values_list("released_value"))
    assert "whole class" not in client.get(cast.url("grades", assignment)).text
    for each in spot_checks.queue(assignment, 4):
        give(cast, cast.instructor, each.submission, max(0, round(each.submission.grade.value) - 2))
    run_jobs()
    for name in ("assignment", "grades", "release", "spot_checks"):
        assert "Staff grades moved the whole class down by" in client.get(cast.url(name, assignment)).text
    assert list(assignment.grades.order_by("pk").values_list("released_value")) == released
    assert "other assignments" in client.get(cast.url("grades", cast.graded("Next essay"))).text


def test_a_move_of_the_class_average_is_announced_without_any_check(cast):
    table = ratings_table()
    assignment = cast.graded(
        table=table.with_columns(score=pl.when(rater=pl.first("rater")).then(0).otherwise("score"))
    )
    move = sum(grade.value - grade.mean for grade in assignment.grades.all()) / assignment.grades.count()
    assert spot_checks.class_moves(assignment).average == pytest.approx(move, abs=0.01)
    for name in ("assignment", "grades", "release"):
        text = signed_in(cast.instructor).get(cast.url(name, assignment)).text
        assert "points above the plain average of the peer scores" in text
        assert "did not settle" not in text


def test_a_fit_that_does_not_settle_is_announced(cast, monkeypatch):
    monkeypatch.setattr("consensus_grading.consensus.model.MAX_ITERATIONS", 1)
    assert "did not settle" in signed_in(cast.instructor).get(cast.url("release", cast.graded())).text


def test_withdrawing_a_check_restores_every_grade(cast):
    assignment = cast.graded()
    work, before = first_in_queue(assignment), list(assignment.grades.order_by("pk").values_list("value"))
    give(cast, cast.instructor, work, 4)
    run_jobs()
    signed_in(cast.instructor).post(cast.url("withdraw_spot_check", assignment, work))
    run_jobs()
    assert list(assignment.grades.order_by("pk").values_list("value")) == before
    assert first_in_queue(assignment) == work


def test_colleagues_do_not_overwrite_each_other(cast):
    assignment = cast.graded()
    work, grades = first_in_queue(assignment), spot_checks.with_totals(spot_checks.staff_grades(assignment))
    give(cast, cast.assistant, work, 4)
    assert "in the meantime" in give(cast, cast.instructor, work, 9).text
    give(cast, cast.instructor, work, 6, replaces=grades.get().pk)
    assert "Only an instructor" in give(cast, cast.assistant, work, 1, replaces=grades.get().pk).text
    signed_in(cast.assistant).post(cast.url("withdraw_spot_check", assignment, work))
    assert (grades.get().total, grades.get().rater) == (6, cast.instructor)


@pytest.mark.parametrize("score", ["", "11", "nan", "high"])
def test_a_bad_score_saves_nothing(cast, score):
    assignment = cast.graded()
    assert give(cast, cast.instructor, first_in_queue(assignment), score).context["form"].errors
    assert not spot_checks.staff_grades(assignment).exists()


def test_a_check_before_closing_counts_at_the_close(cast):
    assignment = cast.rated()
    assert "next computed" in give(cast, cast.instructor, assignment.submissions.first(), 4).text
    assert (
        "once the grades have been computed" in signed_in(cast.instructor).get(cast.url("spot_checks", assignment)).text
    )


def test_queries_do_not_grow_with_the_checks(cast):
    assignment, client, counts = cast.graded(), signed_in(cast.instructor), []
    for number in (1, 4):
        for each in spot_checks.queue(assignment, number):
            give(cast, cast.instructor, each.submission, 5)
        run_jobs()
        with CaptureQueriesContext(connection) as queries:
            client.get(cast.url("spot_checks", assignment))
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.browser
@pytest.mark.processes
def test_an_assistant_works_through_the_queue(transactional_db, page, request):
    cast = make_cast()
    assignment = cast.graded()
    request.getfixturevalue("worker")
    enter_as(page, cast.assistant)
    page.goto(cast.url("spot_checks", assignment))
    for _ in range(2):
        page.get_by_role("link", name="Grade the next one").click()
        page.get_by_role("radio", name="4", exact=True).check()
        page.get_by_role("button", name="Save the staff grade").click()
        expect(page.get_by_text("other grades moved")).to_be_visible()
    assert not accessibility_faults(page)
    assert assignment.grades.filter(result__checked=True, value=4).count() == 2
