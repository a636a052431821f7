import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading.comments import centroid_deviation
from consensus_grading.comments.centroids import MAX_GROUPS, SMALLEST_GROUP, bin_values
from consensus_grading.errors import InputError


def test_without_lengths_it_is_the_papers_distance():
    vectors, groups = np.random.default_rng(0).normal(size=(60, 5)), np.arange(60) % 3
    centroids = np.array([vectors[groups == group].mean(axis=0) for group in range(3)])
    found = centroid_deviation(vectors, groups)
    np.testing.assert_allclose(found.deviation, np.linalg.norm(vectors - centroids[groups], axis=1))
    np.testing.assert_allclose(found.centroids.to_numpy()[:, 4:], centroids)
    assert set(np.flatnonzero(found.unusual(0.1))) == set(np.argsort(-found.deviation)[:6])
    with pytest.raises(InputError):
        found.unusual(2)


def test_short_comments_are_not_the_unusual_ones():
    rng = np.random.default_rng(0)
    words = rng.integers(2, 80, 3000)
    vectors = (1 + rng.normal(size=(3000, 5))) / np.sqrt(words)[:, None]
    vectors[0], words[0] = [1.5, -1, 0, 0, 0], 70
    found = centroid_deviation(vectors, rng.integers(0, 5, 3000), words)
    assert np.mean(words[found.unusual(0.1)] < np.quantile(words, 0.2)) < 0.28
    assert found.unusual()[0]
    assert found.unusual().mean() < 0.01


@pytest.mark.parametrize("count", [0, 1, 4, 8, 40])
def test_identical_or_few_comments_raise_no_flag(count):
    vectors = np.vstack([np.full((count, 5), 1.3), np.full((1, 5), np.nan)])
    found = centroid_deviation(vectors, np.arange(count + 1) % 4, np.full(count + 1, 7))
    assert not found.unusual().any()
    assert np.isnan(found.deviation[-1])
    assert np.isfinite(found.deviation).sum() == (count if count > 4 else 0)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 400), st.integers(1, 200), st.integers(0, 99))
def test_groups_are_ordered_few_and_large_enough(count, levels, seed):
    values = np.sort(np.random.default_rng(seed).binomial(levels, 0.8, count)).astype(float)
    group = bin_values(values)
    sizes = np.bincount(group)
    assert set(np.diff(group)) <= {0, 1}
    assert not np.diff(group)[np.diff(values) == 0].any()
    assert len(sizes) <= MAX_GROUPS
    assert len(sizes) == 1 or sizes.min() >= SMALLEST_GROUP
