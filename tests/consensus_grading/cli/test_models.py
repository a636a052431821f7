import polars as pl
import pytest
from click.testing import CliRunner

from consensus_grading.cli import main
from consensus_grading.simulation import simulate_class


def models(tmp_path, reviews, *options):
    simulate_class(30, reviews, world="fair").ratings.write_csv(tmp_path / "ratings.csv")
    result = CliRunner().invoke(main, ["models", str(tmp_path / "ratings.csv"), "--scale", "0", "20", *options])
    assert result.exit_code == 0, result.output
    return pl.read_csv(result.stdout_bytes), result.stderr


def test_ten_models_are_compared_and_plotted(tmp_path):
    table, _notes = models(tmp_path, 29, "--out", str(tmp_path))
    assert table.select("bias", "easiness").n_unique() == 10
    assert table["aic"].to_list() == pytest.approx((2 * table["parameters"] - 2 * table["log_likelihood"]).to_list())
    assert table.sort("aic")["method"][0] == "paper-none"
    assert table.filter(bias="weighted")["mpe"].to_list() == [0, 0]
    assert (tmp_path / "models.html").read_text(encoding="utf-8").count("<svg") == 22


def test_fixing_every_bias_leaves_the_model_without_one(tmp_path):
    table, _notes = models(tmp_path, 29, "--fix", "additive", "--fix", "multiplicative", "--fitter", "gradient")
    likelihoods = table.filter(easiness=False)["log_likelihood"]
    assert likelihoods.to_list() == pytest.approx([likelihoods[0]] * 5)


def test_collapsed_models_have_a_reason_and_no_aic(tmp_path):
    table, notes = models(tmp_path, 3, "--plain", "--out", str(tmp_path))
    assert set(table.select("status", "aic").rows()) == {("collapsed", None)}
    assert "default method" in notes


def test_a_class_gets_penalised_fits_and_is_told_so(tmp_path):
    table, notes = models(tmp_path, 3, "--out", str(tmp_path))
    assert set(table["status"]) == {"penalised"}
    assert table["aic"].is_finite().all(ignore_nulls=False)
    command = ["grade", str(tmp_path / "ratings.csv"), "--scale", "0", "20", "--method", "paper-weighted"]
    page = (tmp_path / "models.html").read_text(encoding="utf-8")
    assert all("a penalised fit" in text for text in (notes, page, CliRunner().invoke(main, command).stderr))
