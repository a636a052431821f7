import io

import polars as pl
import pytest
from click.testing import CliRunner

from consensus_grading import grade
from consensus_grading.cli import main
from consensus_grading.simulation import simulate_class

COURSE = simulate_class(24, 3, assignments=2, generosity=0.12)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    COURSE.ratings.reverse().write_csv("ratings.csv")
    COURSE.truth.drop("author").head(8).write_csv("staff.csv")

    def invoke(command, *arguments):
        result = CliRunner().invoke(main, [command, "ratings.csv", "--scale", "0", "20", *arguments])
        return pl.read_csv(io.BytesIO(result.stdout_bytes)) if result.exit_code == 0 else None, result.stderr

    return invoke


def test_the_command_gives_the_functions_numbers_and_says_when_the_class_moved(run):
    grades, notes = run("grade", "--staff", "staff.csv")
    expected = grade(COURSE.ratings, COURSE.scale, staff=COURSE.truth.head(8)).grades
    assert grades.columns[:8] == ["assignment", "submission", "grade", "low", "high", "mean", "median", "ratings"]
    assert grades.sort("submission")[:, :8].to_numpy() == pytest.approx(expected[:, :8].to_numpy(), abs=1e-6)
    assert "moved the rest of the class in 0 by -" in notes
    move = (expected["grade"] - expected["mean"])[:24].mean()
    assert f"The class average in 0 is {move:+.2f} points from the plain average" in notes


def test_a_fit_that_does_not_settle_says_so(run, monkeypatch):
    assert "did not settle" not in run("grade")[1]
    monkeypatch.setattr("consensus_grading.consensus.model.MAX_ITERATIONS", 1)
    assert "did not settle" in run("grade")[1]


def test_another_method(run):
    grades, _ = run("grade", "--method", "median")
    assert grades["grade"].equals(grades["median"])


def test_a_fit_that_does_not_converge_gives_no_grades(run, monkeypatch):
    monkeypatch.setattr("consensus_grading.consensus.paper.fixed_point.MAX_ROUNDS", 1)
    grades, message = run("grade", "--method", "paper-weighted")
    assert grades is None
    assert "default" in message


def test_what_to_grade_next_shows_no_scores(run):
    queue, _ = run("grade", "--next", "3", "--staff", "staff.csv")
    assert queue.columns == ["assignment", "submission", "rank"]
    assert queue["rank"].to_list() == [1, 2, 3] * 2
    assert queue["submission"].min() >= 8


def test_criteria_and_a_report(run, tmp_path):
    criteria, _ = run("grade", "--criteria", "--out", "out")
    assert criteria["grade"].equals(pl.read_csv(tmp_path / "out/grades.csv")["grade"])
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "grades.csv",
        "raters.csv",
        "flags.csv",
        "report.html",
    }


def test_raters(run):
    raters, _ = run("raters", "--staff", "staff.csv")
    assert raters.columns[:6] == ["rater", "ratings", "bias", "bias_low", "bias_high", "competence"]
    assert raters["ratings"].to_list() == [6] * 24


def test_a_file_of_self_ratings_is_an_error(run):
    COURSE.truth.with_columns(rater="author").write_csv("ratings.csv")
    grades, message = run("grade")
    assert grades is None
    assert "own work" in message


def test_a_report_does_not_overwrite_an_input(run, tmp_path):
    before = (tmp_path / "staff.csv").rename("grades.csv").read_bytes()
    assert "would be overwritten" in run("grade", "--staff", "grades.csv", "--out", ".")[1]
    assert (tmp_path / "grades.csv").read_bytes() == before
