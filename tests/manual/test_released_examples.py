"""The command's and the library's. The API's run in api/test_live.py, and a host's in host/test_project.py."""

import random
import shlex
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

from consensus_grading import Scale, grade
from consensus_grading.cli import main
from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.essays.simulate import simulate_essays
from consensus_grading.simulation import simulate_class
from tests.manual.examples import RELEASES, blocks, released_pages

PAGES = [
    pytest.param(text, id=f"{release.stem}-{Path(page).stem}")
    for release in RELEASES
    for page, text in released_pages(release).items()
    if "consensus-grading " in text or "consensus_grading" in text
]


def ratings_for(text):
    """The research models need a panel, in which everyone rates nearly everything."""
    students, reviews, scale = (30, 29, Scale(1, 6)) if "fit_model" in text else (20, 4, Scale(0, 10))
    ratings, chance = simulate_class(students, reviews, scale=scale, world="fair", seed=1).ratings, random.Random(0)
    return ratings.select(
        pl.format("s{}", "submission").alias("submission"),
        pl.format("s{}", "rater").alias("rater"),
        "score",
        comment=pl.Series([simulate_comment(score / 10, chance) for score in ratings["score"]]),
    )


def write_inputs(text, ratings):
    ratings.write_csv("ratings.csv")
    Path("canvas-export.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,Peer grade (77)\n    Points Possible,,,,,10\n"
        + "".join(f"Student {n},{n + 100},s{n},s{n},A,\n" for n in range(20))
    )
    labels = ["Poor", "Fair", "Good", "Excellent"]
    pl.DataFrame(
        {"Your name": f"s{rater}", "Who presented?": f"s{work}", "Argument": labels[work], "Sources": work % 3}
        for rater in range(4)
        for work in range(4)
        if rater != work
    ).write_excel("responses.xlsx")
    if "consensus-grading teams" in text:
        pl.DataFrame(
            {"team": "A", "author": f"s{author}", "rater": f"s{rater}", "score": 2 + author}
            for rater in range(4)
            for author in range(4)
        ).write_csv("ratings.csv")
    if "essays.csv" in text:
        essays = simulate_essays(50, Scale(0, 10), "pt")
        essays.write_csv("essays.csv")
        essays.head(10).select("submission", "score").write_csv("staff.csv")
        essays.select("assignment", prompt=pl.lit("A política ambiental")).unique().write_csv("prompts.csv")


def run_line(line):
    if line.startswith("# Add a score column"):
        pl.read_csv("staff.csv").with_columns(score=5).write_csv("staff.csv")
    if line.startswith("consensus-grading "):
        _name, *words = shlex.split(line, comments=True)
        words, target = (words[:-2], words[-1]) if ">" in words else (words, "shown.csv")
        done = CliRunner().invoke(main, words, catch_exceptions=False)
        assert done.exit_code == 0, line + done.stderr
        Path(target).write_bytes(done.stdout_bytes)
        assert done.stdout or "--out" in words, line


@pytest.mark.parametrize("text", PAGES)
def test_a_released_page_still_runs(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("consensus_grading.essays.sweep.ALPHAS", (0.0,))
    ratings = ratings_for(text)
    write_inputs(text, ratings)
    for line in "".join(blocks(text, "sh")).replace("\\\n", "").splitlines():
        run_line(line)
    # What the pages' prose says that the reader has.
    consensus = grade(ratings.with_columns(assignment=pl.lit("essay")), Scale(0, 10))
    names = {"ratings": ratings, "consensus": consensus, "assignment": "essay"}
    names |= {"raters": ratings["rater"], "submissions": ratings["submission"], "scores": ratings["score"] * 6}
    for code in blocks(text, "python"):
        exec(code, names)
