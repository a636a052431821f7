import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from consensus_grading.consensus import habits
from tests.consensus_grading.consensus.courses import quick


@quick
@given(st.integers(0, 1000), st.integers(0, 30), st.floats(0, 1), st.floats(0.03, 0.4))
def test_the_closed_form_agrees_with_numerical_integration(seed, reviews, taper, width):
    random = np.random.default_rng(seed)
    quality, precision = random.random(reviews), random.uniform(30, 150, reviews)
    gap = random.normal(random.normal(0, 0.08), 0.1, reviews)
    totals = habits.evidence(gap, quality, precision).sum(1, keepdims=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(habits, "STEADINESS", 1e12)  # The rater's noise is then known.
        found = habits.infer_habits(totals, width, taper, 0.3)

    bias = np.linspace(-3, 3, 12001)
    errors = gap[:, None] - bias / 2 - taper * np.outer(0.5 - quality, abs(bias))
    log_chance = -(precision @ errors**2 + (bias / width) ** 2) / 2
    chance = np.exp(log_chance - log_chance.max())
    chance /= chance.sum()
    expected = [chance @ value for value in (bias, abs(bias), bias * abs(bias), bias**2)]
    assert np.ravel([found.bias, found.size, found.signed_square, found.square]) == pytest.approx(expected, abs=2e-5)
    effect = bias / 2 + taper * abs(bias) * (0.5 - 0.8)
    assert found.doubt(np.array([0.8]), 0) == pytest.approx(chance @ effect**2 - (chance @ effect) ** 2, abs=2e-5)
