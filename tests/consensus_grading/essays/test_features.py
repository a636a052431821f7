import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading.essays.features import essay_features


def features(texts, language="en", prompt=None):
    table = pl.DataFrame({"text": texts}, {"text": pl.String})
    return essay_features(table.with_columns(assignment=pl.lit("a"), prompt=pl.lit(prompt, pl.String)), language)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "However, we recieve these things.\nHe don't analyse the colour , I dont. Ask Zorblat.",
            {"first_person": 2, "demonstrative": 1, "misspelling": 2, "grammar_slip": 1, "style_slip": 1, "marker": 1},
        ),
        (
            "pt",
            "Além disso, nós nao vemos o aspecto econômico.\nHouveram coisas , eu presiso. Veja Zorblat.",
            {"first_person": 2, "demonstrative": 1, "accent_slip": 1, "grammar_slip": 1, "style_slip": 1, "marker": 1},
        ),
    ],
)
def test_counts_what_a_reader_would(language, text, expected):
    row = features([text], language).row(0, named=True)
    assert {name: row[f"{name}_count"] for name in expected} == expected
    assert (row["sentences"], row["paragraphs"], row["punctuation_slip_count"]) == (3, 2, 1)


def test_both_national_spellings_are_right():
    assert features(["the color and colour of the centre, organised and organized"])["misspelling_count"][0] == 0
    assert features(["o fenômeno e o fenómeno, o aspecto e o esporte"], "pt")["misspelling_count"][0] == 0


def test_verbs_are_told_from_other_words():
    assert features(["She was quickly writing and explained", "the very beautiful idea"])["verb_count"].to_list() == [
        3,
        0,
    ]
    assert features(["eles foram e estudaram falando", "uma boa ideia"], "pt")["verb_count"].to_list() == [3, 0]


def test_flesch_follows_its_formula():
    assert features(["The cat sat on the mat."])["flesch"][0] == pytest.approx(206.835 - 1.015 * 6 - 84.6)


def test_closeness_to_the_prompt():
    cosines = features(["ban cars in cities", "cars are fast", "my dog sleeps"], prompt="Ban cars in cities")
    assert cosines["prompt_cosine"].to_list() == pytest.approx([1, 1 / (2 * 3**0.5), 0])


def test_an_editors_habits_change_nothing():
    table = features(["It's a café.\n\nSo it is.", "It’s a\xa0cafe\u0301.\r\n\r\nSo it\u200b is.  "])
    assert table.row(0) == pytest.approx(table.row(1))


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.none() | st.text(max_size=40), min_size=1, max_size=4))
def test_any_text_gives_finite_numbers(texts):
    table = features(texts)
    assert len(table) == len(texts)
    assert np.isfinite(table.to_numpy()).all()
