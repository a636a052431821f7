"""Learns from a course's own comments what score a wording goes with, and finds the scores that do not fit.

A ridge regression on stems, pairs and tone corrects what the polarity lexicon alone would say, so with few comments
the lexicon decides. Submissions are dealt into folds, and nothing that judges a fold, its calibration included, has
seen a score from that fold: there is one regression for each pair of folds left out.
"""

from dataclasses import dataclass
from itertools import combinations
from zlib import crc32

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import lsqr
from scipy.special import logsumexp

from consensus_grading.comments.wording import TERM_SPACE, balance, is_harsh
from consensus_grading.consensus.arrays import Codes, Floats

FOLDS = 6
MAX_EXAMPLES = 20_000
MAX_EXAMPLE_TERMS = 1_500_000
MIN_WITHOUT_LEXICON = 50
DISTANT = 1 / 3  # of the scale
STRONG = 1.1  # log odds: the words are three times as likely with a distant score as with the given one
TELLING_TERMS = 6
# Students put a mild suggestion beside a high score. So words tell against one only if they are plainly harsh, or if
# the class has given enough low scores to show how it words them.
MIN_LOW_SHARE, MIN_LOW_SCORES = 0.25, 25

# What is believed before any comment is seen: tone, from -1 to 1, rises with the score and scatters about that line.
_TONE_SLOPE, _TONE_NOISE = 0.8, 0.28
_SLOPE_BELIEF, _NOISE_BELIEF, _LEVEL_BELIEF = 3, 10, 2  # each in comments' worth of evidence
_TERM_WEIGHT, _TONE_WEIGHT = 0.85, 0.08
_LEVELS = np.linspace(0, 1, 61)  # holds every step of the usual scales

SCHEMA = pl.Schema({"mismatch": pl.Float64(), "reads_like": pl.Float64(), "telling": pl.List(pl.Int32)})


def share() -> pl.Expr:
    return ((pl.col("score") - pl.col("low")) / (pl.col("high") - pl.col("low"))).clip(0, 1)


@dataclass(frozen=True)
class _Features:
    """Turns readings into rows of numbers. It is built from the text alone."""

    column: Codes  # of each term, or -1
    terms: Codes
    rarity: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, table: pl.DataFrame) -> "_Features":
        frequency = np.bincount(_terms(table)[0], minlength=TERM_SPACE)
        terms = np.flatnonzero(frequency >= 2)
        column = np.full(TERM_SPACE, -1)
        column[terms] = np.arange(len(terms))
        counts = _tone_counts(table)
        rarity = 1 + np.log(len(table) / frequency[terms])
        return cls(column, terms, rarity, counts.mean(axis=0), np.maximum(counts.std(axis=0), 0.1))

    def matrix(self, table: pl.DataFrame) -> sparse.csr_array:
        terms, row = _terms(table)
        column = self.column[terms]
        row, column = row[column >= 0], column[column >= 0]
        value = self.rarity[column]
        value *= _TERM_WEIGHT / np.sqrt(np.bincount(row, value**2, len(table)))[row]
        words = sparse.csr_array((value, (row, column)), (len(table), len(self.terms)))
        counts = _TONE_WEIGHT * ((_tone_counts(table) - self.centre) / self.spread).clip(-4, 4)
        return sparse.hstack([words, sparse.csr_array(counts), sparse.csr_array(np.ones((len(table), 1)))], "csr")


@dataclass(frozen=True)
class _Judge:
    """For one fold: a comment's reading is `level + slope * share`, give or take `noise`."""

    weights: Floats
    gain: float  # of the tone
    base: float
    level: float
    slope: float
    noise: float
    usual: Floats  # how often each of _LEVELS is given

    def knows_scores_far_below(self, given: float) -> bool:
        return bool(
            self.usual[given - _LEVELS > DISTANT].sum() >= max(MIN_LOW_SCORES, MIN_LOW_SHARE * self.usual.sum())
        )


class ScoreReader:
    """Tables hold readings with assignment, submission, score, low and high."""

    def __init__(self, examples: pl.DataFrame) -> None:
        examples = examples.filter(_comparable())
        examples = examples.with_columns(draw=_draws(examples)).sort("draw", "fingerprint", "score")
        examples = examples.head(MAX_EXAMPLES).filter(pl.col("terms").bin.size().cum_sum() <= 4 * MAX_EXAMPLE_TERMS)
        self._judges: list[_Judge] = []
        has_lexicon = (examples["praise"] + examples["criticism"]).sum() > 0
        if has_lexicon or len(examples) >= MIN_WITHOUT_LEXICON:
            self._features = _Features.of(examples)
            self._judges = _train(self._features.matrix(examples), examples, bool(has_lexicon))

    def compare(self, table: pl.DataFrame) -> pl.DataFrame:
        """A row for each: `mismatch` from 0 up, the score it `reads_like`, and `telling` terms if it is flagged."""
        if not self._judges or table.is_empty():
            return pl.DataFrame(schema=SCHEMA).clear(len(table))
        return pl.concat(self._compare(part) for part in table.iter_slices(5_000))

    def _compare(self, table: pl.DataFrame) -> pl.DataFrame:
        matrix, tone, fold = self._features.matrix(table), _tone(table), _draws(table) % FOLDS
        given = table.select(share().fill_null(0.5)).to_series().to_numpy()
        odds, reads = np.zeros((2, len(table)))
        for number, judge in enumerate(self._judges):
            rows = np.flatnonzero(fold == number)
            reading = judge.base + judge.gain * tone[rows] + matrix[rows] @ judge.weights
            odds[rows], reads[rows] = _weigh(judge, reading, given[rows])
        direction = np.sign(reads - given)
        listed = np.where(direction > 0, table["praise"], table["criticism"] + table["negations"])
        harsh = is_harsh(tone, table["criticism"].to_numpy())
        telling: list[list[int] | None] = [None] * len(table)
        for row in np.flatnonzero((odds > STRONG) & (abs(reads - given) > 0.2)):
            judge = self._judges[fold[row]]
            if direction[row] < 0 and not (harsh[row] or judge.knows_scores_far_below(given[row])):
                continue
            cells = slice(matrix.indptr[row], matrix.indptr[row + 1])
            columns = matrix.indices[cells]
            is_term = columns < len(self._features.terms)
            terms = self._features.terms[columns[is_term]]
            pull = (direction[row] * judge.weights[columns] * matrix.data[cells])[is_term].clip(0)
            # A neutral comment resembles the class's usual score, but is no evidence against a rare one.
            if listed[row] >= 1 or pull.sum() > judge.noise / 2:
                strongest = np.argsort(-pull)[:TELLING_TERMS]
                telling[row] = terms[strongest[pull[strongest] > judge.noise / 5]].tolist()
        low, high = table["low"].to_numpy(), table["high"].to_numpy()
        points = low + reads * (high - low)
        points = np.where(high - low >= 3, points.round(), points.round(1)).clip(low, high)
        result = pl.DataFrame({"mismatch": np.logaddexp(0, odds), "reads_like": points, "telling": telling}, SCHEMA)
        return result.select(pl.when(table.select(_comparable()).to_series()).then(pl.all()))


def _train(matrix: sparse.csr_array, examples: pl.DataFrame, has_lexicon: bool) -> list[_Judge]:
    given, tone = examples.select(share()).to_series().to_numpy(), _tone(examples)
    fold = examples["draw"].to_numpy() % FOLDS
    weights = np.zeros((FOLDS, matrix.shape[1]))
    gains, bases = np.zeros((2, FOLDS))
    readings = np.zeros((FOLDS, len(given)))  # of every example, by a regression that saw neither it nor that fold
    for pair in combinations(range(FOLDS), 2):
        seen = ~np.isin(fold, pair)
        gain, base = _lexicon_line(given[seen], tone[seen]) if has_lexicon else (0.0, _mean(given[seen], 0.5))
        fitted = np.zeros(matrix.shape[1])
        if seen.any():
            fitted = lsqr(matrix[seen], (given - base - gain * tone)[seen], damp=1, atol=1e-4, btol=1e-4)[0]
        reading = base + gain * tone + matrix @ fitted
        for own, other in (pair, pair[::-1]):
            weights[own] += fitted / (FOLDS - 1)
            gains[own] += gain / (FOLDS - 1)
            bases[own] += base / (FOLDS - 1)
            readings[own, fold == other] = reading[fold == other]
    return [
        _calibrate(weights[own], gains[own], bases[own], readings[own, fold != own], given[fold != own])
        for own in range(FOLDS)
    ]


def _lexicon_line(given: Floats, tone: Floats) -> tuple[float, float]:
    """The score that a tone suggests if the belief about tone is true, in a class with this spread of scores."""
    middle = _mean(given, 0.5)
    variance = max(_mean((given - middle) ** 2, 0.09), 0.02)
    gain = _TONE_SLOPE * variance / (_TONE_SLOPE**2 * variance + _TONE_NOISE**2)
    return gain, middle - gain * _mean(tone, _TONE_SLOPE * (middle - 0.5))


def _calibrate(weights: Floats, gain: float, base: float, reading: Floats, given: Floats) -> _Judge:
    middle = _mean(given, 0.5)
    centre = _mean(reading, base + gain * _TONE_SLOPE * (middle - 0.5))
    across, up = given - middle, reading - centre
    slope = max(float(across @ up + _SLOPE_BELIEF * gain * _TONE_SLOPE) / float(across @ across + _SLOPE_BELIEF), 0)
    scatter = np.sum((up - slope * across) ** 2) + _NOISE_BELIEF * (gain * _TONE_NOISE) ** 2
    noise = max(np.sqrt(scatter / (len(given) + _NOISE_BELIEF)), 0.01)
    usual = np.bincount(np.rint(given * (len(_LEVELS) - 1)).astype(int), minlength=len(_LEVELS)).astype(float)
    return _Judge(weights, gain, base, centre - slope * middle, slope, noise, usual + _LEVEL_BELIEF / len(_LEVELS))


def _weigh(judge: _Judge, reading: Floats, given: Floats) -> tuple[Floats, Floats]:
    """The log odds that the words go with a distant score and not the given one, and the score that they suggest."""

    def fit(shares: Floats) -> Floats:
        return -0.5 * ((reading[:, None] - judge.level - judge.slope * shares) / judge.noise) ** 2

    fits = fit(_LEVELS)
    distant = judge.usual * (abs(given[:, None] - _LEVELS) > DISTANT + 1e-9)
    odds = logsumexp(fits, axis=1, b=distant) - np.log(distant.sum(axis=1)) - fit(given[:, None])[:, 0]
    # The root of the usual shares: otherwise, in a generous class, every comment would read like full marks.
    belief = np.sqrt(judge.usual) * np.exp(fits - fits.max(axis=1, keepdims=True))
    return odds, belief @ _LEVELS / belief.sum(axis=1)


def _comparable() -> pl.Expr:
    return (pl.col("terms").bin.size() > 0) & pl.col("score").is_not_null()


def _mean(values: Floats, belief: float) -> float:
    return float(values.sum() + _LEVEL_BELIEF * belief) / (len(values) + _LEVEL_BELIEF)


def _tone(table: pl.DataFrame) -> Floats:
    tone = balance(*map(pl.col, ("praise", "criticism", "negations")))
    return table.select(tone.cast(pl.Float64)).to_series().to_numpy()


def _tone_counts(table: pl.DataFrame) -> Floats:
    counts = table.select(
        pl.col("praise", "criticism", "negations", "contrasts", "words").log1p(),
        "closing",
        density=10 * pl.col("negations") / (pl.col("words") + 10),
    )
    tone = _tone(table)
    return np.column_stack([counts.to_numpy(), tone, tone])


def _terms(table: pl.DataFrame) -> tuple[Codes, Codes]:
    """Every term of every comment, and the row that it is in."""
    terms = np.frombuffer(b"".join(table["terms"].to_list()), np.uint32).astype(np.intp)
    return terms, np.repeat(np.arange(len(table)), table["terms"].bin.size().to_numpy() // 4)


def _draws(table: pl.DataFrame) -> Codes:
    """A number that looks random, and is the same for all comments on one submission in any order of rows."""
    works = zip(table["assignment"].to_list(), table["submission"].to_list(), strict=True)
    return np.array([crc32(f"{assignment}/{submission}".encode()) for assignment, submission in works], np.intp)
