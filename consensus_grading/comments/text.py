"""From what a rater typed to words, and from words to the phrases that a lexicon lists."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

Value = TypeVar("Value")
Span = tuple[int, int]

# Every repeat is bounded or stops at the next opening mark, so that no comment takes quadratic time.
_MARKUP = re.compile(
    r"```[^`]*```|</?[a-zA-Z][\w-]*(?:\s+[\w-]+=[^<>]{1,500})?\s*/?>|&#?\w{2,8};|https?://[^\s<>]+|\[/?[a-z]{1,5}\]"
)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese: each character counts as a word
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0e7f])"
_EMOJI = "\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_TOKEN = re.compile(rf"{_LETTER}{{1,60}}(?:['’]{_LETTER}{{1,20}})?|[{_UNSPACED}{_EMOJI}.,;:!?\n]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_ACCENTS = re.compile("[\u0300-\u036f'’]")
_DISGUISED = re.compile(r"[01345]+(?=[^\W\d])|(?<=[^\W\d]{3})[01345]$")
_DIGITS_FOR_LETTERS = str.maketrans("01345", "oieas")
STRETCHED = re.compile(r"([^\W\d])\1{2,}")
PUNCTUATION = frozenset(".,;:!?\n")


def normalise(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def prose(text: str) -> str:
    """The normalised text with its markup blanked, so that every word keeps its place."""
    return _MARKUP.sub(lambda found: " " * len(found[0]), normalise(text))


def tokenise(text: str) -> list[str]:
    """Lower-case words, emoji and the punctuation that ends a clause."""
    return [token.lower() for token in _TOKEN.findall(text)]


def token_spans(text: str) -> list[Span]:
    """Where each token of `tokenise` stands."""
    return [found.span() for found in _TOKEN.finditer(text)]


def folded_tokens(text: str) -> list[str]:
    return [fold(token) for token in tokenise(text)]


@lru_cache(maxsize=100_000)
def fold(token: str) -> str:
    """Without accents and apostrophes, which people leave out when they type fast."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", token).lower())


@lru_cache(maxsize=100_000)
def undisguised(token: str, repeat: int = 1) -> str:
    """Reads "stuuupid" and "1d10t" as the words that they are. A stretched letter becomes `repeat` of them."""
    return STRETCHED.sub(r"\1" * repeat, _DISGUISED.sub(lambda found: found[0].translate(_DIGITS_FOR_LETTERS), token))


def is_word(token: str) -> bool:
    return token[:1].isalnum()


class Phrases(Generic[Value]):
    """Finds listed words and phrases among folded tokens. An entry that ends in * matches any ending."""

    def __init__(self, entries: Mapping[str, Value]) -> None:
        self._by_first: dict[str, list[tuple[list[str], Value]]] = {}
        for entry, value in entries.items():
            parts = folded_tokens(entry)
            if parts:
                parts[-1] += "*" * entry.endswith("*")
                self._by_first.setdefault(parts[0], []).append((parts[1:], value))
        self._starting_with = lru_cache(maxsize=100_000)(self._candidates)

    def _candidates(self, token: str) -> list[tuple[list[str], Value]]:
        """The longest phrase first; among equals, the one that spells out most of the word."""
        keys = [token, *(token[:end] + "*" for end in range(len(token), 0, -1))]
        return sorted((entry for key in keys for entry in self._by_first.get(key, ())), key=lambda e: -len(e[0]))

    def find(self, folded: Sequence[str]) -> Iterator[tuple[int, int, Value]]:
        """The start, end and value of each match, without overlaps."""
        end = 0
        for start, candidates in enumerate(map(self._starting_with, folded)):
            if candidates and start >= end:
                for rest, value in candidates:
                    stop = start + 1 + len(rest)
                    if not rest or (stop <= len(folded) and _continues(rest, folded[start + 1 : stop])):
                        end = stop
                        yield start, stop, value
                        break


def _continues(parts: Iterable[str], tokens: Iterable[str]) -> bool:
    for part, token in zip(parts, tokens, strict=True):
        if part != token and not (part[-1] == "*" and token.startswith(part[:-1])):
            return False
    return True
