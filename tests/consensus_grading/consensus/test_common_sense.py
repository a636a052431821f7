"""Situations that every class meets, where common sense knows the answer. Points are out of 100."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading import Scale, grade
from tests.consensus_grading.consensus.courses import TEN, classes, quick, some_checks

HUNDRED = Scale(0, 100)
seeds = st.integers(0, 10_000)
few = settings(quick, max_examples=10)


class Class:
    """Three reviews each, from raters who keep their bias from one assignment to the next."""

    def __init__(self, seed, level=80, size=60, first=0):
        self.random, self.level, self.ids = np.random.default_rng(seed), level, first + np.arange(size)
        self.bias = self.random.normal(0, 6, size)
        self.bias -= self.bias.mean()

    def assignment(self, name=0, planted=()):
        """The ratings and the true grades. The first submissions get the planted scores."""
        size = len(self.ids)
        quality, seats = self.random.normal(self.level, 8, size).clip(0, 100), self.random.permutation(size)
        rater = seats[(np.argsort(seats)[:, None] + [1, 4, 9]) % size]
        score = (quality[:, None] + self.bias[rater] + self.random.normal(0, 7, rater.shape)).round().clip(0, 100)
        for row, scores in enumerate(planted):
            score[row] = scores
        ratings = {"submission": self.ids.repeat(3), "rater": self.ids[rater.ravel()], "score": score.ravel()}
        truth = {"submission": self.ids, "score": quality}
        return [pl.DataFrame(columns).with_columns(assignment=name) for columns in (ratings, truth)]


def grades(ratings, staff=None):
    return grade(ratings, HUNDRED, staff=staff).grades


def shifted(truth, points):
    return truth.with_columns((pl.col("score") + points).clip(0, 100))


@few
@given(seeds, st.integers(70, 90))
def test_one_friend_does_not_make_empty_work_pass(seed, level):
    ratings, _ = Class(seed, level).assignment(planted=[(0, 0, 100), (50, 50, 50)])
    empty, weak = grades(ratings)["grade"][:2]
    assert empty < 45
    assert 50 <= weak <= 53 + 1e-9


@few
@given(seeds)
def test_checking_empty_work_leaves_the_rest_where_it_was(seed):
    ratings, truth = Class(seed).assignment(planted=[(0, 0, 100), (0, 100, 0), (100, 0, 0)])
    change = grades(ratings, shifted(truth[:3], -100))["grade"] - grades(ratings)["grade"]
    assert abs(change[3:].mean()) < 2


@few
@given(seeds)
def test_a_check_with_a_dropped_digit_changes_neither_the_class_nor_its_intervals(seed):
    ratings, truth = Class(seed).assignment()
    typo = truth[0].with_columns(pl.col("score") / 10)
    sound, with_typo = (grades(ratings, staff)[3:] for staff in (truth[1:4], pl.concat([typo, truth[1:4]])))
    for column in ("grade", "low", "high"):
        assert (with_typo[column] - sound[column]).abs().mean() < 1.5


@few
@given(seeds, st.integers(1, 30))
def test_a_failed_quiz_carries_little_over_to_an_essay_and_gives_way_to_its_checks(seed, checks):
    students = Class(seed)
    (essay, truth), (quiz, _) = students.assignment(0), students.assignment(1)
    ratings = pl.concat([essay, quiz.with_columns(score=100.0 * (pl.col("score") > 60))])
    failed = truth[:checks].with_columns(assignment=1, score=100.0 * (pl.col("submission") % 2))
    assert (grades(ratings, failed)["grade"] - grades(ratings)["grade"])[:60].abs().max() <= 5 + 1e-9
    own, both = (grades(ratings, staff)[6:60] for staff in (truth[:6], pl.concat([truth[:6], failed])))
    assert abs(both["grade"].mean() - own["grade"].mean()) < 2.5


@few
@given(seeds, st.sampled_from([70.0, 100.0]))
def test_an_assignment_with_one_score_for_all_keeps_it_and_does_not_hide_bias(seed, score):
    students = Class(seed)
    (essay, _), (form, _) = students.assignment(0), students.assignment(1)
    both = grades(pl.concat([essay, form.with_columns(score=score)]))
    assert both["grade"][60:].to_numpy() == pytest.approx(score, abs=0.5)
    assert both["reviewer_step"][:60].std() > 0.2 * grades(essay)["reviewer_step"].std()


@few
@given(seeds, st.sampled_from([1, 10]), st.booleans())
def test_sections_that_hardly_share_a_rater_keep_their_own_levels(seed, assignments, one_shared):
    sections = Class(seed, 85, 30), Class(seed + 1, 60, 30, first=30)
    ratings = pl.concat([section.assignment(name)[0] for name in range(assignments) for section in sections])
    consensus = grade(ratings.with_columns(pl.col("rater").replace(30, 0)) if one_shared else ratings, HUNDRED)
    move = (consensus.grades["grade"] - consensus.grades["mean"]).to_numpy().reshape(-1, 2, 30).mean((0, 2))
    assert abs(move[0] - move[1]) < (3.5 if one_shared else 1.5)
    bias = consensus.raters.group_by(pl.col("rater") < 30).agg(pl.col("bias").mean())["bias"]
    assert abs(bias[0] - bias[1]) < 2.5


@few
@given(seeds, st.integers(-25, 25))
def test_checks_leave_no_cliff_at_either_end_of_the_scale(seed, gap):
    ratings, truth = Class(seed, 70).assignment(planted=[(100, 100, 100), (100, 100, 97), (0, 0, 0), (0, 0, 3)])
    full, nearly_full, empty, nearly_empty = grades(ratings, shifted(truth[4:10], gap))["grade"][:4]
    assert 0 <= full - nearly_full <= 3
    assert empty == 0
    assert nearly_empty <= 6


@quick
@given(classes(), st.booleans())
def test_steps_are_true_and_the_step_towards_the_class_is_small(ratings, checked):
    consensus = grade(ratings, TEN, staff=some_checks(ratings) if checked else None)
    counted = (pl.col("corrected") * pl.col("weight")).sum()
    work = consensus.grades.join(consensus.reviews.group_by("submission").agg(counted), on="submission")
    assert work["corrected"].to_numpy() == pytest.approx((work["mean"] + work["reviewer_step"]).to_numpy())
    assert work["class_step"].abs().max() <= 0.5 + 1e-9


def test_the_class_step_points_to_the_class():
    work = grades(Class(0).assignment()[0]).with_columns(corrected=pl.col("mean") + pl.col("reviewer_step"))
    assert work["class_step"].abs().max() > 1
    assert (work["class_step"] * (work["corrected"] - work["corrected"].mean()) <= 1e-9).all()


@few
@given(seeds, st.integers(-10, 10))
def test_a_criterion_on_which_all_agree_keeps_its_score(seed, gap):
    ratings, truth = Class(seed, 60).assignment()
    ideas, handed_in = pl.lit("ideas").alias("criterion"), pl.lit("handed in").alias("criterion")
    cells = pl.concat([ratings.with_columns(ideas), ratings.with_columns(handed_in, score=100.0)])
    consensus = grade(cells, HUNDRED, staff=shifted(truth[:5], gap).with_columns(ideas))
    # The weakest and the strongest work can move past every score given, and then all criteria must share the move.
    inside = consensus.grades.filter(pl.col("grade") >= 100 + ratings["score"].min())
    assert len(inside) > 50
    agreed = consensus.criteria.filter(criterion="handed in").join(inside, on="submission", how="semi")
    assert agreed["grade"].to_numpy() == pytest.approx(100)
