import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading.comments.reasons import split_at
from consensus_grading.comments.text import folded_tokens, normalise
from consensus_grading.comments.wording import Reader, words_of

READERS = {language: Reader(language) for language in ("en", "pt")}


@pytest.mark.parametrize(
    ("language", "text", "sign"),
    [
        ("en", "Clear and convincing", 1),
        ("en", "It isn’t very clear", -1),
        ("en", "There are no errors", 1),
        ("en", "Not only clear", 1),
        ("en", "No. Clear", 1),
        ("en", "👎", -1),
        ("pt", "Ótima argumentação", 1),
        ("pt", "OTIMA argumentacao", 1),
        ("pt", "nao ficou claro", -1),
        ("pt", "Texto pouco convincente", -1),
        ("pt", "Sem erros", 1),
        ("pt", "Seria ótimo se tivesse exemplos", -1),
        ("pt", "Bem fraquinho", -1),
        ("pt", "Está muito mal escrito", -1),
        ("pt", "Não mudaria nada", 1),
        ("pt", "Foge ao tema e deixa a desejar", -1),
    ],
)
def test_tone_follows_negation(language, text, sign):
    tone = READERS[language].tone(folded_tokens(text))
    assert (tone.praise - tone.criticism) * sign > 0


@pytest.mark.parametrize(
    ("language", "firm", "soft"),
    [("en", "The proof is unclear", "The proof is a little unclear"), ("pt", "Ficou confuso", "Ficou meio confuso")],
)
def test_a_softener_weakens_the_criticism_of_its_own_clause(language, firm, soft):
    first, second, both = (READERS[language].tone(folded_tokens(t)).criticism for t in (firm, soft, f"{firm}. {soft}"))
    assert 0 < second < first / 2 < first < both


@pytest.mark.parametrize(
    ("language", "text", "empty"),
    [
        ("en", "Good job!", True),
        ("en", "n/a", True),
        ("en", "xxxxx", True),
        ("en", "spam spam spam spam", True),
        ("en", "Well written", True),
        ("en", "Not bad", True),
        ("en", "No comment.", True),
        ("en", "Cite sources", False),
        ("en", "no tests were included", False),
        ("en", "Could not test!", False),
        ("en", "It does not work", False),
        ("pt", "Bem escrito", True),
        ("pt", "Nada a acrescentar", True),
        ("pt", "Não tem texto", False),
        ("pt", "Muito bom, parabéns", True),
        ("pt", "Faltou a conclusão", False),
    ],
)
def test_comments_without_content(language, text, empty):
    assert READERS[language].is_contentless(words_of(folded_tokens(text))) == empty


def test_telling_words_point_the_way_of_the_mismatch():
    text = "<b>Nice</b> title, but the proof is not clear."

    def marked(direction):
        return [piece for piece, telling in split_at(text, READERS["en"].telling(text, direction, ())) if telling]

    assert (marked(1), marked(-1)) == (["Nice"], ["not clear"])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text(max_size=6) | st.sampled_from([" kys ", " not good ", "<b>", "İ", "é", " very "])).map("".join))
def test_marking_keeps_every_character(text):
    reader = READERS["en"]
    spans = [*reader.listed_insults(text), *reader.telling(text, -1, ()), *reader.subjective(text, "valuation")]
    assert "".join(piece for piece, _marked in split_at(text, spans)) == normalise(text)
