import re

import polars as pl
import pytest

from consensus_grading import Scale, grade
from consensus_grading.errors import InputError
from consensus_grading.report.files import write_report
from consensus_grading.simulation import simulate_class

SCALE = Scale(0, 20)


def report(directory, ratings, **options):
    write_report(directory, grade(ratings, SCALE, **options), ratings, SCALE)
    return (directory / "report.html").read_text(encoding="utf-8")


def test_the_report_is_one_file_that_keeps_names_as_text(tmp_path):
    ratings = simulate_class(40, 8, 2).ratings.drop("author")
    turned = pl.when(rater=0).then(pl.col("assignment") * 20).otherwise("score")
    ratings = ratings.with_columns(
        *(pl.format("<script>{}", name).alias(name) for name in ("assignment", "submission", "rater")),
        score=turned,
    )
    page = report(tmp_path / "new" / "folder", ratings)
    assert "<script" not in page
    assert "Grades: &lt;script&gt;1" in page
    assert not re.search(r"src=|href=\"[^#]|url\(|@import", page)
    for part in ("reliable (", ">Harsh</span>", "changed the most", "Surprising ratings", "have no comments"):
        assert part in page
    rows = {name: len(pl.read_csv(tmp_path / f"new/folder/{name}.csv")) for name in ("grades", "raters", "flags")}
    assert rows == {"grades": 80, "raters": 40, "flags": 0}


def test_flagged_comments_are_shown_with_their_evidence(tmp_path):
    insult = "You are a stupid idiot <b>and</b> this is garbage."
    comment = pl.when(pl.int_range(pl.len()) == 0).then(pl.lit(insult)).otherwise(pl.lit("The argument is clear."))
    page = report(tmp_path, simulate_class(12, 3).ratings.with_columns(comment=comment))
    assert insult in pl.read_csv(tmp_path / "flags.csv")["comment"]
    assert "<mark>" in page
    assert "It does not show that the score is wrong." in page
    assert "<b>" not in page


def test_one_rating_and_work_that_only_staff_graded(tmp_path):
    ratings = pl.DataFrame({"assignment": ["a"], "submission": ["s"], "rater": ["r"], "score": [7.0]})
    staff = pl.DataFrame({"assignment": ["a", "b"], "submission": ["t", "u"], "score": [9.0, 11.0]})
    page = report(tmp_path, ratings, staff=staff)
    assert "Reliability cannot be measured" in page
    assert page.count("<td>staff grade</td>") == 2


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Could not write"):
        report(tmp_path / "file" / "below", simulate_class(6, 2).ratings)
