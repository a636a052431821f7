"""Reads comments one by one, into rows that can be computed anywhere, stored, and flagged together later."""

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from consensus_grading.comments.embeddings import load_embeddings
from consensus_grading.comments.lexicon import DIMENSIONS
from consensus_grading.comments.reasons import Skipped
from consensus_grading.comments.screening import Screener
from consensus_grading.comments.text import fold, prose, tokenise
from consensus_grading.comments.vectors import WordMover
from consensus_grading.comments.wording import Reader, Tone, terms, words_of
from consensus_grading.consensus.arrays import Floats

VERSION = b"2"  # Rises whenever the same text would give another reading.
LONGEST = 100_000  # characters
MAX_TERMS = 1_500
_BATCH_CHARACTERS = 200_000

READING = pl.Schema(
    {
        "skipped": pl.String,  # why there is no vector: a Skipped, or null
        "words": pl.Int32,
        **dict.fromkeys(Tone._fields, pl.Float32),
        "contentless": pl.Boolean,
        "fingerprint": pl.Int64,  # equal for the same words in the same order
        "terms": pl.Binary,  # distinct hashes of stems and pairs, as 32-bit integers
        **dict.fromkeys(DIMENSIONS, pl.Float64),
    }
)


class Analyser(Reader):
    """A language with its lexicons, embeddings and abuse model. Each loads when it is first needed."""

    def __init__(
        self,
        language: str = "en",
        lexicons: Path | None = None,
        embeddings: str | None = None,
        abuse_model: Path | None = None,
    ) -> None:
        super().__init__(language, lexicons)
        self._embeddings, self._abuse_model = embeddings, abuse_model

    @cached_property
    def screener(self) -> Screener:
        return Screener(self, self._abuse_model)

    @cached_property
    def _mover(self) -> WordMover:
        return WordMover(self.lexicon, load_embeddings(self._embeddings))

    @cached_property
    def _digest(self) -> bytes:
        lexicons = b"".join(lexicon.digest for lexicon in (self.lexicon, *self.others))
        return hashlib.sha256(VERSION + lexicons + load_embeddings(self._embeddings).digest).digest()

    def key(self, text: str) -> str:
        """A stored reading is good while this stays the same. It changes with the text, lexicons and embeddings."""
        return hashlib.blake2b(text.encode(errors="replace"), key=self._digest, digest_size=16).hexdigest()

    def vectors(self, texts: Iterable[str | None]) -> Floats:
        """Each text's distance to the five lexicons, or NaN where it was not analysed."""
        return self.read(texts).select(DIMENSIONS).to_numpy()

    def read(self, texts: Iterable[str | None]) -> pl.DataFrame:
        """One row of READING for each text."""
        return pl.concat([pl.DataFrame(schema=READING), *map(self._read_batch, _batches(texts))])

    def _read_batch(self, texts: Sequence[str]) -> pl.DataFrame:
        position = {text: n for n, text in enumerate(dict.fromkeys(texts))}
        rows, documents = zip(*map(self._read_one, position), strict=True)
        vectors = self._mover.distances(documents) if any(documents) else np.full((len(rows), len(DIMENSIONS)), np.nan)
        unknown = pl.col("skipped").is_null() & pl.col(DIMENSIONS[0]).is_null()
        table = (
            pl.DataFrame(rows, list(READING.items())[: -len(DIMENSIONS)], orient="row")
            .with_columns(pl.Series(name, vectors[:, n], nan_to_null=True) for n, name in enumerate(DIMENSIONS))
            .with_columns(skipped=pl.when(unknown).then(pl.lit(Skipped.UNKNOWN_WORDS.value)).otherwise("skipped"))
        )
        return table[[position[text] for text in texts]]

    def _read_one(self, text: str) -> tuple[tuple[Any, ...], list[str]]:
        tokens = tokenise(prose(text[:LONGEST]))
        folded = [fold(token) for token in tokens]
        words = words_of(folded)
        skipped = self._why_skip(text, words)
        unread = skipped in (Skipped.TOO_LONG, Skipped.OTHER_LANGUAGE)
        legible = [] if unread else folded
        fingerprint = hashlib.blake2b(" ".join(words).encode(), digest_size=8).digest()
        row = (
            skipped and skipped.value,
            len(words),
            *self.tone(legible),
            not unread and self.is_contentless(words),
            int.from_bytes(fingerprint, signed=True),
            array("I", list(dict.fromkeys(terms(legible)))[:MAX_TERMS]).tobytes(),
        )
        return row, [] if skipped else self.lexicon.terms(tokens)

    def _why_skip(self, text: str, words: Sequence[str]) -> Skipped | None:
        if len(text) > LONGEST:
            return Skipped.TOO_LONG
        if not any(word.strip("0123456789") for word in words):
            return Skipped.NO_WORDS
        if not self.lexicon.has_dimensions:
            return Skipped.NO_LEXICON
        return Skipped.OTHER_LANGUAGE if self.is_foreign(words) else None


def _batches(texts: Iterable[str | None]) -> Iterator[list[str]]:
    """Small enough that a batch's vocabulary takes little memory, whatever the size of the course."""
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text or "")
        size += len(batch[-1]) + 20
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
