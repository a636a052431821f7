import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from consensus_grading import Scale
from consensus_grading.errors import InputError
from consensus_grading.essays import blend, corpus, learners, sweep
from consensus_grading.essays.options import LEARNERS, STRATEGIES
from consensus_grading.essays.scoring import TooFewEssays, score_essays
from consensus_grading.essays.simulate import plant_bias, simulate_essays
from consensus_grading.essays.summary import findings

SCALE = Scale(0, 10)
ESSAYS = simulate_essays(60, SCALE)
RATED = plant_bias(ESSAYS, SCALE).head(40).with_columns(assignment=pl.int_range(40) % 3)


@pytest.fixture(autouse=True)
def short_sweep(monkeypatch):
    monkeypatch.setattr(sweep, "ALPHAS", (0.0, 0.3))


@pytest.mark.parametrize("language", ["en", "pt"])
def test_learns_real_scores_and_not_shuffled_ones(language):
    essays = simulate_essays(80, SCALE, language)
    assert score_essays(essays, SCALE, language).agreement.kappa > 0.6
    shuffled = score_essays(essays.with_columns(pl.col("score").shuffle(1)), SCALE, language)
    assert shuffled.agreement.kappa < 0.15
    assert "too little to learn from" in " ".join(findings(shuffled))


@pytest.mark.parametrize(
    "choices", [{}, {"learner": "svr"}, *({"alpha": 0.3, "drop_by": name} for name in STRATEGIES)], ids=str
)
def test_a_score_never_reaches_its_own_prediction(choices):
    """The last essay is a copy of the first, so their scores change together."""
    copy = RATED.head(1).with_columns(pl.col("text").str.to_uppercase(), submission=pl.lit("copy"))
    essays = pl.concat([RATED, copy])
    changed = essays.with_columns(essays["score"].scatter([0, 40], 10.0))
    before, after = (
        score_essays(table, SCALE, **choices).essays["predicted"].to_numpy() for table in (essays, changed)
    )
    assert after[[0, 40]] == pytest.approx(before[[0, 40]], abs=1e-6)
    assert abs(after - before).max() > 0.05


def test_leave_one_out_predictions_do_not_follow_the_score():
    random = np.random.default_rng(0)
    design = np.column_stack([random.normal(size=(300, 100)) / 10, np.ones(300)])
    noise = random.normal(size=300)
    fit = blend._fit(design, np.zeros(100, int), np.arange(300) % 60, 60, noise)
    assert np.corrcoef(fit.left_out, noise)[0, 1] < 0.1


def test_every_learner_learns_and_is_compared():
    table = score_essays(ESSAYS, SCALE, compare=True).learners
    assert tuple(table["learner"]) == LEARNERS
    assert table["kappa"].min() > 0.5


def test_more_essays_than_landmarks(monkeypatch):
    monkeypatch.setattr(corpus, "LANDMARKS", 20)
    monkeypatch.setattr(corpus, "CHUNK", 25)
    monkeypatch.setattr(learners, "LANDMARKS", 20)
    monkeypatch.setattr(learners, "KERNEL_SAMPLE", 20)
    assert all(score_essays(ESSAYS, SCALE, learner=name).agreement.kappa > 0.5 for name in ("blend", "svr"))


def test_row_order_is_kept_and_changes_nothing():
    forwards, backwards = (score_essays(table, SCALE).essays for table in (RATED, RATED.reverse()))
    assert forwards["submission"].equals(RATED["submission"])
    assert_frame_equal(forwards, backwards.reverse())


def test_an_unscored_essay_is_predicted_and_not_trained_on():
    result = score_essays(ESSAYS.with_columns(ESSAYS["score"].clone().scatter(3, None)), SCALE)
    row = result.essays.row(3, named=True)
    assert (row["misalignment"], row["kept"], len(result.training_set)) == (None, False, 59)
    assert row["predicted"] == pytest.approx(ESSAYS["score"][3], abs=2.5)


def test_telling_assignments_apart_is_not_usefulness():
    level = pl.int_range(60) % 2
    result = score_essays(
        ESSAYS.with_columns(assignment=level, score=pl.col("score").shuffle(1) / 3 + 6 * level), SCALE
    )
    assert result.agreement.kappa > 0.8
    assert not result.within_assignments.useful


def test_equal_scores_and_texts_without_words():
    assert set(score_essays(ESSAYS.head(12).with_columns(score=7), SCALE).essays["predicted"]) == {7}
    numbers = ESSAYS.head(12).with_columns(text=pl.Series([None, "", *map(str, range(10))]))
    assert score_essays(numbers, SCALE).essays["predicted"].is_between(0, 10).all()


def test_alpha_drops_its_share_and_only_ratings_with_comments():
    essays = RATED.with_columns(comment=pl.when(pl.int_range(40) >= 10).then("comment"))
    result = score_essays(essays, SCALE, alpha=0.2)
    assert result.essays["kept"].head(10).all()
    assert result.essays["kept"].sum() == len(result.training_set) == 34


def test_the_sweep_finds_a_gain_only_where_there_is_bias(monkeypatch):
    essays = simulate_essays(240, SCALE)
    staff = essays.head(48)
    monkeypatch.setattr(corpus, "COMPONENTS", 20)
    biased, fair = (
        score_essays(plant_bias(essays, SCALE, share=share, trace="contradicting"), SCALE, staff=staff, sweep=True)
        for share in (0.35, 0)
    )
    gain = dict(biased.sweep.filter(alpha=0.3).select("strategy", "gain").iter_rows())
    assert gain["flags"] > max(gain["random"], 0) + 0.02
    assert not fair.sweep["helps"].any()
    assert "Keep them all" in findings(fair)[-1]


def test_the_sweep_never_trains_on_a_staff_graded_essay():
    staff = ESSAYS.head(12)
    changed = ESSAYS.with_columns(ESSAYS["score"].clone().scatter(range(12), 0.0))
    before, after = (score_essays(table, SCALE, staff=staff, sweep=True).sweep for table in (ESSAYS, changed))
    assert_frame_equal(before, after)
    assert set(before["strategy"]) == {"misalignment", "random"}


@pytest.mark.parametrize(
    ("essays", "choices", "message"),
    [
        (pl.concat([ESSAYS, ESSAYS.head(1)]), {}, "Rows 1, 61: An essay is listed more than once"),
        (ESSAYS.with_columns(score=11), {}, "outside the scale"),
        (ESSAYS.drop("text"), {}, 'lacks the column "text"'),
        (ESSAYS.head(1).with_columns(text=pl.lit("a" * 200_001)), {}, "Row 1: The text is longer"),
        (ESSAYS.sample(100_001, with_replacement=True), {}, "at most 100,000 essays"),
        (ESSAYS, {"language": "fr"}, "English and Portuguese"),
        (ESSAYS, {"alpha": float("nan")}, "Alpha is a share"),
        (ESSAYS, {"alpha": 0.1}, "needs raters' comments"),
        (ESSAYS, {"sweep": True, "staff": ESSAYS.head(3)}, "at least 10 essays"),
        (ESSAYS, {"staff": pl.DataFrame({"submission": ["x"], "score": [1]})}, "none of the essays"),
        (ESSAYS, {"prompts": pl.DataFrame({"assignment": ["x"], "prompt": ["y"]})}, "None of the prompts"),
    ],
)
def test_bad_input_names_its_cause(essays, choices, message):
    with pytest.raises(InputError, match=message):
        score_essays(essays, SCALE, **choices)


@pytest.mark.parametrize("essays", [ESSAYS.head(9), ESSAYS.clear(), ESSAYS.with_columns(text=pl.lit("The same."))])
def test_too_few_essays(essays):
    with pytest.raises(TooFewEssays):
        score_essays(essays, SCALE)
