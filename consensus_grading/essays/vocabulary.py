"""Facts about single words, looked up once for each distinct word."""

import re
from functools import cache

import polars as pl
from spellchecker import SpellChecker

from consensus_grading.essays.languages import LANGUAGES

WORD = r"\p{L}+(?:'\p{L}+)?"


def describe_words(words: pl.Series, language: str) -> pl.DataFrame:
    """For distinct lower-case words: word, rarity (null if not in the dictionary), accent_slip, verb, syllables."""
    counts = _dictionary(language)
    rules = LANGUAGES[language]

    def count(word: str) -> int | None:
        return (
            counts.get(word)
            or max(
                (counts.get(re.sub(pattern, other, word), 0) for pattern, other in rules.spelling_variants), default=0
            )
            or None
        )

    def is_verb(word: str) -> bool:
        ending = rules.verb_endings.search(word)
        stem = word[: ending.start()] if ending else ""
        return word in rules.common_verbs or (len(stem) > 2 and any(stem + form in counts for form in rules.verb_forms))

    table = pl.DataFrame(
        [(word, count(word), is_verb(word), max(1, len(rules.syllable.findall(word)))) for word in words],
        schema={"word": pl.String, "count": pl.Int64, "verb": pl.Boolean, "syllables": pl.Int32},
        orient="row",
    )
    return table.select(
        "word",
        "verb",
        "syllables",
        rarity=-(pl.col("count") / max(counts.values())).log10(),
        accent_slip=pl.col("count").is_null() & _bare(pl.col("word")).is_in(_bare_words(language).implode()),
    )


@cache
def _dictionary(language: str) -> dict[str, int]:
    return SpellChecker(language=language).word_frequency.dictionary


@cache
def _bare_words(language: str) -> pl.Series:
    return pl.select(_bare(pl.lit(pl.Series(list(_dictionary(language)))))).to_series()


def _bare(word: pl.Expr) -> pl.Expr:
    """Without accents or apostrophes, which is how `nao` and `dont` differ from real words."""
    return word.str.normalize("NFD").str.replace_all(r"[\p{M}']", "")
