"""The team-mate factor."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading import Scale
from consensus_grading.errors import InputError
from consensus_grading.teams import team_factors

quick = settings(max_examples=30, derandomize=True, database=None, deadline=None)


def table_of(rows, team="t"):
    """Each row is what one member gave to every member, themselves included."""
    cells = [(team, a, r, score) for r, row in enumerate(rows) for a, score in enumerate(row)]
    return pl.DataFrame(cells, {"team": str, "author": int, "rater": int, "score": float}, orient="row")


def found(rows, column="factor", scale=Scale(0, 5), **options):  # noqa: B008
    return team_factors(table_of(rows), scale, **options)[column].to_list()


@st.composite
def teams(draw):
    size = draw(st.integers(2, 6))
    row = st.lists(st.sampled_from([0, 1, 2, 3, 4, 5, None]), min_size=size, max_size=size)
    return draw(st.lists(row, min_size=size + 1, max_size=size + 1))


@quick
@given(teams())
def test_nothing_that_a_student_gives_or_leaves_out_moves_their_own_factor(rows):
    *rows, other = rows
    factors = found(rows)
    assert factors[0] == found([other, *rows[1:]])[0] == found([[None] * len(rows), *rows[1:]])[0]
    assert all(0 <= factor <= len(rows) for factor in factors)


@quick
@given(teams())
def test_generosity_self_ratings_and_other_teams_move_no_factor(rows):
    *rows, own = rows
    changed = [
        [own[r] if a == r else score and score / (r + 1) for a, score in enumerate(row)] for r, row in enumerate(rows)
    ]
    together = team_factors(pl.concat([table_of(changed), table_of(rows[::-1], "u")]), Scale(0, 5))
    assert together.filter(team="t")["factor"].to_list() == pytest.approx(found(rows), abs=1e-4)


@quick
@given(teams())
def test_a_factor_is_the_same_whichever_team_mate_gave_what(rows):
    rows = rows[:-1]
    order = [0, *range(len(rows) - 1, 0, -1)]
    assert found([[rows[r][a] for a in order] for r in order])[0] == pytest.approx(found(rows)[0], abs=1e-4)


@quick
@given(st.lists(st.integers(1, 5), min_size=4, max_size=7))
def test_where_all_agree_the_factor_is_the_share(scores):
    shares = [score * len(scores) / sum(scores) for score in scores]
    assert found([scores] * len(scores)) == pytest.approx(shares, abs=1e-4)
    assert not any(found([scores] * len(scores), "conflict"))


def test_equal_teams_and_teams_of_two_have_equal_shares():
    assert found([[3] * 4] * 4) == found([[5] * 4, [0] * 4, [2] * 4, [None] * 4]) == [1] * 4
    assert found([[5, 0], [4, 4]]) == [1, 1]
    assert (found([[5, 0], [4, 4]], "conflict"), found([[5, 4], [4, 4]], "conflict")) == ([True] * 2, [False] * 2)


def test_one_grudge_counts_for_little_and_staff_are_told():
    rows = [[4, 1, 4, 4, 4], *[[4] * 5] * 4]
    assert found(rows)[1] > 0.95
    assert all(found(rows, "conflict"))


def test_in_a_team_of_three_two_voices_count_for_more_than_one():
    assert found([[3, 1, 3]] * 3)[1] == pytest.approx(3 / 7, abs=1e-4)
    assert found([[3, 1, 3], [3, 3, 3], [3, 3, 3]])[1] > 0.75


def test_a_free_rider_who_claims_full_marks_is_told_from_a_generous_rater():
    rows = [[5, 5, 5, 5], *[[1, 3, 3, 3]] * 2, [2, 5, 5, 5]]
    assert found(rows, "inflated") == [True, False, False, False]
    assert (found(rows, "received")[0], found(rows, "own")[0]) == (pytest.approx(4 / 3), 5)


def test_a_factor_can_be_made_to_wait_for_a_second_rater():
    rows = [[4, 4, 1], [4, 4, 1], [None] * 3]
    assert found(rows, "raters") == [1, 1, 2]
    assert found(rows, min_raters=2) == [1, 1, pytest.approx(1 / 3, abs=1e-3)]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (table_of([[1, 6], [1, 1]]), "not between"),
        (pl.concat([table_of([[1]])] * 2), "twice"),
        (table_of([[1] * 51]), "at most 50"),
        (table_of([[1]]).drop("team"), "no column"),
    ],
)
def test_bad_tables_are_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        team_factors(table, Scale(0, 5))
