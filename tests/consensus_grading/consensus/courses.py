"""Small classes for the tests of the default method."""

import numpy as np
import polars as pl
from hypothesis import settings
from hypothesis import strategies as st

from consensus_grading import Scale

TEN = Scale(0, 10)
quick = settings(derandomize=True, max_examples=25, deadline=None, database=None)


def table(*rows, columns=("submission", "rater", "score")):
    return pl.DataFrame(rows, list(columns), orient="row")


def error(grades, truth, column="grade"):
    both = grades.filter(~pl.col("checked")).join(truth, on="submission")
    return float(np.sqrt(((both[column] - both["score"]) ** 2).mean()))


def coverage(grades, truth):
    both = grades.filter(~pl.col("checked")).join(truth, on="submission")
    return both["score"].is_between(both["low"], both["high"]).mean()


@st.composite
def classes(draw):
    """Whole scores from 0 to 10: tiny or small, sparse or dense, generous or harsh, with raters who do not look."""
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    items, raters = draw(st.sampled_from([1, 2, 5, 12, 40])), draw(st.sampled_from([1, 3, 8, 30]))
    rated = random.random((items, raters)) < 3.5 / raters
    rated[np.arange(items), random.integers(0, raters, items)] = True
    item, rater = np.nonzero(rated)
    quality = random.normal(draw(st.sampled_from([2, 6, 8, 11])), 2, items)
    score = np.round(quality[item] + random.normal(0, 1.5, raters)[rater] + random.normal(0, 1.2, len(item)))
    flat = random.choice([0, -99, 99], raters, p=[0.8, 0.1, 0.1]) * draw(st.booleans())
    assignment = item % draw(st.integers(1, 2))
    return pl.DataFrame(
        {"assignment": assignment, "submission": item, "rater": rater, "score": (score + flat[rater]).clip(0, 10)}
    )


def some_checks(ratings):
    work = ratings.select("assignment", "submission").unique().filter(pl.col("submission") % 4 == 0)
    return work.with_columns(score=(3 + pl.col("submission") * 5 % 8).cast(pl.Float64))
