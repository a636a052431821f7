import polars as pl
import pytest
from click.testing import CliRunner

from consensus_grading.cli import main
from consensus_grading.simulation import simulate_class

COURSE = simulate_class(80, 4, 2)


def run(tmp_path, name, staff=None, *options):
    COURSE.ratings.write_csv(tmp_path / "ratings.csv")
    if staff is not None:
        staff.drop("author").write_csv(tmp_path / "staff.csv")
        options += ("--staff", str(tmp_path / "staff.csv"))
    return CliRunner().invoke(main, [name, str(tmp_path / "ratings.csv"), "--scale", "0", "20", *options])


def test_each_method_is_measured_against_the_plain_mean(tmp_path):
    table = pl.read_csv(run(tmp_path, "evaluate", COURSE.truth).stdout_bytes)
    assert table.columns[:6] == ["method", "error", "share_of_mean", "share_low", "share_high", "inside"]
    assert table["method"].to_list() == ["consensus", "mean", "median", "pg1"]
    means = COURSE.ratings.group_by("assignment", "submission").agg(mean=pl.col("score").mean())
    both = means.join(COURSE.truth, on=["assignment", "submission"])
    plain = ((both["mean"] - both["score"]) ** 2).mean() ** 0.5
    assert (table["error"] / table["share_of_mean"]).to_list() == pytest.approx([plain] * 4, abs=1e-4)
    assert table.filter(pl.col("share_high") < 1)["method"].to_list() == ["consensus", "pg1"]
    assert table["inside"].min() > 0.7


def test_too_few_staff_grades_give_no_range_and_none_give_an_error(tmp_path):
    few = run(tmp_path, "evaluate", COURSE.truth.head(2))
    assert pl.read_csv(few.stdout_bytes)["share_low"].null_count() == 4
    assert "mostly chance" in few.stderr
    for staff, cause in (
        (None, "--staff FILE"),
        (COURSE.truth.head(1).with_columns(submission=9999), "nothing to test"),
    ):
        result = run(tmp_path, "evaluate", staff)
        assert result.exit_code
        assert cause in result.stderr


def test_raters_by_criterion(tmp_path):
    table = pl.read_csv(run(tmp_path, "raters", None, "--criteria").stdout_bytes)
    assert len(table) == 160
    assert table["bias"].mean() == pytest.approx(0, abs=1e-4)
