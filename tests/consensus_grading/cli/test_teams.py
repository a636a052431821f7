"""The `teams` command, on the shapes in which team-mates' ratings are collected."""

import io

import polars as pl
import pytest
from click.testing import CliRunner

from consensus_grading.cli import main

SCORES = {"Ada": 8, "Ben": 3, "Cyd": 7}
FACTORS = pytest.approx([1.235, 0.504, 1.104], abs=0.001)


@pytest.fixture
def run(tmp_path):
    def run(*lines, options=()):
        (tmp_path / "teams.csv").write_text("\n".join(lines))
        done = CliRunner().invoke(main, ["teams", str(tmp_path / "teams.csv"), "--scale", "0", "10", *options])
        return done.stderr if done.exit_code else pl.read_csv(io.StringIO(done.stdout))

    return run


def long(pattern, scores=SCORES):
    return [
        pattern.format(author=author, rater=rater, lower=rater.lower(), score=10 if author == rater else score)
        for rater in scores
        for author, score in scores.items()
    ]


def wide(pattern):
    """Ben gives himself full marks."""
    return [pattern.format(rater=name, lower=name.lower(), b=10 if name == "Ben" else 3) for name in SCORES]


@pytest.mark.parametrize(
    "lines",
    [
        ["team,author,rater,score", *long("Owls,{author},{rater},{score}")],
        ["author,rater,score", *long("{author},{lower},{score}")],
        ["Group Name;Evaluatee;Evaluator;Rating", *long("1;{author} Moss;{lower}.moss@example.org;{score}")],
        ["Timestamp,Your name,Effort [Ada],Effort [Ben],Effort [Cyd]", *wide("2026/03/02 10:00,{rater},8,{b},7")],
        ["team,rater,Ada,Ben,Cyd", *wide("4,{rater},8,{b},7")],
        [
            "Timestamp,Email Address,Your name,Which team are you in?,Effort [Ada],Effort [Ben],Effort [Cyd]",
            *wide("2026/03/02 10:00,u{b}{lower}@example.org,{rater},3,8,{b},7"),
        ],
    ],
)
def test_every_shape_gives_the_same_factors(run, lines):
    table = run(*lines)
    assert table.columns[:5] == ["team", "student", "factor", "received", "own"]
    assert table["factor"].to_list() == FACTORS
    assert (table["received"].to_list(), table["own"][1]) == ([8, 3, 7], 10)


def test_teams_may_number_their_members_alike_and_a_file_may_hold_several_rounds(run):
    rows = [
        *long("Sprint 1,1,{author},{rater},{score}", {"1": 8, "2": 3, "3": 7}),
        *long("Sprint 1,2,{author},{rater},{score}", {"1": 5, "2": 5, "3": 5}),
        *long("Sprint 2,1,{author},{rater},{score}", {"1": 2, "2": 9}),
    ]
    table = run("assignment,team,author,rater,score", *rows)
    assert table["factor"][:3].to_list() == FACTORS
    assert table["factor"][3:].to_list() == [1] * 5
    assert table["assignment"].to_list() == ["Sprint 1"] * 6 + ["Sprint 2"] * 2


def test_questions_add_up_and_a_blank_one_is_no_zero(run):
    rows = long("Owls,{author},{rater},{score},{score}")
    table = run("team,author,rater,Effort,Quality", rows[0], "Owls,Ben,Ada,3,", *rows[2:])
    assert (table["factor"].to_list(), table["received"].to_list()) == (FACTORS, [16, 6, 14])


def test_without_a_team_column_teams_are_told_by_who_rated_whom(run):
    rows = [*long("{author},{rater},{score}"), *long("{author},{rater},{score}", {"Eve": 2, "Dan": 9})]
    assert run("author,rater,score", *rows)["team"].to_list() == ["Ada"] * 3 + ["Dan"] * 2


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["team,author,rater,score", "1,Ada,Ben,4", ",Ben,Ada,4"], "Row 3: the team is blank"),
        (["team,author,rater,score", "1,Ada,Ben,4", "1,Ben,Ada,14"], "Row 3"),
        (["team,author,rater,score", *long("1,{author},id7{lower},{score}")], "Name each person in one way"),
        (["team,author,score", *long("1,{author},{score}")], "rater"),
    ],
)
def test_what_cannot_be_read_is_named(run, lines, cause):
    assert cause in run(*lines)
