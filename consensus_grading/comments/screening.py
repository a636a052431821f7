"""Whether a comment may hurt its author. This is all that stands between a comment and its student."""

import hashlib
from functools import cached_property
from pathlib import Path

from consensus_grading.comments import abuse
from consensus_grading.comments.encoder import load_encoder
from consensus_grading.comments.text import Span, normalise
from consensus_grading.comments.wording import Reader


class Screener:
    """Holds what the classifier finds abusive, and whatever the `insults` lists name."""

    def __init__(self, reader: Reader, model: Path | None = None, *, download: bool = True) -> None:
        """Raises ModelUnavailable."""
        self._reader = reader
        self._classifier = abuse.trained_classifier(load_encoder(model, download=download))

    @cached_property
    def key(self) -> str:
        """A verdict is good while this stays the same."""
        lists = [lexicon.lists["insults"] for lexicon in (self._reader.lexicon, *self._reader.others)]
        return hashlib.blake2b(repr(lists).encode() + abuse.WEIGHTS.read_bytes(), digest_size=16).hexdigest()

    def insults(self, text: str) -> list[Span]:
        """Where the normalised text insults."""
        listed = self._reader.listed_insults(text)
        letters = list(normalise(text))
        for (start, end), strength in listed.items():
            if not strength:  # The list excuses this phrase, so the classifier does not see it.
                letters[start:end] = " " * (end - start)
        judged = [span for span, sentence in abuse.sentences("".join(letters)) if self._classifier.is_abusive(sentence)]
        return sorted({*judged, *(span for span, strength in listed.items() if strength)})
