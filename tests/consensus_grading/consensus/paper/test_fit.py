from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from consensus_grading import METHODS, Criterion, Rubric, Scale, grade
from consensus_grading.consensus.paper import fit_model
from consensus_grading.consensus.paper.likelihood import Data, Free, Parameters, Problem
from consensus_grading.consensus.paper.methods import MODELS
from consensus_grading.errors import FitError, InputError
from consensus_grading.simulation import simulate_class
from tests.support import real_data

SCALE = Scale(2, 12)
EVERY_MODEL = pytest.mark.parametrize(("bias", "easiness"), MODELS.values())
SEEDED = settings(derandomize=True, max_examples=25, deadline=None)


def panel(raters=20, items=40, seed=0, noise=1.0):
    """Most raters score most work, with linearly weighted bias. Returns the arguments of a fit, and the truth."""
    random = np.random.default_rng(seed)
    rater, item = np.nonzero(random.random((raters, items)) < 0.9)
    lean, quality = np.linspace(-0.3, 0.3, raters), random.uniform(0.05, 0.95, items)
    expected = (1 - abs(lean[rater])) * quality[item] + lean[rater].clip(0)
    return (rater, item, random.normal(2 + 10 * expected, noise).clip(2, 12), SCALE), (10 * lean, 2 + 10 * quality)


def as_table(rater, item, score, _scale):
    return pl.DataFrame({"rater": rater, "submission": item, "score": score})


@cache
def laughter():
    ratings = pl.read_csv(real_data("classes/laughter/all-14-raters.csv"))
    return *ratings.group_by("rater", "submission").agg(pl.col("score").sum()).get_columns(), Scale(6, 36)


@pytest.mark.parametrize(
    ("bias", "easiness", "printed"),
    [
        ("none", False, 3972.6799),
        ("additive", False, 3791.8770),
        ("none", True, 3936.6527),
        ("additive", True, 3796.9912),
    ],
)
@pytest.mark.parametrize("fitter", ["fixed-point", "gradient"])
def test_the_papers_tables_are_reproduced(bias, easiness, printed, fitter):
    fit = fit_model(*laughter(), bias=bias, easiness=easiness, fitter=fitter, most_competence=5)
    assert fit.aic == pytest.approx(printed, abs=1e-3)


def test_weighted_bias_beats_additive_on_the_papers_data_and_stays_on_the_scale():
    additive, weighted = (fit_model(*laughter(), bias=bias) for bias in ("additive", "weighted"))
    assert weighted.aic < additive.aic - 15
    assert additive.minimum_possible_error.max() > 1
    assert not weighted.minimum_possible_error.any()


@EVERY_MODEL
def test_the_likelihood_is_the_papers_formula_in_points(bias, easiness):
    rater, item, score, _scale = data = panel()[0]
    fit = fit_model(*data, bias=bias, easiness=easiness)
    z, b = fit.quality[item], fit.additive[rater]
    weight = np.where(b > 0, 12 - z, z - 2) / 10 if bias == "weighted" else 1
    spread = (fit.competence[rater] * fit.easiness[item]) ** -0.5
    assert fit.log_likelihood == pytest.approx(
        norm.logpdf(score, fit.multiplicative[rater] * z + weight * b, spread).sum()
    )
    assert fit.parameters == 40 * (1 + easiness) + 20 * {"none": 1, "both": 3}.get(bias, 2)
    assert fit.aic == pytest.approx(2 * fit.parameters - 2 * fit.log_likelihood)


@pytest.mark.parametrize(
    ("bias", "easiness", "fitter"),
    [(*model, "gradient") for model in MODELS.values()]
    # Powell's method takes seconds a model. These three hold every kind of parameter and bound.
    + [(*model, "derivative-free") for model in (("additive", False), ("multiplicative", False), ("weighted", True))],
)
def test_the_fitters_agree(bias, easiness, fitter):
    data = panel(raters=14, items=20)[0]
    first, other = (fit_model(*data, bias=bias, easiness=easiness, fitter=name) for name in ("fixed-point", fitter))
    assert other.log_likelihood == pytest.approx(first.log_likelihood, abs=1e-3)
    assert other.quality == pytest.approx(first.quality, abs=0.02)
    assert other.competence == pytest.approx(first.competence, rel=0.03)


def random_problem(seed, weighted):
    random = np.random.default_rng(seed)
    rater, item = np.nonzero(np.ones((3, 4)))
    low = random.uniform(-1, 1, 4)
    data = Data(rater, item, low[item] + random.random(12), low, np.ones(4))
    positive = (random.uniform(0.5, 2, size) for size in (3, 3, 4))
    values = Parameters(low + random.random(4), next(positive), random.uniform(-1, 1, 3), *positive)
    return Problem(data, weighted, Free(*(np.ones(len(part), bool) for part in values)), np.full(3, np.inf)), values


@SEEDED
@given(st.integers(0, 10**6), st.booleans())
def test_the_gradient_matches_finite_differences(seed, weighted):
    problem, values = random_problem(seed, weighted)
    analytic = problem.gradient(values, values.additive > 0)
    if weighted:
        analytic = analytic._replace(multiplicative=np.zeros(3))
    flat = values.flat()
    ahead, behind = (
        np.array([problem.log_likelihood(values.from_flat(point)) for point in flat + step * np.eye(len(flat))])
        for step in (1e-7, -1e-7)
    )
    assert np.concatenate(analytic) == pytest.approx((ahead - behind) / 2e-7, abs=1e-5)


@SEEDED
@given(st.integers(0, 10**6))
def test_weighted_bias_has_no_minimum_possible_error(seed):
    problem, values = random_problem(seed, weighted=True)
    assert not problem.minimum_possible_error(values).any()


def test_the_papers_example_of_minimum_possible_error():
    """A bias of -3 on work worth 1.5, on a scale from 1 to 10."""
    one, first = np.ones(1), np.zeros(1, int)
    data = Data(first, first, one / 9, one / 9, 9 * one)
    values = Parameters(1.5 * one / 9, one, -3 * one / 9, one, one)
    problem = Problem(data, False, Free(*[one > 0] * 5), np.inf * one)
    assert 9 * problem.minimum_possible_error(values) == pytest.approx([2.5])


def test_planted_biases_and_qualities_are_recovered():
    data, (bias, quality) = panel(items=150, noise=0.2)
    fit = fit_model(*data)
    assert fit.additive == pytest.approx(bias, abs=0.25)
    assert fit.quality == pytest.approx(quality, abs=0.25)


@pytest.mark.parametrize("fitter", ["fixed-point", "gradient"])
def test_a_partial_fix_identifies_the_model_and_a_full_one_constrains_it(fitter):
    data = panel()[0]
    plain, free = fit_model(*data, bias="none", fitter=fitter), fit_model(*data, bias="additive")
    for kind in ("quality", "additive"):
        partial = fit_model(*data, bias="additive", fitter=fitter, fix={kind: "partial"})
        assert partial.log_likelihood == pytest.approx(free.log_likelihood, abs=1e-4)
        assert getattr(partial, kind)[0] == pytest.approx(getattr(plain, kind)[0])
    for kind in ("quality", "competence", "additive", "multiplicative"):
        full = fit_model(*data, bias="both", fitter=fitter, fix={kind: "full"})
        assert getattr(full, kind) == pytest.approx(getattr(plain, kind))
        assert full.log_likelihood < fit_model(*data, bias="both").log_likelihood


def test_unlinked_groups_each_keep_their_own_level():
    (rater, item, score, _scale), other = panel()[0], panel(seed=1)[0]
    both = np.r_[rater, other[0] + 20], np.r_[item, other[1] + 40], np.r_[score, other[2]], SCALE
    assert fit_model(*both, bias="both").quality[:40] == pytest.approx(
        fit_model(rater, item, score, SCALE, bias="both").quality, abs=1e-5
    )


@pytest.mark.parametrize("method", MODELS)
def test_every_model_grades_a_full_panel_and_refuses_a_sparse_class(method):
    assert method in METHODS
    data, (_bias, quality) = panel()
    consensus = grade(as_table(*data), SCALE, method=method)
    bias, easiness = MODELS[method]
    fitted = fit_model(*data, bias=bias, easiness=easiness).quality.clip(2, 12)
    assert consensus.grades["grade"].to_numpy() == pytest.approx(fitted, abs=1e-4)
    assert np.corrcoef(fitted, quality)[0, 1] > 0.98
    assert np.isfinite(consensus.reviews.drop("assignment").to_numpy()).all()
    sparse = simulate_class(60, 3)
    penalised = grade(sparse.ratings, sparse.scale, method=method)
    assert (consensus.estimate.penalised, penalised.estimate.penalised) == (False, True)
    assert penalised.raters["competence"].is_between(0.2, 3).all()
    both = penalised.grades.join(sparse.truth, on=["assignment", "submission"])
    assert (both["grade"] - both["score"]).std() < 1.05 * (both["mean"] - both["score"]).std()


@EVERY_MODEL
def test_two_fitters_find_the_same_penalised_maximum(bias, easiness):
    sparse = simulate_class(12, 3).ratings.select("rater", "submission", "score").get_columns()
    first, second = (
        fit_model(*sparse, Scale(0, 20), bias=bias, easiness=easiness, fitter=fitter)
        for fitter in ("fixed-point", "gradient")
    )
    assert first.status == second.status == "penalised"
    assert first.quality == pytest.approx(second.quality, abs=0.002)


def test_assignments_on_different_scales_share_their_raters():
    table = as_table(*panel()[0]).with_columns(assignment=pl.col("submission") % 2)
    tenfold = pl.when(pl.col("assignment") == 1).then(10).otherwise(1)
    rubrics = {0: Rubric((Criterion("", 2, 12),)), 1: Rubric((Criterion("", 20, 120),))}
    mixed = grade(table.with_columns(pl.col("score") * tenfold), rubrics, method="paper-both").grades
    same = grade(table, SCALE, method="paper-both").grades.select(pl.col("grade") * tenfold)
    assert mixed["grade"].to_list() == pytest.approx(same["grade"].to_list())


@pytest.mark.parametrize("fitter", ["fixed-point", "gradient", "derivative-free"])
def test_a_failed_fit_gives_no_figures(fitter):
    sparse = simulate_class(8, 3).ratings.select("rater", "submission", "score").get_columns()
    collapsed = fit_model(*sparse, Scale(0, 20), fitter=fitter, plain=True)
    unfinished = fit_model(*panel()[0], fitter=fitter, most_rounds=1)
    for fit, cause in ((collapsed, "collapsed"), (unfinished, "did not converge")):
        for figure in ("quality", "aic"):
            with pytest.raises(FitError, match=cause):
                getattr(fit, figure)


@EVERY_MODEL
@pytest.mark.parametrize("score", [[7.0], [7.0] * 4, [2.0, 2.0, 12.0, 12.0], [12.0, 2.0, 12.0, 2.0]])
@pytest.mark.filterwarnings("error")
def test_tiny_classes_never_give_nonsense(bias, easiness, score):
    fit = fit_model([0, 1, 0, 1][: len(score)], [0, 0, 1, 1][: len(score)], score, SCALE, bias=bias, easiness=easiness)
    assert np.isfinite([fit.aic, *fit.quality]).all()


@pytest.mark.parametrize(
    ("score", "options", "message"),
    [
        ([3, 13], {}, "between 2 and 12"),
        ([3], {}, "one reviewer and one submission"),
        ([np.nan, np.nan], {}, "no peer ratings"),
        ([3, 4], {"bias": "linear"}, "not one of"),
        ([3, 4], {"fix": {"quality": "some"}}, "not one of"),
        ([3, 4], {"most_competence": 0}, "above zero"),
    ],
)
def test_bad_input_is_named(score, options, message):
    with pytest.raises(InputError, match=message):
        fit_model(["a", "b"], ["x", "x"], score, SCALE, **options)


def test_derivative_free_fitting_refuses_a_large_class():
    with pytest.raises(InputError, match="at most 400"):
        fit_model(*panel(items=400)[0], fitter="derivative-free")
