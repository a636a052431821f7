from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading.allocation import Pool, allocate
from consensus_grading.consensus.links import linked_groups

quick = settings(derandomize=True, max_examples=120, deadline=None)
seeds = st.integers(0, 10_000)


def class_of(students, each, **more):
    """Student `n` wrote work `n`."""
    barred = [(n, n) for n in range(students)] + more.pop("barred", [])
    return Pool(range(students), more.pop("owed", dict.fromkeys(range(students), each)), barred, **more)


def outcome(pool, allocation):
    kept = [(rater, allocation.moved.get((rater, work), work)) for rater, work in pool.movable]
    pairs = [*pool.fixed, *kept, *allocation.added, *allocation.extra]
    assert len(set(pairs)) == len(pairs)
    assert not set(pairs) & set(pool.barred)
    return pairs


def loads(pairs, side):
    return set(Counter(pair[side] for pair in pairs).values())


def groups(pairs):
    return len(set(linked_groups(*np.array(pairs).T)))


@quick
@given(st.integers(2, 40), st.integers(1, 6), seeds, st.booleans())
def test_everyone_gives_and_gets_the_same_number_and_raters_are_connected(students, each, seed, informed):
    pool = class_of(students, each, competence={n: n for n in range(students)} if informed else {})
    pairs = outcome(pool, allocate(pool, each, seed))
    possible = min(each, students - 1)
    assert len(pairs) == students * possible
    assert loads(pairs, 0) == loads(pairs, 1) == {possible}
    assert possible < 2 or groups(pairs) == 1


@quick
@given(st.lists(st.integers(1, 4), min_size=8, max_size=20), st.integers(2, 4), seeds)
def test_teams_of_any_size_get_level_numbers_and_never_their_own(sizes, each, seed):
    own = list(enumerate(team for team, size in enumerate(sizes) for _ in range(size)))
    pool = Pool(range(len(sizes)), {rater: each for rater, _ in own}, own)
    pairs = outcome(pool, allocate(pool, each, seed))
    assert loads(pairs, 0) == {each}
    assert max(loads(pairs, 1)) - min(loads(pairs, 1)) <= 1


@quick
@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=8), seeds)
def test_must_not_pairs_hold_without_upsetting_the_balance(apart, seed):
    pool = class_of(12, 3, barred=[*apart, *((b, a) for a, b in apart)])
    pairs = outcome(pool, allocate(pool, 3, seed))
    assert loads(pairs, 0) == loads(pairs, 1) == {3}


@quick
@given(st.integers(6, 30), st.integers(1, 6), seeds)
def test_latecomers_are_fitted_in_by_moving_unopened_reviews(students, late, seed):
    before = allocate(class_of(students, 3), 3, seed).added
    owed = dict.fromkeys(range(students, students + late), 3)
    pool = class_of(students + late, 3, owed=owed, movable=before, spare=dict.fromkeys(range(students), 2))
    allocation = allocate(pool, 3, seed)
    pairs = outcome(pool, allocation)
    assert loads(pairs, 0) == loads(pairs, 1) == {3}
    assert not allocation.extra
    assert groups(pairs) == 1


@pytest.mark.parametrize("late", [1, 2, 4, 9])
def test_latecomers_get_reviewers_and_stay_comparable_when_everyone_else_has_finished(late):
    before = allocate(class_of(20, 3), 3, 0).added
    owed = dict.fromkeys(range(20, 20 + late), 3)
    pool = class_of(20 + late, 3, owed=owed, fixed=before, spare=dict.fromkeys(range(20), 2))
    allocation = allocate(pool, 3, 0)
    pairs = outcome(pool, allocation)
    assert Counter(rater for rater, _ in allocation.added) == owed
    assert min(loads(pairs, 1)) == 3
    assert loads(allocation.extra, 0) == {1}
    assert groups(pairs) == 1


@quick
@given(st.integers(2, 4), seeds)
def test_nobody_gets_only_erratic_reviewers(each, seed):
    pool = class_of(30, each, competence={n: n for n in range(30)})
    assert len({work for rater, work in allocate(pool, each, seed).added if rater >= 10}) == 30


def test_an_allocation_that_needs_nothing_is_left_alone():
    before = allocate(class_of(50, 3), 3, 0).added
    allocation = allocate(class_of(50, 3, owed={}, movable=before, spare=dict.fromkeys(range(50), 2)), 3, 1)
    assert (allocation.added, allocation.moved, allocation.extra) == ([], {}, [])


@pytest.mark.parametrize("students", [0, 1])
def test_a_class_too_small_to_review_gets_nothing(students):
    assert allocate(class_of(students, 3, spare={0: 2}), 3).added == []


def test_a_latecomer_costs_nobody_a_favour_when_everyone_has_begun_one_review():
    """Work that gave the latecomer a reviewer was once left short, in about one draw of 65."""
    for seed in range(400):
        first = allocate(class_of(7, 3), 3, seed).added
        fixed = list(dict(first).items())
        movable = [pair for pair in first if pair not in fixed]
        pool = class_of(8, 3, owed={7: 3}, fixed=fixed, movable=movable, spare=dict.fromkeys(range(8), 2))
        pairs = outcome(pool, allocate(pool, 3, seed))
        assert loads(pairs, 0) == loads(pairs, 1) == {3}


@quick
@given(st.integers(6, 40), st.integers(2, 4), st.integers(-1, 1), seeds)
def test_earlier_reviewers_come_back_as_far_as_level_numbers_allow(students, each, more, seed):
    earlier = allocate(class_of(students, each), each, seed).added
    pool = class_of(students, each + more, preferred=earlier, competence={n: n for n in range(students)})
    pairs = outcome(pool, allocate(pool, each + more, seed + 1))
    assert loads(pairs, 0) == loads(pairs, 1) == {each + more}
    again = len(set(pairs) & set(earlier))
    assert again == len(earlier) if more == 0 else again >= 0.6 * min(len(pairs), len(earlier))
