"""What the words of one comment show by themselves: language, tone, listed insults, and the terms to learn from."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, product, takewhile
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from consensus_grading.comments.lexicon import CONTRAST, NEGATION, Lexicon, languages
from consensus_grading.comments.text import (
    PUNCTUATION,
    STRETCHED,
    Span,
    fold,
    folded_tokens,
    is_word,
    normalise,
    prose,
    token_spans,
    tokenise,
    undisguised,
)

TERM_SPACE = 1 << 20
_STEM = 6  # letters: a crude stem, which works alike in any language that inflects its endings
_NEGATION_REACH = 4  # words
_SOFT = 0.4  # what is left of a criticism beside a softener
_MAX_STOCK_WORDS = 10


class Tone(NamedTuple):
    praise: float
    criticism: float
    negations: float
    contrasts: float
    closing: float  # the balance of the last quarter, where a long review gives its verdict


def balance(praise: Any, criticism: Any, negations: Any) -> Any:
    """From -1 to 1, for numbers or columns of them. A bare negation counts almost as a criticism."""
    against = criticism + 0.8 * negations
    return (praise - against) / (praise + against + 2)


def is_harsh(tone: Any, criticism: Any) -> Any:
    """More than a mild suggestion, which students put beside any score. `tone` is the `balance`."""
    return (tone <= -0.4) & (criticism >= 1.5)


class Reader:
    """Needs the lexicons alone, so a page can use it."""

    def __init__(self, language: str = "en", lexicons: Path | None = None) -> None:
        self.lexicon = Lexicon(language, lexicons)
        self._folder = lexicons

    @cached_property
    def others(self) -> list[Lexicon]:
        """The other languages that a rater may write in."""
        lexicons = (Lexicon(language, self._folder) for language in languages(self._folder))
        return [lexicon for lexicon in lexicons if lexicon.common != self.lexicon.common]

    def is_foreign(self, words: Sequence[str]) -> bool:
        """Whether these folded words are plainly not in the course's language."""
        if not self.lexicon.common:
            return False
        own = sum(word in self.lexicon.common for word in words)
        if own * 2 >= len(words):
            return False
        if any(sum(word in other.common for word in words) >= 2 * own + 2 for other in self.others):
            return True
        # A terse note has no function words either, but it does have the language's letters and its adjectives.
        if own * 10 >= len(words) or any(strength for *_span, strength in self.lexicon.cues.find(words)):
            return False
        return len(set(words)) >= 8 or self.lexicon.letters.isdisjoint("".join(words))

    def cues(self, folded: Sequence[str]) -> Iterator[tuple[int, int, float | str]]:
        """The lexicon's cues, with praise and criticism turned around where a negation governs them."""
        negation: Span | None = None
        for start, end, cue in self.lexicon.cues.find(folded):
            if isinstance(cue, str):
                negation = (start, end) if cue == NEGATION else None
            elif negation and start - negation[1] < _NEGATION_REACH and _one_clause(folded[negation[1] : start]):
                # "No errors" is mild praise, and "not excellent" is no worse than "not good".
                start, cue = negation[0], -min(cue, 1) if cue > 0 else -cue / 2
            yield start, end, cue

    def tone(self, folded: Sequence[str]) -> Tone:
        praise = criticism = negations = contrasts = late = late_total = 0.0
        seen: dict[str, int] = {}
        steered, softened = -1, self._softened(folded)
        for start, end, cue in self.cues(folded):
            if isinstance(cue, str):
                negations += (cue == NEGATION) * (_SOFT if start in softened else 1)
                contrasts += cue == CONTRAST
                steered = start
                continue
            if start == steered and cue > 0:  # "No errors" holds nothing against the work.
                negations, steered = negations - (_SOFT if start in softened else 1), -1
            # A word that keeps coming back is usually the topic ("error rate") and not a verdict.
            stem = folded[end - 1][:_STEM]
            seen[stem] = seen.get(stem, 0) + 1
            cue *= (2 if start and folded[start - 1] in self.lexicon.intensifiers else 1) / seen[stem]
            cue *= _SOFT if cue < 0 and start in softened else 1
            praise, criticism = praise + max(cue, 0), criticism + max(-cue, 0)
            if end > 0.75 * len(folded):
                late, late_total = late + cue, late_total + abs(cue)
        return Tone(praise, criticism, negations, contrasts, late / (late_total + 2))

    def _softened(self, folded: Sequence[str]) -> set[int]:
        """The places in each clause that has a softener."""
        places: set[int] = set()
        for start, end, _strength in self.lexicon.softeners.find(folded):
            if start not in places:
                for steps in (range(start, -1, -1), range(end, len(folded))):
                    places.update(takewhile(lambda place: folded[place] not in PUNCTUATION, steps))
        return places

    def listed_insults(self, text: str) -> dict[Span, float]:
        """Where the normalised text has an entry of the `insults` lists, with its strength: 0 excuses it.

        Markup is no hiding place, since a student would see it as text.
        """
        found: dict[Span, float] = {}
        # A stretched letter may stand for one or for two.
        repeats = (1, 2) if STRETCHED.search(text) else (1,)
        for version, repeat in product({normalise(text), prose(text)}, repeats):
            tokens = [fold(undisguised(token, repeat)) for token in tokenise(version)]
            matches = {
                (start, end): strength
                for lexicon in self._spoken(tokens)
                for start, end, strength in lexicon.insults.find(tokens)
            }
            found.update(zip(_in_text(version, list(matches)), matches.values(), strict=True))
        return found

    def _spoken(self, tokens: Sequence[str]) -> list[Lexicon]:
        """The course's language, and any other that the comment fits as well."""
        own = len(self.lexicon.common.intersection(tokens))
        return [self.lexicon, *(other for other in self.others if len(other.common.intersection(tokens)) >= own)]

    def telling(self, text: str, direction: float, learned: Collection[int]) -> list[Span]:
        """The words that pull the comment up (a positive `direction`) or down: listed ones, and `learned` terms."""
        plain = prose(text)
        folded = folded_tokens(plain)
        matches = [
            (start, end)
            for start, end, cue in self.cues(folded)
            if (cue * direction > 0 if isinstance(cue, float) else cue == NEGATION and direction < 0)
        ]
        places = [(n, n + 1) for n in range(len(folded))] + [(n, n + 2) for n in range(len(folded) - 1)]
        for (start, end), term in zip(places, terms(folded), strict=True):
            words = folded[start:end]
            if term in learned and _one_clause(words) and not self.lexicon.common.issuperset(words):
                matches.append((start, end))
        return _in_text(plain, matches)

    def subjective(self, text: str, dimension: str) -> list[Span]:
        """The words that one of the five lexicons lists."""
        plain, listed = prose(text), self.lexicon.lists[dimension]
        found = self.lexicon.subjective.find(folded_tokens(plain))
        return _in_text(plain, [(start, end) for start, end, entry in found if entry in listed])

    def is_contentless(self, words: Sequence[str]) -> bool:
        """Nothing but stock words, numbers, or one thing over and over."""
        distinct = set(words)
        if len(distinct) > _MAX_STOCK_WORDS:
            return False
        if len(words) >= 4 and len(distinct) == 1:
            return True
        stock = {place: end - start for start, end, _ in self.lexicon.filler.find(words) for place in range(start, end)}
        cues = {start: cue for start, _end, cue in self.lexicon.cues.find(words) if stock.get(start, 1) == 1}
        own = [
            n for n, word in enumerate(words) if not (word in self.lexicon.common or word.isdigit() or _is_drone(word))
        ]
        # "It does not work" reports a fault in stock words. "Not bad" and "no comment" do not.
        reports_a_lack = NEGATION in cues.values() and any(stock.get(n) == 1 and n not in cues for n in own)
        return all(place in stock for place in own) and not reports_a_lack


def terms(folded: Sequence[str]) -> list[int]:
    """A hash of each stem, then of each pair of neighbours."""
    stems = [_stem_hash(token) for token in folded]
    return stems + [(first * 40_507 + second + 1) % TERM_SPACE for first, second in pairwise(stems)]


def words_of(folded: Sequence[str]) -> list[str]:
    return [token for token in folded if is_word(token)]


@lru_cache(maxsize=100_000)
def _stem_hash(token: str) -> int:
    return crc32(token[:_STEM].encode()) % TERM_SPACE


def _is_drone(word: str) -> bool:
    return len(word) >= 3 and len(set(word)) == 1


def _one_clause(tokens: Sequence[str]) -> bool:
    return PUNCTUATION.isdisjoint(tokens)


def _in_text(text: str, matches: Sequence[Span]) -> list[Span]:
    spans = token_spans(text) if matches else []
    return [(spans[start][0], spans[end - 1][1]) for start, end in matches]
