"""Essays as numbers. They come from the texts alone, so every model may share them without seeing a score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.decomposition import KernelPCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import scale

from consensus_grading.consensus.arrays import Codes, Floats
from consensus_grading.essays.features import essay_features, tidy, wording
from consensus_grading.translation import gettext as _

Rows = Codes
# Told what is being done, and how many of how many steps of it are finished.
Progress = Callable[[str, int, int], None]

FOLDS = 5
COMPONENTS = 250
# Kernels are taken against this many essays at most, which keeps time in step with the number of essays.
LANDMARKS = 1500
CHUNK = 2000


def silent(task: str, done: int, total: int) -> None:
    """The progress report that tells nobody."""


@dataclass(frozen=True)
class Corpus:
    features: Floats  # the paper's, standardised
    interactions: Floats  # smooth combinations of them
    phrasing: Floats  # the main directions of word, word-pair and punctuation use
    assignment: Rows
    text: Rows  # equal for copies of one text


def read_corpus(essays: pl.DataFrame, language: str, progress: Progress = silent) -> Corpus:
    task = _("Reading the essays")
    progress(task, 0, 3)
    raw = essay_features(essays, language).to_numpy()
    # Counts have long tails: without the root and the limit, one enormous essay would steer a model.
    features = np.clip(scale(np.sign(raw) * np.sqrt(np.abs(raw).round(9))), -4, 4)
    texts = essays.select(tidy(pl.col("text"))).to_series()
    landmarks = np.random.default_rng(0).permutation(len(texts))[:LANDMARKS]
    progress(task, 1, 3)
    interactions = _components(features, landmarks, kernel="rbf", gamma=0.5 / features.shape[1])
    progress(task, 2, 3)
    words = TfidfVectorizer(
        token_pattern=r"\w+|[^\w\s]|\n", ngram_range=(1, 2), lowercase=False, sublinear_tf=True, max_features=200_000
    )
    phrasing = _components(words.fit(texts[landmarks]).transform(texts), landmarks, kernel="linear")
    progress(task, 3, 3)
    copies = essays.select(wording(pl.col("text"))).to_series()
    return Corpus(features, interactions, phrasing, _codes(essays["assignment"]), _codes(copies))


def split(corpus: Corpus, rows: Rows, folds: int = FOLDS) -> list[Rows]:
    """Deals rows into folds, each assignment evenly. Copies of a text share a fold: one gives away the other."""
    _texts, first, text = np.unique(corpus.text[rows], return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).random(len(first)), corpus.assignment[rows[first]]))
    fold = (np.argsort(order) % folds)[text]
    return [rows[fold == number] for number in np.unique(fold)]


def others(corpus: Corpus, rows: Rows, held_out: Rows) -> Rows:
    """The rows that a model may learn from if it is to score `held_out`."""
    return rows[~np.isin(corpus.text[rows], corpus.text[held_out])]


def _components(points: Any, landmarks: Rows, **kernel: Any) -> Floats:
    analysis = KernelPCA(min(COMPONENTS, len(landmarks)), eigen_solver="dense", **kernel).fit(points[landmarks])
    return np.vstack([analysis.transform(points[start : start + CHUNK]) for start in range(0, points.shape[0], CHUNK)])


def _codes(values: pl.Series) -> Rows:
    return values.rank("dense").to_numpy().astype(np.intp) - 1
