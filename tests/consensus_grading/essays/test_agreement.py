import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from consensus_grading import Scale
from consensus_grading.essays.agreement import agreement, kappa


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)), max_size=30))
def test_kappa_is_cohens(pairs):
    first, second = np.array([*pairs, (0, 1), (9, 9)]).T
    expected = cohen_kappa_score(first, second, labels=range(11), weights="quadratic")
    assert kappa(first, second, Scale(0, 10)) == pytest.approx(expected)
    assert kappa(first / 10, second / 10, Scale(0, 1)) == pytest.approx(expected)


def test_useful_takes_both_agreement_and_enough_essays():
    scores, scale = np.random.default_rng(0).uniform(0, 10, 100), Scale(0, 10)
    assert agreement(scores, scores, scale).useful
    assert not agreement(scores[:20], scores[:20], scale).useful
    assert not agreement(scores, scores[::-1], scale).useful
    assert not agreement(np.ones(50), np.ones(50), scale).useful
