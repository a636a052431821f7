"""The self-paced queue's rule."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading.self_paced import DAY, NEED_STEP, Rules, Work, choose, priority, ready_at

RULES = Rules(reviews_each=3, min_reviews=2, longest_wait=7 * DAY)
times = st.floats(0, 4e9)
works = st.builds(Work, times, st.lists(st.floats(0, 1), max_size=6), st.integers(0, 3), st.none() | times)


@settings(derandomize=True, max_examples=50)
@given(works)
def test_finishing_never_puts_work_back_and_a_lease_never_brings_it_forward(work):
    rank = priority(work, RULES, is_ready=False)
    assert priority(replace(work, finished_at=0), RULES, is_ready=False) <= rank
    assert priority(replace(work, leases=work.leases + 1), RULES, is_ready=False) > rank


@settings(derandomize=True, max_examples=50)
@given(works)
def test_reviewed_work_of_a_finished_author_never_waits_past_the_longest_hold(work):
    moment = ready_at(work, RULES)
    if work.finished_at is None or not work.scores:
        assert moment is None
    else:
        assert work.finished_at <= moment <= work.finished_at + RULES.longest_wait


def test_new_partners_are_preferred_but_never_to_a_greater_need():
    assert choose([(1, {7}), (2, {8}), (3, set())], {7}) == 1
    assert choose([(1, {7}), (NEED_STEP + 2, set())], {7}) == 0
