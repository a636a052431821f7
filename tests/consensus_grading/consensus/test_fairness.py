import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from consensus_grading import Scale, grade
from consensus_grading.simulation import simulate_class
from tests.consensus_grading.consensus.courses import TEN, classes, quick, some_checks, table
from tests.support import real_data

POINTS = ["grade", "low", "high", "mean", "median"]
STEPS = ["reviewer_step", "class_step", "staff_step"]


def beside_scores(ratings):
    scores = ratings.group_by("submission").agg(least=pl.col("score").min(), greatest=pl.col("score").max())
    return grade(ratings, TEN).grades.join(scores, on="submission")


@quick
@given(classes(), st.booleans())
def test_grades_stay_on_the_scale_and_their_steps_add_up(ratings, checked):
    consensus = grade(ratings, TEN, staff=some_checks(ratings) if checked else None)
    low, value, high = (consensus.grades[name].to_numpy() for name in ("low", "grade", "high"))
    assert np.all((low >= 0) & (low <= value) & (value <= high) & (high <= 10))
    assert consensus.grades.select("mean", *STEPS).sum_horizontal().to_numpy() == pytest.approx(value)
    assert np.isfinite(consensus.raters.to_numpy()).all()
    assert np.isfinite(consensus.grades["check_priority"].to_numpy()).all()
    assert consensus.reviews["corrected"].is_between(-1e-9, 10 + 1e-9).all()
    assert consensus.reviews.group_by("submission").sum()["weight"].to_numpy() == pytest.approx(1)


@quick
@given(classes())
def test_a_grade_is_never_below_its_lowest_score_or_far_above_its_highest(ratings):
    grades = beside_scores(ratings)
    assert grades["grade"].is_between(grades["least"] - 1e-9, grades["greatest"] + 0.3 + 1e-9).all()
    assert (grades.filter(least=10)["grade"] == 10).all()
    assert (grades.filter(greatest=0)["grade"] == 0).all()


def test_weak_work_stays_weak_however_generous_the_class():
    ratings = simulate_class(60, 3, scale=TEN, generosity=0.45).ratings
    ratings = ratings.with_columns(score=pl.when(submission=0).then(3).otherwise("score"))
    assert 3 <= grade(ratings, TEN).grades["grade"][0] <= 3.3 + 1e-9


def change_from_raising(ratings, row, scale=TEN, staff=None):
    raised = ratings.with_columns(ratings["score"].clone().scatter(row, min(ratings["score"][row] + 1, scale.high)))
    before, after = (
        grade(scores, scale, staff=staff).grades.filter(submission=ratings["submission"][row])["grade"].item()
        for scores in (ratings, raised)
    )
    return after - before


@quick
@given(classes(), st.integers(0, 1000), st.booleans())
def test_raising_one_score_does_not_lower_that_grade(ratings, row, checked):
    assert change_from_raising(ratings, row % len(ratings), staff=some_checks(ratings) if checked else None) >= -1e-9


def test_raising_the_score_of_a_rater_who_gave_only_zeros_does_not_lower_that_grade():
    # Raters here share several submissions, so that clearing one changes how the others look.
    ratings = pl.read_csv(real_data("classes/rpg/ratings.csv")).filter(assignment="net_hw1")
    rows = ratings.with_row_index().filter(pl.col("score").max().over("rater") == 0)["index"]
    assert min(change_from_raising(ratings, row) for row in rows[::2]) >= 0


@quick
@given(classes())
def test_row_order_and_a_second_run_change_nothing(ratings):
    staff = some_checks(ratings)
    first, second = (
        grade(ratings.sample(fraction=1, shuffle=True, seed=seed), TEN, staff=checks)
        for seed, checks in ((1, staff), (2, staff.reverse()))
    )
    assert_frame_equal(first.grades, second.grades, check_exact=True)
    assert_frame_equal(first.raters, second.raters, check_exact=True)


@quick
@given(classes())
def test_names_change_nothing(ratings):
    def renamed(rows):
        ids = [name for name in ("assignment", "submission", "rater") if name in rows.columns]
        return rows.with_columns(((pl.col(ids) * 37 + 70) % 101).cast(pl.String))

    staff = some_checks(ratings)
    numbered, named = grade(ratings, TEN, staff=staff), grade(renamed(ratings), TEN, staff=renamed(staff))
    for name in ("grades", "raters"):
        assert_frame_equal(
            renamed(getattr(numbered, name)), getattr(named, name), check_row_order=False, rel_tol=0, abs_tol=1e-8
        )


@quick
@given(classes(), st.sampled_from([(0, 10), (1, 0.3), (-50, 7), (1e6, 1e-3)]))
def test_the_units_of_the_scale_change_nothing(ratings, units):
    zero, step = units
    staff, converted = some_checks(ratings), zero + step * pl.col("score")
    scale = Scale(zero, zero + step * 10)
    other = grade(ratings.with_columns(score=converted), scale, staff=staff.with_columns(score=converted)).grades
    expected = grade(ratings, TEN, staff=staff).grades.select(POINTS).to_numpy()
    assert (other.select(POINTS).to_numpy() - zero) / step == pytest.approx(expected, abs=1e-5)


def test_who_wrote_which_earlier_work_never_enters_a_grade():
    course = simulate_class(30, 3, assignments=3)
    # The same ratings, but last time's best work is credited to someone else, and so on.
    strangers = course.ratings.with_columns(
        author=pl.when(assignment=2).then("author").otherwise(-pl.col("author") - 1)
    )
    assert_frame_equal(grade(course.ratings, course.scale).grades, grade(strangers, course.scale).grades)


@pytest.mark.parametrize("cheating", [pl.lit(0), pl.lit(1), (pl.col("score") - 4).clip(0)], ids=["0", "1", "less"])
def test_marking_others_down_does_not_pay(cheating):
    course = simulate_class(60, 4, seed=3)
    honest, gains, harm = grade(course.ratings, course.scale).grades, [], []
    for cheat in range(8):
        ratings = course.ratings.with_columns(score=pl.when(rater=cheat).then(cheating).otherwise("score"))
        change = grade(ratings, course.scale).grades.select("grade", "mean") - honest.select("grade", "mean")
        gains.append(change["grade"][cheat] / course.scale.span)
        harm.append(change[ratings.filter(rater=cheat)["submission"]].mean().row(0))
    assert np.mean(gains) < 0.003
    assert max(gains) < 0.01
    by_consensus, by_mean = np.mean(harm, axis=0)
    assert by_consensus / by_mean < 0.6


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("a", "x", 7)], [7]),
        ([("a", "x", 6), ("a", "y", 9), ("a", "z", 9)], [8]),
        ([("a", "x", 2), ("b", "x", 9)], [2, 9]),
        ([(work, rater, 7) for work in "abcd" for rater in "xyz"], [7] * 4),
        ([(work, rater, 10) for work in "abcd" for rater in "xyz"], [10] * 4),
    ],
    ids=["one rating", "one submission", "one rater", "identical", "all top"],
)
def test_with_nothing_to_compare_the_grade_is_the_mean(rows, expected):
    grades = grade(table(*rows), TEN).grades
    assert grades["grade"].to_list() == pytest.approx(expected)
    assert (grades["high"] > grades["low"]).all()


def test_no_rating_means_no_grade_and_zero_is_a_score():
    rows = [("blank", "x", "a", None), ("self", "b", "b", 10), ("zero", "x", "c", 0), ("zero", "c", "c", 10)]
    grades = grade(table(*rows, columns=("submission", "rater", "author", "score")), TEN).grades
    assert grades.select("submission", "grade", "ratings").rows() == [("zero", 0, 1)]
