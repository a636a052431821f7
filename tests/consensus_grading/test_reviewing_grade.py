import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.reviewing_grade import SETTINGS, SHORTCUTS, simulate
from consensus_grading import Scale
from consensus_grading.reviewing_grade import helpfulness, order_agreement, reviewing_grades

SCALE = Scale(0, 10)


def reviews_of(*scores):
    """Each argument is one rater's scores for works 0, 1, 2 and so on."""
    rows = [(rater, work, score, score) for rater, row in enumerate(scores) for work, score in enumerate(row)]
    columns = {"rater": pl.Int64, "submission": pl.Int64} | dict.fromkeys(("score", "corrected"), pl.Float64)
    return pl.DataFrame(rows, columns, orient="row")


def by_rater(table):
    return dict(table.iter_rows())


def votes_of(*rows):
    return pl.DataFrame(rows, ["rater", "submission", "value", "strict"], orient="row")


@pytest.mark.parametrize("name", ["ordinary, 4 reviews", "very generous (+30%)", "60% take a shortcut"])
def test_honest_effort_earns_more_than_any_shortcut(name):
    table = pl.concat(simulate(seed, students=200, **SETTINGS[name]) for seed in (1, 2))
    means = by_rater(table.group_by("strategy").agg(pl.col("share").mean()))
    assert means["honest"] > max(means[shortcut] for shortcut in SHORTCUTS) + 0.05


def test_a_steady_habit_costs_nothing_and_one_score_for_all_does():
    found = by_rater(
        order_agreement(reviews_of([3, 5, 7, 9], [4, 5, 8, 9], [1, 3, 5, 7], [3, 6, 7, 9], [6] * 4), SCALE)
    )
    assert found[2] == found[0] == 1
    assert found[4] < 0.3


def test_equal_scores_for_equal_work_lose_nothing():
    assert set(order_agreement(reviews_of([8] * 4, [8] * 4, [8] * 4), SCALE)["order_agreement"]) == {1}


def test_a_lone_reviewer_whom_staff_bear_out_is_right():
    reviews = reviews_of([2, 5, 8], [7, 6, 5], [7, 6, 5])
    checked = reviews.with_columns(staff=pl.col("submission") * 3.0 + 2)
    assert by_rater(order_agreement(reviews, SCALE))[0] == 0.25
    assert by_rater(order_agreement(checked, SCALE))[0] == 1


@pytest.mark.parametrize("others", [[[4, 6, 7]], [[5, 6, 8]], [[4, 6, 7], [3, 7, 8]]])
def test_one_classmates_wild_score_costs_a_reviewer_in_the_right_order_nothing(others):
    assert by_rater(order_agreement(reviews_of([4, 6, 7], [10, 6, 7], *others), SCALE))[0] == 1


def test_one_classmates_word_against_theirs_costs_little():
    assert by_rater(order_agreement(reviews_of([4, 6, 7], [10, 6, 7]), SCALE))[0] > 0.8


def test_the_same_disagreement_costs_more_as_more_reviewers_bear_it_out():
    found = [by_rater(order_agreement(reviews_of([8, 5, 2], *[[2, 5, 8]] * n), SCALE))[0] for n in (1, 2, 3)]
    assert found[0] > found[1] > found[2] == 0


def test_nothing_to_review_is_full_marks_and_a_missing_review_costs_its_share():
    counts = pl.DataFrame({"rater": [0, 1, 2], "asked": [0, 4, 4], "done": [0, 3, 0]})
    assert reviewing_grades(counts, reviews_of(), SCALE).sort("rater")["share"].to_list() == [1, 0.75, 0]


def test_spite_does_not_count():
    strict = [(0, work, 0.0, True) for work in range(3)]
    against_all = [(rater, work, 0.0, False) for rater in (1, 2) for work in (10, 11)]
    one_enemy = [(3, 20, 0.0, False), (3, 21, 1.0, False)]
    unhelpful = [(4, work, 0.0, False) for work in (30, 31, 32, 33)]
    assert by_rater(helpfulness(votes_of(*strict, *against_all, *one_enemy, *unhelpful))) == {3: 1, 4: 0.25}


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.lists(st.integers(0, 10), max_size=5), min_size=1, max_size=5))
def test_every_grade_is_a_share_that_finishing_keeps_above_half(scores):
    counts = pl.DataFrame({"rater": range(len(scores)), "asked": map(len, scores), "done": map(len, scores)})
    assert reviewing_grades(counts, reviews_of(*scores), SCALE)["share"].is_between(0.5, 1).all()
