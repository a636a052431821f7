import io

import polars as pl
import pytest
from click.testing import CliRunner

from consensus_grading.cli import main
from consensus_grading.comments import DIMENSIONS
from tests.consensus_grading.comments.classes import INSULT, changed, commented_class


@pytest.fixture
def run(tmp_path):
    def invoke(table, *options):
        table.write_csv(tmp_path / "ratings.csv")
        return CliRunner().invoke(main, ["comments", str(tmp_path / "ratings.csv"), "--scale", "0", "10", *options])

    return invoke


def test_one_row_for_each_comment(run):
    result = run(changed(commented_class(10, "pt"), 0, comment="🙂"), "--language", "pt", "--alpha", "0.1")
    table = pl.read_csv(io.StringIO(result.stdout))
    assert {"assignment", "submission", "rater", *DIMENSIONS, "deviation", "mismatch", "flags"} <= set(table.columns)
    assert len(table) == 30
    assert table["flags"].str.contains("subjectivity").sum() == 3
    assert "1 of 30 comments not analysed: no words." in result.stderr


def test_flags_come_with_evidence_and_comments_stay_text(run):
    result = run(changed(commented_class(10), 0, comment="=1+1 idiot"), "--flags")
    first = pl.read_csv(io.StringIO(result.stdout)).row(0, named=True)
    assert (first["reason"], first["evidence"]) == ("insulting", "Has words that may insult the author.")
    assert not first["comment"].startswith("=")


def test_the_model_can_be_carried_in_a_folder_and_its_absence_is_told(run, tmp_path, caplog):
    table, folder = changed(commented_class(10), 0, comment=INSULT), tmp_path / "model"
    folder.mkdir()
    assert "insulting" not in run(table, "--abuse-model", str(folder)).stdout
    assert "not screened for abuse" in caplog.text and "tokenizer.json is missing" in caplog.text
    assert CliRunner().invoke(main, ["fetch-model", str(folder)]).exit_code == 0
    assert "insulting" in run(table, "--abuse-model", str(folder)).stdout


def test_the_profile_is_in_points(run):
    table = commented_class()
    profile = pl.read_csv(io.StringIO(run(table, "--profile").stdout))
    assert (profile["high"].max(), profile["comments"].sum()) == (table["score"].max(), 90)


def test_a_file_without_comments_is_refused(run):
    result = run(commented_class(8).drop("comment"))
    assert result.exit_code == 1
    assert "no comments" in result.stderr


def test_a_reviewers_pasted_comments_share_a_card_in_the_report(tmp_path):
    table, pasted = commented_class(), "The structure follows the <template> that we saw in the seminar."
    rater = table["rater"][0]
    own = pl.col("rater") == rater
    table.with_columns(comment=pl.when(own).then(pl.lit(pasted)).otherwise("comment")).write_csv(tmp_path / "r.csv")
    CliRunner().invoke(main, ["grade", str(tmp_path / "r.csv"), "--scale", "0", "10", "--out", str(tmp_path / "out")])
    page, works = (tmp_path / "out" / "report.html").read_text(), table.filter(own)["submission"].sort()
    assert f"Reviewer {rater} pasted {len(works)} comments." in page
    assert f"Given to {', '.join(works)}<" in page
    assert "&lt;template&gt;" in page and "These are the first" not in page
