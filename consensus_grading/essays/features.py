"""The essay features of Amorim, Cançado and Veloso (2018), section 3.1. No score is read here."""

import polars as pl

from consensus_grading.essays.languages import LANGUAGES
from consensus_grading.essays.vocabulary import WORD, describe_words

SENTENCE = r"[^.!?\n]*\p{L}[^.!?\n]*"
PARAGRAPH = r"[^\n]*\p{L}[^\n]*"
LONG_SENTENCE_WORDS = 45
PUNCTUATION_SLIP = r"\p{L} +[,.;:!?]|[,;]\p{L}|\p{Ll}\.\p{Lu}|[,;!?]{2}"
CAPITAL_SLIP = r"(?:^|[.!?]\s+)\p{Ll}|\bi\b"
PUNCTUATION = {"commas": ",", "colons": "[;:]", "questions": "[?!]", "quotes": '["“(]', "numbers": r"\d+"}
# A word that the dictionary lacks is a term of the subject, not a misspelling, once this many essays use it.
SHARED_TERM_ESSAYS = 4


def tidy(text: pl.Expr) -> pl.Expr:
    """One spelling for what editors write in several ways, so that none of them sways a score."""
    return (
        text.fill_null("")
        .str.normalize("NFKC")
        .str.replace_all(r"\p{Cf}", "")
        .str.replace_all("\r\n?", "\n")
        .str.replace_all("’", "'")
        .str.strip_chars()
    )


def wording(text: pl.Expr) -> pl.Expr:
    """Equal for two copies of a text, whatever their spacing, punctuation and capitals."""
    return tidy(text).str.to_lowercase().str.replace_all(r"\W+", "")


def essay_features(essays: pl.DataFrame, language: str) -> pl.DataFrame:
    """One row of numbers for each row of `assignment`, `text` and `prompt` (which may be null)."""
    essays = essays.select("assignment", tidy(pl.col("text")), tidy(pl.col("prompt"))).with_row_index("essay")
    tokens = _tokens(essays, "essay", "text").join(essays.select("essay", "assignment"), on="essay")
    prompts = _tokens(essays.unique("assignment"), "assignment", "prompt")
    table = _pattern_counts(essays, language)
    for part in (_word_counts(tokens, prompts, language), _closeness(tokens, prompts), _shape(essays)):
        table = table.join(part, on="essay", how="left", maintain_order="left")
    counts, words, sentences = pl.col("^.*_count$"), pl.col("words").clip(1), pl.col("sentences").clip(1)
    return (
        table.fill_null(0)
        .with_columns(
            (counts / words).name.map(lambda name: name.replace("_count", "_per_word")),
            (pl.col("marker_count", "style_slip_count") / sentences).name.map(
                lambda name: name.replace("_count", "_per_sentence")
            ),
            flesch=LANGUAGES[language].flesch_base - 1.015 * words / sentences - 84.6 * pl.col("syllables_a_word"),
            variety=pl.col("different_words") / words.sqrt(),
        )
        .drop("essay")
        .cast(pl.Float64)
        .fill_nan(0)
    )


def _tokens(table: pl.DataFrame, key: str, column: str) -> pl.DataFrame:
    """How often each word occurs for each key, and how often with a capital."""
    written = pl.col("written")
    return (
        table.select(key, written=pl.col(column).str.extract_all(WORD))
        .explode("written")
        .drop_nulls("written")
        .group_by(key, word=written.str.to_lowercase(), maintain_order=True)
        .agg(times=pl.len().cast(pl.Float64), capitalised=written.str.contains(r"^\p{Lu}").sum())
    )


def _pattern_counts(essays: pl.DataFrame, language: str) -> pl.DataFrame:
    rules, text, lower = LANGUAGES[language], pl.col("text"), pl.col("lower")
    markers = "|".join(rules.markers.values())
    in_lower_case = {
        "first_person": rules.first_person,
        "demonstrative": rules.demonstratives,
        "grammar_slip": rules.grammar_slips,
        "style_slip": rules.style_slips,
        "marker": markers,
        "opening_marker": rf"[.!?\n]\s*(?:{markers})",
        **rules.markers,
    }
    as_written = {"punctuation_slip": PUNCTUATION_SLIP, "capital_slip": CAPITAL_SLIP, **PUNCTUATION}
    return essays.with_columns(lower=text.str.to_lowercase()).select(
        "essay",
        *(lower.str.count_matches(pattern).alias(f"{name}_count") for name, pattern in in_lower_case.items()),
        *(text.str.count_matches(pattern).alias(f"{name}_count") for name, pattern in as_written.items()),
        different_markers=lower.str.extract_all(markers).list.n_unique(),
    )


def _word_counts(tokens: pl.DataFrame, prompts: pl.DataFrame, language: str) -> pl.DataFrame:
    times, rarity = pl.col("times"), pl.col("rarity")
    is_term = (pl.len().over("word") >= SHARED_TERM_ESSAYS) | pl.col("word").is_in(prompts["word"].implode())
    is_name = pl.col("capitalised") == times

    def mean(value: pl.Expr) -> pl.Expr:
        return (value * times).sum() / times.filter(value.is_not_null()).sum()

    return (
        tokens.join(describe_words(tokens["word"].unique(), language), on="word", maintain_order="left")
        .with_columns(misspelt=pl.col("accent_slip") | (rarity.is_null() & ~is_term & ~is_name))
        .group_by("essay")
        .agg(
            words=times.sum(),
            different_words=pl.len(),
            syllables_a_word=mean(pl.col("syllables")),
            letters_a_word=mean(pl.col("word").str.len_chars()),
            rarity=mean(rarity),
            rarity_of_different_words=rarity.mean(),
            repetition=times.filter(pl.col("syllables") > 2).mean(),
            verb_count=times.filter("verb").sum(),
            misspelling_count=times.filter("misspelt").sum(),
            accent_slip_count=times.filter("accent_slip").sum(),
            name_count=is_name.sum(),
            long_word_count=(pl.col("syllables") > 3).sum(),
            rare_word_count=(rarity > 4).sum(),
        )
    )


def _closeness(tokens: pl.DataFrame, prompts: pl.DataFrame) -> pl.DataFrame:
    """Cosines with the prompt, and with the other essays on it, which stand in for a missing prompt."""
    times, asked, weight = pl.col("times"), pl.col("asked"), pl.col("weight")
    weights = tokens.group_by("word").agg(weight=((tokens["essay"].n_unique() + 1) / pl.len()).log())
    prompts = prompts.join(weights, on="word", how="left").select(
        "assignment",
        "word",
        asked=times / _length(times).over("assignment"),
        asked_weighted=times * weight / _length(times * weight).over("assignment"),
    )
    return (
        tokens.join(weights, on="word", maintain_order="left")
        .join(prompts, on=["assignment", "word"], how="left", maintain_order="left")
        .with_columns(others=(pl.len().over("assignment", "word") - 1) / pl.col("essay").n_unique().over("assignment"))
        .group_by("essay")
        .agg(
            prompt_cosine=(times * asked).sum() / _length(times),
            prompt_weighted_cosine=(times * weight * pl.col("asked_weighted")).sum() / _length(times * weight),
            prompt_overlap=weight.filter(asked.is_not_null()).sum() / weight.sum(),
            class_overlap=(pl.col("others") * weight).sum() / weight.sum(),
        )
    )


def _length(vector: pl.Expr) -> pl.Expr:
    return vector.pow(2).sum().sqrt()


def _shape(essays: pl.DataFrame) -> pl.DataFrame:
    def sizes(pattern: str) -> pl.Expr:
        return pl.col("text").str.extract_all(pattern).list.eval(pl.element().str.count_matches(WORD))

    sentences, paragraphs = pl.col("sentences").list, pl.col("paragraphs").list
    return essays.select("essay", sentences=sizes(SENTENCE), paragraphs=sizes(PARAGRAPH)).select(
        "essay",
        sentences=sentences.len(),
        sentence_words=sentences.mean(),
        sentence_spread=sentences.std(),
        longest_sentence=sentences.max(),
        long_sentences=sentences.eval(pl.element() > LONG_SENTENCE_WORDS).list.sum(),
        paragraphs=paragraphs.len(),
        paragraph_spread=paragraphs.std(),
        shortest_paragraph=paragraphs.min(),
        first_paragraph=paragraphs.first(),
        last_paragraph=paragraphs.last(),
        sentences_a_paragraph=sentences.len() / paragraphs.len(),
    )
