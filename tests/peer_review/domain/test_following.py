"""Unreleased grades follow the whole course's ratings."""

import polars as pl
import pytest

from consensus_grading import Scale, grade
from peer_review.domain import jobs
from peer_review.domain.assignments.editing import delete_assignment
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.run_input import RunInput
from peer_review.domain.grading.runs import close_assignment, reopen_assignment
from peer_review.domain.people.members import merge_people
from peer_review.domain.ratings.batches import add_staff_grades
from peer_review.errors import Refused
from peer_review.models import Assignment, Grade, GradingRun, Job
from tests.peer_review.cast import ratings_table, run_jobs
from tests.support import real_data

CHECKS = pl.DataFrame({"submission": ["work-0", "work-1", "work-2"], "score": 1.0})


def named(**tables):
    return pl.concat(table.with_columns(assignment=pl.lit(name)) for name, table in tables.items())


def assert_as_the_command(ratings, staff=None):
    expected = grade(ratings, Scale(0, 10), staff=staff).grades
    closed = Grade.objects.exclude(assignment__state="open")
    for name, field in {"grade": "value", "low": "result__low", "high": "result__high"}.items():
        stored = closed.values_list("assignment__title", "submission__external_id", field)
        wanted = expected.select("assignment", "submission", pl.col(name).clip(0, 10)).rows()
        assert {row[:2]: row[2] for row in stored} == pytest.approx({row[:2]: row[2] for row in wanted}, abs=0.0051)


def test_a_real_class_closed_in_order_has_the_commands_grades(cast):
    ratings = pl.read_csv(real_data("classes/scpa-a/ratings.csv"))
    for (name,), table in ratings.group_by("assignment", maintain_order=True):
        cast.graded(name, table)
    assert Grade.objects.count() == 249
    assert_as_the_command(ratings.drop("criterion"))


def test_spot_checks_reach_the_other_assignments_from_one_fit_and_a_release_waits(cast, monkeypatch):
    tables = {name: ratings_table(seed=seed) for seed, name in enumerate("abc")}
    first, _second, third = (cast.graded(name, table) for name, table in tables.items())
    fits, fit = [], RunInput.fit
    monkeypatch.setattr(RunInput, "fit", lambda source, method: fits.append(method) or fit(source, method))
    add_staff_grades(third, CHECKS, by=cast.by)
    with pytest.raises(Refused):
        release_grades(first, by=cast.by)
    run_jobs()
    assert len(fits) == 1
    assert_as_the_command(named(**tables), named(c=CHECKS))
    assert release_grades(first, by=cast.by) == 8


def test_a_released_assignment_stays_quiet_even_with_held_work(cast):
    lonely = ratings_table().head(1).with_columns(submission=pl.lit("lonely"), author=pl.lit("newcomer"))
    released = cast.released("a", pl.concat([ratings_table(), lonely]))
    before = list(released.grades.order_by("pk").values())
    add_staff_grades(cast.graded("b", ratings_table(seed=1)), CHECKS, by=cast.by)
    assert Assignment.objects.get(title="a").state == "graded"
    run_jobs()
    assert (released.runs.count(), list(released.grades.order_by("pk").values())) == (1, before)


@pytest.mark.parametrize("leave", [reopen_assignment, delete_assignment])
def test_an_assignment_that_leaves_the_fit_stops_telling_on_the_rest(cast, leave):
    cast.graded("a")
    leave(cast.graded("b", ratings_table(seed=1)), by=cast.by)
    run_jobs()
    assert_as_the_command(named(a=ratings_table()))


def test_two_raters_who_turn_out_to_be_one_are_fitted_as_one(cast):
    second = ratings_table(seed=1)
    cast.graded("a")
    cast.graded("b", second.with_columns(pl.col("rater").replace("s1", "twin")))
    merge_people(cast.students[1], cast.course.raters.get(external_id="twin"))
    run_jobs()
    assert_as_the_command(named(a=ratings_table(), b=second))


def test_one_assignments_failing_method_does_not_hold_up_the_others(cast, monkeypatch):
    monkeypatch.setattr("consensus_grading.consensus.paper.fixed_point.MAX_ROUNDS", 1)
    cast.graded("a")
    close_assignment(cast.rated("b", method="paper-both-easiness"), by=cast.by)
    run_jobs()
    assert dict(Assignment.objects.values_list("title", "state")) == {"a": "graded", "b": "failed"}


def test_the_runs_that_a_crashed_job_took_along_are_finished_by_its_next_attempt(cast, monkeypatch):
    cast.graded("a")
    close_assignment(cast.rated("b", ratings_table(seed=1)), by=cast.by)
    with monkeypatch.context() as patch:
        patch.setattr("peer_review.domain.grading.runs.carry_out", lambda runs: 1 / 0)
        while jobs.run_next():
            pass
    assert (GradingRun.objects.filter(state="running").count(), Job.objects.filter(name="grading.run").count()) == (
        2,
        1,
    )
    run_jobs()
    assert_as_the_command(named(a=ratings_table(), b=ratings_table(seed=1)))
