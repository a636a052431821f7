"""What to tell the writer of a comment while they can still change it."""

from collections.abc import Iterable
from enum import StrEnum

from consensus_grading.comments.text import folded_tokens, prose
from consensus_grading.comments.wording import Reader, balance, is_harsh, words_of
from consensus_grading.translation import gettext as _

HIGH, LOW = 0.8, 0.3  # shares of the scale
GLOWING = 0.5
MAX_READ = 4_000  # characters of a comment, which keeps the answer quick
MIN_REPEATED_WORDS = 4
REPEATED = 0.8  # the share of two comments' words that they have in common


class Advice(StrEnum):
    HURTFUL = "hurtful"
    VAGUE = "vague"
    REPEATED = "repeated"
    HARSHER_THAN_SCORE = "harsher_than_score"
    KINDER_THAN_SCORE = "kinder_than_score"

    @property
    def message(self) -> str:
        return {
            Advice.HURTFUL: _(
                "This may hurt the person who reads it. Could you say what to change in the work instead?"
            ),
            Advice.VAGUE: _("Could you add something specific: one thing that works, or one thing to improve?"),
            Advice.REPEATED: _("This is much like a comment that you wrote before. What is particular to this work?"),
            Advice.HARSHER_THAN_SCORE: _(
                "Your words are critical, but your score is high. Is that the score you meant?"
            ),
            Advice.KINDER_THAN_SCORE: _("Your words are all praise, but your score is low. What would have raised it?"),
        }[self]


def count_words(text: str) -> int:
    return len(_words(text))


def advise(reader: Reader, comments: Iterable[tuple[str, float | None]], earlier: Iterable[str]) -> list[list[Advice]]:
    """All that needs no model. Each comment has its score, from 0 to 1. `earlier` are the writer's others."""
    written = [set(_words(text[:MAX_READ])) for text in earlier]
    return [_advise(reader, text[:MAX_READ], share, written) for text, share in comments]


def _advise(reader: Reader, text: str, share: float | None, earlier: list[set[str]]) -> list[Advice]:
    folded = folded_tokens(prose(text))
    words = words_of(folded)
    found = []
    if reader.is_contentless(words):
        found.append(Advice.VAGUE)
    elif len(words) >= MIN_REPEATED_WORDS and any(_alike(set(words), other) for other in earlier):
        found.append(Advice.REPEATED)
    if share is not None and not reader.is_foreign(words):
        praise, criticism, negations, *_rest = reader.tone(folded)
        tone = balance(praise, criticism, negations)
        if share >= HIGH and is_harsh(tone, criticism):
            found.append(Advice.HARSHER_THAN_SCORE)
        elif share <= LOW and tone >= GLOWING and not criticism:
            found.append(Advice.KINDER_THAN_SCORE)
    return found


def _words(text: str) -> list[str]:
    return words_of(folded_tokens(prose(text)))


def _alike(first: set[str], second: set[str]) -> bool:
    return len(first & second) >= REPEATED * len(first | second)
