import numpy as np
import polars as pl
import pytest

from consensus_grading import grade
from consensus_grading.errors import InputError
from consensus_grading.simulation import simulate_class
from tests.consensus_grading.consensus.courses import coverage, error

FAIR, GENEROUS = simulate_class(150, 4, seed=1), simulate_class(150, 4, generosity=0.12, seed=1)


def graded(course, staff=None, ratings=None):
    return grade(course.ratings if ratings is None else ratings, course.scale, staff=staff)


def test_a_check_is_final_and_checks_correct_the_level_of_the_rest():
    before, after = graded(GENEROUS), graded(GENEROUS, GENEROUS.truth.head(30))
    assert after.grades["grade"][:30].to_numpy() == pytest.approx(GENEROUS.truth["score"][:30].to_numpy())
    assert error(after.grades, GENEROUS.truth) < 0.7 * error(before.grades, GENEROUS.truth)
    moved = (after.grades["grade"] - before.grades["grade"])[30:].mean()
    assert after.assignments.select("checks", "class_shift").row(0) == (30, pytest.approx(moved))
    average_move = after.grades["grade"].mean() - after.grades["mean"].mean()
    assert after.assignments["average_move"].item() == pytest.approx(average_move)


def test_with_checks_the_intervals_hold_in_generous_classes():
    # One class's share is off by three points either way, by chance alone.
    courses = [simulate_class(150, 4, generosity=0.12, seed=seed) for seed in range(12)]
    assert 0.85 <= np.mean([coverage(graded(one, one.truth.head(30)).grades, one.truth) for one in courses]) <= 0.95


def test_a_large_gap_that_every_check_shows_is_believed():
    consensus = graded(FAIR, FAIR.truth.head(6).with_columns((pl.col("score") - 8).clip(0)))
    assert consensus.assignments["class_shift"].item() == pytest.approx(-8, abs=1.5)


@pytest.mark.parametrize("checks", [3, 4])
def test_a_small_change_never_tips_checks_from_the_level_of_the_class_to_noise(checks):
    work = FAIR.truth.sort("score").tail(60).gather_every(12).head(checks)
    # Staff are ten points below peers, and less so on the last piece of work, in steps of a quarter point.
    is_last = pl.col("submission") == work["submission"][-1]
    marks = [work.with_columns(pl.col("score") - 10 + is_last * less) for less in np.arange(5, 10, 0.25)]
    shifts = [graded(FAIR, staff).assignments["class_shift"].item() for staff in marks]
    assert np.abs(np.diff(shifts)).max() < 0.75


def test_checks_correct_the_spread():
    timid = FAIR.ratings.with_columns(score=13.6 + (pl.col("score") - 13.6) / 2)
    before, after = (graded(FAIR, staff, timid).grades["grade"][30:].std() for staff in (None, FAIR.truth.head(30)))
    assert after > 1.6 * before


@pytest.mark.parametrize("score", [0, 5, 10, 20])
@pytest.mark.parametrize("sound_checks", [0, 8])
def test_one_check_does_not_swing_the_class(score, sound_checks):
    sound = FAIR.truth.head(sound_checks)
    odd = FAIR.truth[20].with_columns(score=float(score))
    change = graded(FAIR, pl.concat([sound, odd])).grades["grade"] - graded(FAIR, sound).grades["grade"]
    assert abs(change[21:].mean()) < 0.02 * 20
    assert change[21:].abs().max() < 0.05 * 20


@pytest.mark.parametrize("chosen_by", ["staff", "peers"])
def test_checks_of_weak_work_only_do_not_harm_the_rest(chosen_by):
    before = graded(FAIR).grades
    weakest = FAIR.truth.sort("score" if chosen_by == "staff" else before["mean"]).head(15)
    after = graded(FAIR, weakest).grades
    assert error(after, FAIR.truth) < 1.08 * error(before.join(weakest, on="submission", how="anti"), FAIR.truth)


def test_one_harsh_assistant_does_not_drag_the_class_down():
    fair = FAIR.truth.head(20).with_columns(rater=pl.col("submission") % 2)
    harsh = fair.with_columns(score=(pl.col("score") - 4 * pl.col("rater")).clip(0))
    change = graded(FAIR, harsh).grades["grade"] - graded(FAIR, fair).grades["grade"]
    assert abs(change[20:].mean()) < 0.5


def test_staff_who_agree_with_each_other_still_move_the_class():
    staff = GENEROUS.truth.head(18)
    alone, together = (
        graded(GENEROUS, rows).assignments["class_shift"][0]
        for rows in (staff, staff.with_columns(rater=pl.col("submission") % 3))
    )
    assert together / alone > 0.75


def test_the_suggested_checks_beat_random_ones():
    suggested, random = [], []
    for seed in range(8):
        course = simulate_class(100, 4, seed=seed)
        chosen = course.truth.join(graded(course).next_checks(10), on="submission", how="semi")
        for errors, staff in ((suggested, chosen), (random, course.truth.head(10))):
            errors.append(error(graded(course, staff).grades, course.truth))
    assert np.mean(suggested) < 0.99 * np.mean(random)


def test_checked_work_is_not_suggested_again():
    first = graded(FAIR).next_checks(5)
    staff = FAIR.truth.join(first, on="submission", how="semi")
    assert graded(FAIR, staff).next_checks(999)["rank"].max() == 145
    assert graded(FAIR, staff).next_checks(999).join(first, on="submission").is_empty()


def test_too_many_graders_are_refused():
    course = simulate_class(1000, 2)
    with pytest.raises(InputError, match="at most 1000 assignments and graders"):
        graded(course, course.truth.with_columns(rater="author"))
