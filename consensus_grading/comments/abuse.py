"""Judges a sentence by its meaning: a support vector machine on a pretrained encoder and on pieces of words.

The encoder is slow, so a linear gate on the pieces alone first clears what is plainly ordinary feedback.
training/train_abuse.py fits both.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, starmap
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from consensus_grading.comments.encoder import Encoder
from consensus_grading.comments.text import PUNCTUATION, Span, fold, token_spans, tokenise, undisguised

WEIGHTS = Path(__file__).with_name("abuse.npz")
PIECE_SPACE = 1 << 18
SHARPNESS = 1.5  # of the radial kernel on the encoder's vectors
MAX_SENTENCE_TOKENS = 32  # A longer sentence would drown an insult, so it is read in overlapping windows.
_WINDOW = 24
_SENTENCE = re.compile(r"\S.*?(?:[.!?]+(?=\s)|$)", re.MULTILINE)

Sentence = tuple[str, ...]
Vector = NDArray[np.float32]


def sentences(text: str) -> Iterator[tuple[Span, Sentence]]:
    """Each sentence of a normalised text, with where it stands. Markup counts, since a student would see it as text."""
    for found in _SENTENCE.finditer(text):
        tokens = tuple(map(undisguised, tokenise(found[0])))
        if len(tokens) > MAX_SENTENCE_TOKENS:
            places, last = token_spans(found[0]), len(tokens) - _WINDOW
            for first in (*range(0, last, _WINDOW * 2 // 3), last):
                span = found.start() + places[first][0], found.start() + places[first + _WINDOW - 1][1]
                yield span, tokens[first : first + _WINDOW]
        elif not PUNCTUATION.issuperset(tokens):
            # Whether a writer bothers with a full stop says nothing.
            yield found.span(), tokens[: -1 if tokens[-1] == "." else None]


def as_text(sentence: Sentence) -> str:
    """The encoder knows whole sentences best, so each gets its full stop."""
    return " ".join(sentence) + ("" if sentence[-1] in "!?" else ".")


def word_pieces(token: str) -> list[int]:
    """Hashes of the word and of its runs of three to five letters, which survive a misspelling or an inflection."""
    word = f" {fold(token)} "
    runs = {word[start : start + size] for size in (3, 4, 5) for start in range(len(word) - size + 1)}
    return [crc32(piece.encode()) % PIECE_SPACE for piece in (f"={word}", *sorted(runs))]


def pair_piece(first: int, second: int) -> int:
    """The hash of two neighbours, from the first hash of each."""
    return (first * 40_507 + second + 1) % PIECE_SPACE


def kernel(support: Vector, vectors: Vector) -> Vector:
    nearness: Vector = np.exp(SHARPNESS * (support @ vectors.T - 1))
    return nearness


class Weights(NamedTuple):
    """The pieces of a sentence each count by their rarity, and together have unit length."""

    rarity: Vector
    gate: Vector  # of each piece
    gate_intercept: float  # below zero, a sentence is cleared
    pieces: Vector
    support: Vector  # the encoder's vectors of the sentences that define the boundary, as bytes
    support_weights: Vector
    intercept: float  # above zero, a sentence is abusive


class Classifier:
    def __init__(self, weights: Weights, encoder: Encoder) -> None:
        self._weights, self._encoder = weights, encoder
        rarity = weights.rarity.astype(np.float32)
        self._table = np.column_stack([weights.gate, weights.pieces, rarity]) * rarity[:, None]
        support = weights.support.astype(np.float32)
        self._support = support / np.linalg.norm(support, axis=1, keepdims=True)
        self._word = lru_cache(maxsize=100_000)(self._weigh_word)
        self.is_abusive = lru_cache(maxsize=20_000)(self._judge)

    def _weigh_word(self, token: str) -> tuple[int, list[float]]:
        pieces = word_pieces(token)
        return pieces[0], self._table[pieces].sum(axis=0).tolist()

    def _judge(self, sentence: Sentence) -> bool:
        hashes, sums = zip(*map(self._word, sentence), strict=True)
        pairs = self._table.take(list(starmap(pair_piece, pairwise(hashes))), axis=0).tolist()
        gate, pieces, square = map(sum, zip(*sums, *pairs, strict=True))
        length = math.sqrt(square)
        if gate / length + self._weights.gate_intercept < 0:
            return False
        nearness = kernel(self._support, self._encoder.unit_vector(as_text(sentence)))
        return bool(self._weights.support_weights @ nearness + pieces / length + self._weights.intercept > 0)


@lru_cache(maxsize=2)
def trained_classifier(encoder: Encoder) -> Classifier:
    with np.load(WEIGHTS) as arrays:
        return Classifier(Weights(**arrays), encoder)
