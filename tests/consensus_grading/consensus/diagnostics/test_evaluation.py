import numpy as np
import polars as pl
import pytest

from consensus_grading import Criterion, Rubric, Scale, grade
from consensus_grading.consensus.diagnostics import criterion_bias, evaluate, rater_report
from consensus_grading.consensus.diagnostics.checks import check_progress
from consensus_grading.consensus.diagnostics.evaluation import accuracy
from consensus_grading.simulation import simulate_class

WORK = ["assignment", "submission"]
COURSE = simulate_class(60, 4, 2)
TRUTH = COURSE.truth.drop("author").sample(fraction=1, shuffle=True, seed=0)


@pytest.mark.parametrize("method", ["consensus", "median"])
def test_a_held_out_grade_is_the_one_given_without_that_check(method):
    staff = TRUTH.head(7).with_columns(pl.col("score") * 0.8)
    unseen = grade(COURSE.ratings, COURSE.scale, staff=staff, method=method).held_out
    assert len(unseen) == 7
    for row in unseen.iter_slices(1):
        without = grade(COURSE.ratings, COURSE.scale, staff=staff.join(row, WORK, "anti"), method=method).grades
        figures = "grade", "low", "high", "mean"
        assert row.select(figures).row(0) == pytest.approx(without.join(row, WORK, "semi").select(figures).row(0))


def test_marks_that_are_staffs_own_flatter_no_method():
    rubric = Rubric((Criterion("peers", 0, 20), Criterion("own", 0, 80, by_staff=True)))
    checks, marks = TRUTH.head(12), TRUTH.with_columns(criterion=pl.lit("own"))
    staff = pl.concat([checks.with_columns(criterion=pl.lit("peers")), marks])
    mixed = grade(COURSE.ratings.with_columns(criterion=pl.lit("peers")), rubric, staff=staff)
    assert accuracy(mixed.held_out) == pytest.approx(
        accuracy(grade(COURSE.ratings, COURSE.scale, staff=checks).held_out)
    )


def test_the_range_of_the_share_holds_the_true_share_about_nine_times_in_ten():
    random, hits = np.random.default_rng(0), []
    for _ in range(200):
        shared, ours, plain = random.normal(size=(3, 25))
        errors = {"grade": 0.8 * (shared + ours), "mean": shared + plain}
        found = accuracy(pl.DataFrame(errors).with_columns(staff=0.0, span=10.0, low=-1.0, high=1.0))
        hits.append(found["share_low"] <= 0.8 <= found["share_high"])
    assert 0.85 <= np.mean(hits) <= 0.96


@pytest.mark.filterwarnings("error")
def test_a_unanimous_class_has_no_error_and_no_share():
    ratings = pl.DataFrame({"submission": [1, 1, 2, 2], "rater": [1, 2, 1, 2], "score": [7.0] * 4})
    table = evaluate(grade(ratings, Scale(0, 10), staff=ratings.select("submission", "score").unique()))
    assert table["error"].to_list() == pytest.approx([0, 0], abs=0.001)
    assert table["share_of_mean"].null_count() == 2


def test_checks_narrow_the_class_average_and_a_class_far_off_needs_more():
    first = TRUTH["assignment"][0]
    truth, needed = TRUTH.filter(assignment=first), {}
    for factor in (1, 0.6):
        staff = truth.with_columns(pl.col("score") * factor)
        steps = [check_progress(grade(COURSE.ratings, COURSE.scale, staff=staff.head(n)), first) for n in range(13)]
        needed[factor] = next(step.checks for step in steps if step.enough)
        assert steps[-1].high - steps[-1].low < 0.8 * (steps[0].high - steps[0].low)
        assert steps[-1].low < staff["score"].mean() < steps[-1].high
    assert 3 <= needed[1] < needed[0.6] <= 10


def test_bias_is_found_on_the_criterion_that_has_it():
    scores = pl.DataFrame(
        [
            ("", work, name, rater, 5.0 - 2 * (rater == "a" and name == "style"))
            for work in range(3)
            for name in ("ideas", "style")
            for rater in ("a", "b", None)
        ]
        + [("", 9, "ideas", "a", 0.0)],
        [*WORK, "criterion", "rater", "score"],
        orient="row",
    )
    assert criterion_bias(scores).select("rater", "criterion", "ratings", "bias").rows() == [
        ("a", "ideas", 3, 0),
        ("a", "style", 3, -2),
        ("b", "ideas", 3, 0),
        ("b", "style", 3, 1),
    ]


def test_a_label_agrees_with_the_courses_gap_and_an_equal_bias_without_one_says_why():
    course = simulate_class(150, 4, 2)
    report = rater_report(grade(course.ratings, course.scale), course.ratings["assignment"][0])
    labelled = report.drop_nulls("label")
    assert ((labelled["course_gap"] > 0) == (labelled["label"] == "lenient")).all()
    assert set(labelled.select("ratings", "course_ratings", "why_no_label").rows()) == {(4, 8, None)}
    as_large = report.filter(pl.col("label").is_null(), pl.col("bias").abs() >= labelled["bias"].abs().min())
    assert len(as_large) > 0 == as_large["why_no_label"].null_count()
