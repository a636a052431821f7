import io
import subprocess
import sys

import polars as pl
import pytest
from click.testing import CliRunner

from consensus_grading import Scale
from consensus_grading.cli import main
from consensus_grading.essays.simulate import plant_bias, simulate_essays

ESSAYS = simulate_essays(50, Scale(0, 10), "pt")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("consensus_grading.essays.sweep.ALPHAS", (0.0, 0.3))
    plant_bias(ESSAYS, Scale(0, 10), "pt").write_csv("essays.csv")
    ESSAYS.head(10).select("submission", "score").write_csv("staff.csv")
    (tmp_path / "prompts.csv").write_text("assignment,prompt\nTOPIC0,A política ambiental\n", encoding="utf-8")
    return lambda options: CliRunner().invoke(main, f"essays essays.csv --language pt {options}")


def test_one_row_an_essay_and_a_report(run, tmp_path):
    result = run("--scale 0 10 --prompts prompts.csv --staff staff.csv --alpha 0.2 --sweep --compare --out out")
    assert result.exit_code == 0, result.output
    table = pl.read_csv(io.StringIO(result.stdout))
    assert table.columns[:6] == ["assignment", "submission", "score", "predicted", "misalignment", "kept"]
    assert table["misalignment"].to_list() == pytest.approx((table["score"] - table["predicted"]).to_list(), abs=1e-5)
    training = pl.read_csv("out/training.csv")
    assert training["submission"].equals(table.filter("kept")["submission"])
    assert len(training) == 40
    assert "Kappa against staff grades" in result.stderr
    assert (tmp_path / "out/essays.html").read_text(encoding="utf-8").count("<figure>") == 5
    assert (len(pl.read_csv("out/sweep.csv")), len(pl.read_csv("out/learners.csv"))) == (8, 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [("--scale 0 10 --sweep", "--staff"), ("--scale 0 5", "Row"), ("--scale 0 10 --column essay=text", "not one of")],
)
def test_bad_input(run, options, message):
    result = run(options)
    assert result.exit_code != 0
    assert message in result.stderr


def test_listing_the_command_loads_no_heavy_library():
    code = "import sys, consensus_grading.cli.essays; print({'sklearn', 'polars', 'spellchecker'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
