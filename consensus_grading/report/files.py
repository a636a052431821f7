"""The folders that `--out` writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from consensus_grading import Consensus
from consensus_grading.consensus.diagnostics import rater_report
from consensus_grading.consensus.paper import Fit, comparison_table
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.errors import InputError
from consensus_grading.files import write_csv
from consensus_grading.report.pages import grading_page, models_page

if TYPE_CHECKING:
    from consensus_grading.comments import Analyser, CommentReport

DECIMALS = 6
FLAG_COLUMNS = (
    "assignment",
    "submission",
    "rater",
    "criterion",
    "score",
    "comment",
    "reason",
    "kind",
    "priority",
    "evidence",
    "typical",
)


def write_report(
    directory: Path, consensus: Consensus, ratings: pl.DataFrame, rubric: Rubrics, analyser: "Analyser | None" = None
) -> None:
    """Write grades.csv, raters.csv, flags.csv and report.html. Without an analyser, comments are read as English."""
    comments = _comments(consensus, ratings, rubric, analyser)
    tables = _tables(consensus, comments)
    page = grading_page(consensus, tables["raters"], comments)
    write_folder(directory, {f"{name}.csv": table for name, table in tables.items()}, "report.html", page)


def result_tables(
    consensus: Consensus, ratings: pl.DataFrame, rubric: Rubrics, analyser: "Analyser | None" = None
) -> dict[str, pl.DataFrame]:
    """The grades, the raters and the flags."""
    return _tables(consensus, _comments(consensus, ratings, rubric, analyser))


def _tables(consensus: Consensus, comments: "CommentReport | None") -> dict[str, pl.DataFrame]:
    flags = pl.DataFrame(schema=dict.fromkeys(FLAG_COLUMNS, pl.String)) if comments is None else comments.flags
    return {"grades": consensus.grades, "raters": rater_report(consensus), "flags": flags}


def write_comparison(directory: Path, fits: Sequence[Fit]) -> None:
    """Write models.csv and models.html."""
    write_folder(directory, {"models.csv": comparison_table(fits)}, "models.html", models_page(fits))


def _comments(
    consensus: Consensus, ratings: pl.DataFrame, rubric: Rubrics, analyser: "Analyser | None"
) -> "CommentReport | None":
    if "comment" not in ratings.columns or ratings["comment"].null_count() == len(ratings):
        return None
    from consensus_grading.comments import Analyser, flag_comments

    return flag_comments(ratings, rubric, analyser or Analyser(), consensus=consensus)


def write_folder(directory: Path, tables: dict[str, pl.DataFrame], page_name: str, page: str) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            write_csv(table, directory / name, decimals=DECIMALS)
        (directory / page_name).write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Could not write to {directory}: {error.strerror or error}") from error
