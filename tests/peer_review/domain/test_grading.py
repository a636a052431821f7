import io
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest
from django.utils import timezone

from peer_review.domain import jobs, schedule
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.grading import fitting
from peer_review.domain.grading.runs import close_assignment, execute_run, regrade, reopen_assignment
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.ratings.reviews import exclude_review, restore_review, spot_check
from peer_review.models import Actor, Assignment, Criterion, Job, Result, Submission
from peer_review.models.base import ImmutableError
from tests.peer_review.cast import ratings_table, run_jobs


def grades_of(assignment, field="value"):
    return dict(assignment.grades.values_list("submission__external_id", field))


def one_rating(submission, rater, score):
    return pl.DataFrame([{"submission": submission, "rater": rater, "score": score}])


def test_a_run_gives_the_commands_grades_for_its_assignment_and_the_closed_ones(cast, tmp_path):
    first, second = ratings_table(seed=1), ratings_table(seed=2)
    cast.graded("first", first)
    cast.rated("still open", ratings_table(seed=3))
    assignment = cast.graded("second", second)

    both = [first.with_columns(assignment=pl.lit("first")), second.with_columns(assignment=pl.lit("second"))]
    pl.concat(both).reverse().write_csv(tmp_path / "ratings.csv")
    command = [
        Path(sys.executable).with_name("consensus-grading"),
        "grade",
        tmp_path / "ratings.csv",
        "--scale",
        "0",
        "10",
    ]
    printed = pl.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    expected = dict(printed.filter(assignment="second").select("submission", "grade").rows())
    assert grades_of(assignment) == pytest.approx(expected, abs=0.0051)
    assert assignment.runs.get().inputs["ratings"] == first.height + second.height


def test_closing_twice_grades_once(cast):
    assignment = cast.rated()
    assert close_assignment(assignment, by=cast.by)
    assert not close_assignment(Assignment.objects.get(), by=cast.by)
    run_jobs()
    execute_run(assignment.runs.get().pk)
    assert Result.objects.count() == 8


def test_the_sweep_closes_only_what_is_due(cast):
    due = cast.rated("due", closes_at=timezone.now() - timedelta(seconds=1))
    cast.rated("later", closes_at=timezone.now() + timedelta(hours=1))
    schedule.sweep()
    run_jobs()
    assert dict(Assignment.objects.values_list("title", "state")) == {"due": "graded", "later": "open"}
    assert due.grades.count() == 8


def test_an_assignment_without_ratings_grades_to_nothing(cast):
    assignment = cast.empty()
    Submission.objects.create(assignment=assignment, external_id="unread")
    close_assignment(assignment, by=cast.by)
    run_jobs()
    grade = assignment.grades.get()
    assert (grade.value, grade.status) == (None, "held")


def test_a_failed_run_shows_its_cause_changes_nothing_and_can_be_retried(cast, client, monkeypatch):
    assignment = cast.rated()
    with monkeypatch.context() as patch:
        patch.setattr(fitting, "store_reports", lambda *arguments: 1 / 0)
        close_assignment(assignment, by=cast.by)
        run_jobs()
    assert not Result.objects.exists()
    client.force_login(cast.instructor.user)
    assert "ZeroDivisionError" in client.get(assignment.get_absolute_url()).text
    client.post(cast.url("regrade", assignment))
    run_jobs()
    assert list(assignment.runs.order_by("number").values_list("state", flat=True)) == ["failed", "done"]
    assert Assignment.objects.get().state == "graded"


def test_a_model_that_does_not_converge_never_becomes_grades(cast, monkeypatch):
    monkeypatch.setattr("consensus_grading.consensus.paper.fixed_point.MAX_ROUNDS", 1)
    assignment = cast.rated(method="paper-both-easiness")
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert assignment.runs.get().state == "failed"
    assert not assignment.grades.exists()


def test_a_run_that_keeps_killing_its_worker_fails_visibly(cast):
    assignment = cast.rated()
    close_assignment(assignment, by=cast.by)
    Job.objects.filter(name="grading.run").update(attempts=jobs.MAX_ATTEMPTS)
    run_jobs()
    assert "stopped several times" in assignment.runs.get().error


def test_finished_runs_and_results_cannot_be_changed(cast):
    run = cast.graded().runs.get()
    for change in (run.save, run.results.first().save, lambda: run.results.update(grade=0)):
        with pytest.raises(ImmutableError):
            change()


def test_a_rating_that_arrives_during_a_run_gets_a_run_of_its_own(cast, monkeypatch):
    assignment, read_input = cast.rated(), fitting.read_input

    def read_then_receive(closed):
        source = read_input(closed)
        add_ratings(Assignment.objects.get(), one_rating("work-0", "late", 1), by=cast.by)
        return source

    monkeypatch.setattr(fitting, "read_input", read_then_receive)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert grades_of(assignment, "ratings")["work-0"] == 4
    assert Assignment.objects.get().state == "graded"


def test_an_older_run_that_finishes_last_does_not_replace_a_newer_one(cast):
    assignment = cast.rated()
    close_assignment(assignment, by=cast.by)
    assignment.runs.update(state="running")
    newer = regrade(assignment, by=cast.by)
    execute_run(newer.pk)
    run_jobs()
    assert list(assignment.runs.order_by("number").values_list("state", flat=True)) == ["superseded", "done"]


def test_later_ratings_and_assignments_never_move_a_released_grade(cast):
    assignment = cast.released(auto_release=True)
    before = grades_of(assignment, "released_value")
    cast.graded("next", ratings_table(seed=5))
    add_ratings(assignment, one_rating("work-0", "late", 0), by=cast.by)
    run_jobs()
    assert grades_of(assignment) != before
    assert grades_of(assignment, "released_value") == before


def test_excluding_a_review_regrades_and_can_be_undone(cast):
    assignment = cast.graded()
    before, review = grades_of(assignment), assignment.reviews.filter(submission__external_id="work-0").first()
    exclude_review(review, by=cast.by)
    add_ratings(assignment, ratings_table(), by=cast.by)
    run_jobs()
    assert grades_of(assignment, "ratings")["work-0"] == 2
    restore_review(review, by=cast.by)
    run_jobs()
    assert grades_of(assignment) == before


def test_weighted_criteria_and_a_spot_check(cast):
    rubric = [
        Criterion(key="ideas", title="Ideas", low=0, high=10, weight=2),
        Criterion(key="style", title="Style", low=1, high=4),
    ]
    assignment = cast.empty(criteria=rubric)
    ideas = ratings_table().with_columns(criterion=pl.lit("ideas"))
    add_ratings(assignment, pl.concat([ideas, ideas.with_columns(criterion=pl.lit("Style"), score=3.0)]), by=cast.by)
    spot_check(assignment.submissions.get(external_id="work-0"), {rubric[0]: 4, rubric[1]: 2}, by=cast.by)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert (assignment.low, assignment.high, grades_of(assignment)["work-0"]) == (1, 24, 10)
    for result in Result.objects.all():
        parts = {key: value for key, value, _mean in result.criteria}
        assert 2 * parts[rubric[0].pk] + parts[rubric[1].pk] == pytest.approx(result.grade, abs=0.0051)


def test_changing_the_method_regrades(cast):
    assignment = cast.graded()
    update_assignment(assignment, by=cast.by, method="median")
    run_jobs()
    assert grades_of(assignment) == grades_of(assignment, "median")


def test_a_reopened_assignment_can_be_closed_again(cast):
    assignment = cast.graded()
    reopen_assignment(assignment, by=cast.by)
    add_ratings(assignment, one_rating("work-0", "late", 5), by=cast.by)
    assert assignment.runs.count() == 1
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert grades_of(assignment, "ratings")["work-0"] == 4


def test_reviews_that_arrive_late_one_at_a_time_share_a_run(cast):
    assignment = cast.graded()
    for number in range(5):
        add_ratings(assignment, one_rating("work-0", f"late-{number}", 5), by=Actor("token", 1))
        assert not jobs.run_next()
    run_jobs()
    assert (assignment.runs.count(), grades_of(assignment, "ratings")["work-0"]) == (2, 8)


def test_a_run_stores_only_what_changed_and_keeps_only_what_students_saw(cast):
    assignment = cast.released()
    seen, reports = set(Result.objects.all()), list(assignment.rater_results.order_by("pk").values())
    regrade(assignment, by=cast.by)
    run_jobs()
    assert set(Result.objects.all()) == seen
    assert list(assignment.rater_results.order_by("pk").values()) == reports
    for number in range(3):
        add_ratings(assignment, one_rating("work-0", f"late-{number}", number), by=cast.by)
        run_jobs()
    assert set(Result.objects.all()) == seen | {grade.result for grade in assignment.grades.all()}
    assert assignment.rater_results.count() == len(reports) + 3


def test_a_result_that_takes_an_unseen_ones_row_keeps_nothing_of_it_and_a_released_one_never_changes(cast):
    assignment = cast.released()
    seen = list(Result.objects.order_by("pk").values())
    for number in range(2):
        add_ratings(assignment, one_rating("work-0", f"late-{number}", number), by=cast.by)
        run_jobs()
    assert list(Result.objects.order_by("pk").values())[: len(seen)] == seen
    grade = assignment.grades.filter(submission__external_id="work-0")

    def newest():
        row = Result.objects.values().get(pk=grade.get().result_id)
        assert row.pop("run_id") == assignment.runs.latest().pk
        return row | {"id": None, "reviews": sorted(row["reviews"])}

    in_place = newest()
    # A spot check's result keeps its row, so the same figures now get a new one.
    Result._base_manager.filter(pk=grade.get().result_id).update(checked=True, fingerprint=0)
    regrade(assignment, by=cast.by)
    run_jobs()
    assert newest() == in_place


def test_work_is_held_again_when_the_longest_wait_is_taken_back(cast):
    assignment = cast.graded(min_ratings=4, longest_wait_days=0)
    assert set(grades_of(assignment, "held").values()) == {False}
    update_assignment(assignment, by=cast.by, longest_wait_days=None)
    run_jobs()
    assert set(grades_of(assignment, "held").values()) == {True}
