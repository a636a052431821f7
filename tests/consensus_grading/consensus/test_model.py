import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from consensus_grading import Scale, grade
from consensus_grading.consensus import model
from consensus_grading.consensus.arrays import Groups
from consensus_grading.consensus.design import Reviews
from consensus_grading.consensus.links import linked_groups
from consensus_grading.consensus.priors import Priors
from consensus_grading.simulation import simulate_class
from tests.consensus_grading.consensus.courses import TEN, classes, coverage, error, quick
from tests.support import real_data

GAP = ("course_level", "assignment_level", "assignment_slope", "staff_noise")
REAL_CLASSES = {"laughter": (1, 6), "mooc": (0, 25), "rpg": (0, 10), "scpa-a": (0, 10), "scpa-c": (0, 10)}


@pytest.mark.parametrize(("world", "most"), [("weighted", 0.82), ("lazy", 0.75), ("additive", 0.85), ("fair", 1.02)])
def test_error_in_simulation(world, most):
    course = simulate_class(3000, 4, world=world)
    grades = grade(course.ratings, course.scale).grades
    assert error(grades, course.truth) / error(grades, course.truth, "mean") < most


@pytest.mark.parametrize("world", ["weighted", "lazy", "additive", "fair"])
def test_the_peers_own_variance_is_calibrated(world):
    course, staff_see_the_truth = simulate_class(3000, 4, world=world), dict.fromkeys(GAP, 0)
    grades = grade(course.ratings, course.scale, priors=Priors(**staff_see_the_truth)).grades
    assert 0.83 <= coverage(grades, course.truth) <= 0.95


def test_error_and_intervals_on_real_classes():
    shares, inside = [], []
    for name, scale in REAL_CLASSES.items():
        ratings, reference = (pl.read_csv(real_data(f"classes/{name}/{file}.csv")) for file in ("ratings", "reference"))
        truth = reference.group_by("submission").agg(pl.col("score").sum())
        grades = grade(ratings, Scale(*scale)).grades
        shares.append(error(grades, truth) / error(grades, truth, "mean"))
        inside.append(coverage(grades, truth))
    assert max(shares) <= 1.02
    assert np.exp(np.log(shares).mean()) <= 0.90
    assert min(inside) >= 0.75
    assert 0.85 <= np.mean(inside) <= 0.97


@quick
@given(classes())
def test_the_fit_ends_where_it_would_settle(ratings):
    stopped = grade(ratings, TEN)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "TOLERANCE", 1e-8)
        settled = grade(ratings, TEN)
    assert stopped.convergence.converged
    assert settled.convergence.converged
    assert stopped.grades["grade"].to_numpy() == pytest.approx(settled.grades["grade"].to_numpy(), abs=0.01)


def test_two_raters_who_share_all_the_work_settle_on_their_difference():
    random = np.random.default_rng(0)
    quality = random.normal(5, 1, 2000)
    scores = (quality + random.normal([[1], [-1]], [[0.3], [0.6]], (2, 2000))).clip(0, 10)
    ratings = {"submission": np.tile(np.arange(2000), 2), "rater": np.repeat([0, 1], 2000), "score": scores.ravel()}
    consensus = grade(pl.DataFrame(ratings), TEN)
    assert consensus.convergence.converged
    assert consensus.raters["bias"].to_numpy() == pytest.approx([1, -1], abs=0.1)


def test_a_fit_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(model, "MAX_ITERATIONS", 2)
    course = simulate_class(40, 3)
    iterations, change, converged = grade(course.ratings, course.scale).convergence
    assert (iterations, converged) == (2, False)
    assert change > model.TOLERANCE


def test_propagation_agrees_with_the_exact_posterior_where_that_is_normal():
    ratings = simulate_class(200, 4, world="additive").ratings
    item, rater, score = ratings["submission"].to_numpy(), ratings["rater"].to_numpy(), ratings["score"].to_numpy() / 20
    reviews = Reviews(score, Groups(item), Groups(rater), Groups(np.zeros(200, int)), np.zeros(200, bool))
    hyper = model.Hyperparameters(np.sqrt([0.02]), 0.5)
    found = model.propagate(reviews, np.ones(800), hyper, Priors(competence_weight=1e12))

    design = np.hstack([np.eye(200)[item], np.eye(200)[rater]])
    covariance = np.linalg.inv(design.T @ design / 0.01 + np.diag(np.repeat([0, 100], 200)))
    mean = covariance @ design.T @ score / 0.01
    assert found.quality == pytest.approx(mean[:200].clip(0, 1), abs=1e-3)
    assert found.raters.bias == pytest.approx(mean[200:], abs=1e-3)
    assert found.raters.bias_variance == pytest.approx(covariance.diagonal()[200:], rel=0.05)


@quick
@given(st.integers(0, 1000), st.integers(1, 300))
def test_linked_groups_are_the_connected_components(seed, reviews):
    rater, item = np.random.default_rng(seed).integers(0, 100, (2, reviews))
    expected = connected_components(coo_array((np.ones(reviews), (rater, item + 100)), shape=(200, 200)))[1][rater]
    found = linked_groups(rater, item)
    assert len(set(zip(found, expected, strict=True))) == len(set(expected)) == found.max() + 1 == len(set(found))


def test_earlier_assignments_sharpen_the_latest():
    course = simulate_class(100, 4, assignments=5)
    pooled = grade(course.ratings, course.scale).grades.filter(assignment=4)
    alone = grade(course.ratings.filter(assignment=4), course.scale).grades
    assert error(pooled, course.truth) < 0.9 * error(alone, course.truth)


def test_planted_bias_and_noise_are_found():
    course = simulate_class(200, 4, assignments=6)
    found = grade(course.ratings, course.scale).raters.join(course.raters, on="rater", suffix="_true")
    lean = found["bias_true"].to_numpy()
    effect = 20 * lean * np.where(lean > 0, 1 - 0.68, 0.68)
    assert np.corrcoef(found["bias"], effect)[0, 1] > 0.93
    assert np.mean((found["bias_low"].to_numpy() <= effect) & (effect <= found["bias_high"].to_numpy())) > 0.8
    assert np.corrcoef(np.log(found["competence"]), np.log(found["noise"]))[0, 1] < -0.8
    assert found["competence"].median() == pytest.approx(1)


def test_raters_who_give_everyone_full_marks_hardly_count():
    course = simulate_class(100, 4, world="lazy")
    reviews = grade(course.ratings, course.scale).reviews.join(course.raters, on="rater")
    assert reviews.filter("lazy")["weight"].median() < 0.03


def test_a_run_of_full_marks_does_not_discount_the_same_raters_low_score():
    course = simulate_class(60, 3, world="fair")
    works = course.ratings.filter(rater=0)["submission"]
    score = pl.when(pl.col("rater") != 0).then("score").when(submission=works[0]).then(2).otherwise(20)
    reviews = grade(course.ratings.with_columns(score=score), course.scale).reviews
    assert reviews.filter(rater=0, submission=works[0])["weight"].item() > 0.15


def test_a_clearly_biased_raters_scores_are_corrected_the_other_way():
    course = simulate_class(100, 4, assignments=4)
    consensus = grade(course.ratings, course.scale)
    reviews = consensus.reviews.join(consensus.raters.filter(pl.col("bias").abs() > 1.5), on="rater")
    assert len(reviews) > 200
    assert ((reviews["corrected"] - reviews["score"]) * reviews["bias"] <= 1e-9).all()


def test_ratings_without_a_rater_are_each_from_an_unknown_one():
    ratings = simulate_class(30, 3).ratings.drop("author")
    cells = pl.concat([ratings.with_columns(criterion=pl.lit(name)) for name in ("ideas", "style")])
    consensus = grade(cells.drop("rater"), Scale(0, 20))
    assert consensus.grades["grade"].equals(consensus.grades["mean"])
    assert consensus.grades["ratings"].to_list() == [3] * 30
    assert consensus.reviews["score"].sort().to_list() == (2 * ratings["score"]).sort().to_list()
    assert consensus.reviews["rater"].null_count() == 90
    assert consensus.raters.is_empty()


def test_unknown_raters_mix_with_known_ones():
    course = simulate_class(30, 3)
    known = pl.when(pl.col("rater") < 20).then("rater")
    unknown = grade(course.ratings.with_columns(rater=known), course.scale)
    invented = grade(course.ratings.with_columns(rater=known.fill_null(100 + pl.int_range(90))), course.scale)
    assert unknown.grades["grade"].to_numpy() == pytest.approx(invented.grades["grade"].to_numpy())
    assert unknown.raters["rater"].to_list() == list(range(20))


def practice_table(course, shift=0):
    samples = pl.DataFrame({"submission": [-1, -2, -3, -4], "staff_score": [8.0, 11, 13, 15]})
    rows, share = course.raters.join(samples, how="cross"), pl.col("staff_score") / 20
    score = 20 * ((1 - pl.col("bias").abs()) * share + pl.col("bias").clip(0)) + shift
    return rows.with_columns(assignment=0, score=score.round().clip(0, 20))


def test_practice_teaches_each_raters_bias_and_gets_no_grade():
    course = simulate_class(150, 3)
    without = grade(course.ratings, course.scale).grades
    taught = grade(course.ratings, course.scale, practice=practice_table(course)).grades
    assert taught["submission"].equals(without["submission"])
    assert error(taught, course.truth) < 0.93 * error(without, course.truth)


def test_practice_sets_the_level_of_a_generous_class_and_narrows_its_intervals():
    course = simulate_class(150, 3, generosity=0.15)
    without, taught = (grade(course.ratings, course.scale, practice=rows) for rows in (None, practice_table(course, 3)))
    assert error(taught.grades, course.truth) < 0.7 * error(without.grades, course.truth)
    assert taught.assignments["checks"].item() == 0
    assert -3.5 < taught.assignments["class_shift"].item() < -1.5
    before, after = (
        (each.grades["high"] - each.grades["low"]).filter(without.grades["high"] < 20) for each in (without, taught)
    )
    assert after.mean() < before.mean()


@pytest.mark.parametrize("method", ["consensus", "median", "paper-none"])
def test_practice_may_come_from_other_raters_and_other_assignments(method):
    course = simulate_class(12, 11, world="fair")
    practice = practice_table(course).with_columns(pl.col("rater") + 6, assignment=1)
    consensus = grade(course.ratings, course.scale, practice=practice, method=method)
    assert [len(table) for table in (consensus.grades, consensus.raters, consensus.reviews)] == [12, 12, 132]
    assert consensus.assignments["assignment"].to_list() == [0]
