import re

import polars as pl
import pytest
from django.db import connection
from django.db.models import Avg
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from peer_review.domain.assignments.editing import single_score
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.people.members import add_person
from peer_review.domain.reviewing import writing
from peer_review.domain.reviewing.samples import save_sample
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.work import Content
from peer_review.domain.spot_checks.checks import staff_grades, with_totals
from peer_review.domain.spot_checks.effects import class_moves
from peer_review.domain.spot_checks.guidance import guidance
from peer_review.domain.spot_checks.queue import queue, share_of
from peer_review.permissions import Access
from tests.peer_review.browsing import accessibility_faults, enter_as
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in
from tests.peer_review.reviewing_cast import do_reviews, reviewing


def give(cast, person, work, score, **more):
    field = f"score_{work.assignment.criteria.get().pk}"
    return signed_in(person).post(cast.url("spot_check", work.assignment, work), {field: score, **more}, follow=True)


def first_in_queue(assignment):
    return queue(assignment)[0].submission


def test_the_queue_has_held_work_first_and_then_the_most_useful(cast):
    table = ratings_table()
    lone = (pl.col("submission") != "work-5") | (pl.int_range(pl.len()).over("submission") == 0)
    assignment = cast.graded(table=table.filter(lone))
    overridden = assignment.submissions.get(external_id="work-2")
    override_grade(overridden, 5, by=cast.by, reason="Late")
    held, *rest = queue(assignment)
    assert (str(held.submission), held.reason) == ("work-5", "Too few peer reviews")
    priorities = [each.submission.grade.check_priority for each in rest]
    assert len(rest) == 6
    assert priorities == sorted(priorities, reverse=True)


def test_the_queue_names_only_work_that_staff_must_find_elsewhere(cast):
    assignment, client = cast.graded(), signed_in(cast.assistant)
    assignment.submissions.filter(external_id="work-3").update(text="A simulated essay.")
    listed = client.get(cast.url("spot_checks", assignment)).text
    # Another program's id for the work may name its author too.
    assert "Student 002" in listed and "Student 003" not in listed and "work-3" not in listed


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
    assert work not in [each.submission for each in queue(assignment)]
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
    for each in queue(assignment, 4):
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
    assert class_moves(assignment).average == pytest.approx(move, abs=0.01)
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
    work, grades = first_in_queue(assignment), with_totals(staff_grades(assignment))
    give(cast, cast.assistant, work, 4)
    assert "in the meantime" in give(cast, cast.instructor, work, 9).text
    give(cast, cast.instructor, work, 6, replaces=grades.get().pk)
    assert "Only an instructor" in give(cast, cast.assistant, work, 1, replaces=grades.get().pk).text
    signed_in(cast.assistant).post(cast.url("withdraw_spot_check", assignment, work))
    assert (grades.get().total, grades.get().rater) == (6, cast.instructor)


@pytest.mark.parametrize("ungraded", [False, True])
def test_what_was_typed_comes_back_when_a_colleague_was_first(cast, ungraded):
    plan = reviewing(cast, feedback_only=ungraded)
    work, grades = writing.open_peer_review(plan, cast.students[0]).submission, staff_grades(plan.assignment)
    give(cast, cast.assistant, work, 4, comment="Cite the survey.")
    first = grades.get().pk
    refused = give(cast, cast.instructor, work, 9, comment="Cut the opening.")
    assert all(text in refused.text for text in ("was not saved", "Cite the survey.", "Cut the opening.</textarea>"))
    assert f'name="replaces" value="{first}"' in refused.text
    give(cast, cast.instructor, work, 9, comment="Cut the opening.", replaces=first)
    refused = give(cast, cast.assistant, work, 4, comment="Cite both surveys.", replaces=first)
    assert "Cite both surveys.</textarea>" in refused.text and "Save the" not in refused.text
    assert (grades.get().rater, grades.get().comments.get().text) == (cast.instructor, "Cut the opening.")


@pytest.mark.parametrize("score", ["", "11", "nan", "high"])
def test_a_bad_score_saves_nothing(cast, score):
    assignment = cast.graded()
    assert give(cast, cast.instructor, first_in_queue(assignment), score).context["form"].errors
    assert not staff_grades(assignment).exists()


def test_a_check_before_closing_counts_at_the_close(cast):
    assignment, client = cast.rated(), signed_in(cast.instructor)
    assert "Grade a few yourself" in client.get(cast.url("assignment", assignment)).text
    work = client.get(cast.url("spot_checks_next", assignment), follow=True).context["submission"]
    saved = give(cast, cast.instructor, work, 4)
    assert "next computed" in saved.text
    assert saved.context["following"].submission != work
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert assignment.grades.get(submission=work).value == 4


def test_work_that_its_authors_can_replace_is_not_checked(cast):
    plan = reviewing(cast)
    assignment, work = plan.assignment, plan.assignment.submissions.first()
    assert queue(assignment) == []
    assert "can still change" in give(cast, cast.instructor, work, 4).text
    assert not staff_grades(assignment).exists()
    do_reviews(plan, cast.students[:1])
    assert len(queue(assignment)) == 3
    give(cast, cast.instructor, first_in_queue(assignment), 4)
    assert staff_grades(assignment).count() == 1


def test_checking_comes_before_releasing_until_more_would_add_little(db):
    cast = make_cast(students=30)
    assignment, client = cast.graded(), signed_in(cast.instructor)

    def main_button(page):
        return re.search(r'<a class="button" [^>]*>([^<]*)', page.text)[1]

    for name in ("assignment", "grades"):
        page = client.get(cast.url(name, assignment))
        assert (main_button(page), "Release without checking" in page.text) == ("Grade a few yourself", True)
    assert "Staff have not graded any" in client.get(cast.url("release", assignment)).text
    buttons = []
    while not guidance(assignment).enough:
        work = first_in_queue(assignment)
        give(cast, cast.instructor, work, round(work.grade.value))
        run_jobs()
        buttons.append(main_button(page := client.get(cast.url("spot_check_effect", assignment, work))))
    assert 3 <= len(buttons) <= 10
    assert buttons == ["Grade the next one"] * (len(buttons) - 1) + ["Preview and release"]
    assert "More checks would add little" in page.text
    first, *_between, last = page.context["guide"].steps
    assert (first["checks"], last["checks"]) == (0, len(buttons))
    assert last["high"] - last["low"] < 0.8 * (first["high"] - first["low"])
    assert last["average"] == pytest.approx(assignment.grades.aggregate(mean=Avg("value"))["mean"], abs=0.01)
    assert main_button(client.get(cast.url("assignment", assignment))) == "Preview and release"


def test_staff_can_give_the_half_points_that_peers_gave(cast):
    whole = ratings_table().with_columns(pl.col("score").round())
    for table, saved in ((whole, None), (whole.with_columns(pl.col("score").clip(0, 9) + 0.5), 7.5)):
        assignment = cast.graded(str(saved), table)
        give(cast, cast.instructor, first_in_queue(assignment), 7.5)
        assert with_totals(staff_grades(assignment)).values_list("total", flat=True).first() == saved


@pytest.mark.parametrize(("score", "asked"), [(8, True), (80, False), (55, False)])
def test_a_grade_far_from_the_peers_is_queried_at_once(cast, score, asked):
    table = ratings_table().with_columns(score=pl.col("score") + 75)
    assignment = cast.rated(table=table, criteria=single_score(0, 100))
    assert (f"Did you mean {score}?" in give(cast, cast.assistant, first_in_queue(assignment), score).text) == asked


@pytest.mark.parametrize("sections", [("", "", ""), ("a", "B", ""), ("A", "A", ""), ("A", "", "no such section")])
def test_assistants_share_out_all_of_the_queue(db, sections):
    cast = make_cast(students=18)
    for number, student in enumerate(cast.students):
        cast.course.raters.filter(pk=student.pk).update(section="ABC"[number // 6])
    cast.assistant.delete()
    assistants = [
        add_person(cast.course, by=cast.by, external_id=f"ta{n}", role="assistant", section=section)
        for n, section in enumerate(sections)
    ]
    assignment, seen = cast.rated(), []
    for _stage in ("open", "graded"):
        shares = [queue(assignment, 99, share_of(assignment, Access.of(each))) for each in assistants]
        assert all(shares)
        assert sorted(each.submission.pk for share in shares for each in share) == sorted(
            assignment.submissions.values_list("pk", flat=True)
        )
        seen.append({each.submission.authors.get().section for each in shares[0]})
        close_assignment(assignment, by=cast.by)
        run_jobs()
    assert not sections[0] or seen == [{"A"}, {"A"}]
    page = signed_in(assistants[0]).get(cast.url("spot_checks", assignment))
    assert ("This is your share" in page.text, page.context["queue"]) == (True, shares[0][:10])


def test_practice_samples_set_the_level_of_a_class_that_staff_never_check(cast):
    plan = reviewing(cast)
    assignment, line = plan.assignment, plan.assignment.criteria.get()
    for score in (2, 4, 6):
        save_sample(assignment, Content(f"Worth {score}."), Verdict({line: score}, {}), by=cast.by)
    for student in cast.students:
        for _sample in range(3):
            review = writing.open_practice(plan, student)
            writing.submit_review(plan, review, Verdict({line: int(review.submission.text[-2]) + 2}, {None: "Fine."}))
        for _work in range(3):
            review = writing.open_peer_review(plan, student)
            writing.submit_review(plan, review, Verdict({line: 3 + review.submission_id % 7}, {None: "Fine."}))
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert class_moves(assignment).by_staff < -1
    assert guidance(assignment).steps[-1]["samples"] == 3


def test_queries_do_not_grow_with_the_checks(cast):
    assignment, client, counts = cast.graded(), signed_in(cast.instructor), []
    for number in (1, 4):
        for each in queue(assignment, number):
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
