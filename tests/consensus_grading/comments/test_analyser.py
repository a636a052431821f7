from random import Random

import numpy as np
import pytest
from gensim.models import KeyedVectors
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from consensus_grading.comments import DIMENSIONS, Analyser
from consensus_grading.comments.embeddings import load_embeddings
from consensus_grading.comments.lexicon import LISTS, Lexicon, languages
from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.comments.text import tokenise
from consensus_grading.errors import InputError

WORDS = ["weil", "schon", "vielleicht", "leider", "sehr", "zum_beispiel", "der", "text", "gut"]


@pytest.fixture
def german(tmp_path):
    (tmp_path / "de").mkdir()
    for name, word in zip(DIMENSIONS, WORDS, strict=False):
        (tmp_path / "de" / f"{name}.txt").write_text(f"\ufeff# a note\r\n{word.title()}\r\n\r\nzum  Beispiel\r\n")
    return tmp_path


def keyed_vectors(words, vectors):
    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(words, vectors)
    return keyed


@pytest.mark.parametrize("language", ["en", "pt"])
def test_vectors_agree_with_gensim_for_short_and_long_comments(language):
    analyser, rng = Analyser(language), Random(0)
    texts = [" ".join(simulate_comment(rng.random(), rng, language) for _ in range(n)) for n in (1, 1, 2, 8, 9, 20)]
    documents = [analyser.lexicon.terms(tokenise(text)) for text in texts]
    lists = [list(analyser.lexicon.lists[name]) for name in DIMENSIONS]
    words = sorted({word for document in documents + lists for word in document})
    keyed = keyed_vectors(words, load_embeddings().unit_vectors(words))
    expected = [[keyed.wmdistance(document, entries) for entries in lists] for document in documents]
    np.testing.assert_allclose(analyser.vectors(texts), expected, atol=1e-6)


def test_each_kind_of_language_lies_nearest_its_own_lexicon():
    vectors = Analyser().vectors(
        [
            "However, because of this, and therefore, by the way",
            "They still forget and again fail to notice",
            "Perhaps it might seem so, I think",
            "Sadly I am disappointed, what a pity",
            "Absolutely and extremely, far too much",
        ]
    )
    assert list(vectors.argmin(axis=0)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
def test_a_new_language_with_a_word2vec_file_needs_no_code(german, name):
    keyed = keyed_vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 8)))
    keyed.save_word2vec_format(german / name, binary=name.endswith("bin"))
    readings = Analyser("de-AT", german, str(german / name)).read(["Der Text, zum Beispiel, ist sehr gut", "ohne"])
    document = ["der", "text", "zum_beispiel", "sehr", "gut"]
    expected = [keyed.wmdistance(document, [word, "zum_beispiel"]) for word in WORDS[:5]]
    np.testing.assert_allclose(readings.select(DIMENSIONS).row(0), expected, atol=1e-6)
    assert readings["skipped"].to_list() == [None, "unknown_words"]
    assert languages(german) == ["de", "en", "pt"]


def test_a_model_folder_gives_its_token_table(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "a": 1, "b": 2}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    save_file({"bert.embeddings.word_embeddings.weight": np.eye(3, dtype="f4")}, tmp_path / "model.safetensors")
    vectors = load_embeddings(str(tmp_path)).unit_vectors(["a", "a b"])
    np.testing.assert_allclose(vectors, [[0, 1, 0], [0, 0.5**0.5, 0.5**0.5]])


@pytest.mark.parametrize("content", [b"", b"word 1 2\n", b"3 2\nword 1 2\n", b"1 2\nword one two\n", b"9999999 300\n"])
@pytest.mark.parametrize("name", ["broken.txt", "broken.bin"])
def test_a_broken_word2vec_file_is_named(tmp_path, name, content):
    if name.endswith("bin") and b"one" in content:
        content = b"1 2\nword 123"
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        Analyser(embeddings=str(tmp_path / name)).vectors(["Some words here"])


def test_a_mistyped_path_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a word2vec file"):
        load_embeddings(str(tmp_path / "absent.bin"))


def test_the_key_follows_the_text_the_lexicons_and_the_embeddings(tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "sentiment.txt").write_text("alas\n")
    (tmp_path / "vectors.txt").write_text("1 2\nalas 1 2\n")
    analysers = [Analyser(), Analyser("pt"), Analyser("en", tmp_path), Analyser("en", None, f"{tmp_path}/vectors.txt")]
    keys = [analyser.key(text) for analyser in analysers for text in ("one", "two")]
    assert len(set(keys)) == 8
    assert Analyser().key("one") == keys[0]
    assert analysers[2].lexicon.lists["valuation"] == analysers[0].lexicon.lists["valuation"]


def test_readings_do_not_depend_on_the_chunk():
    rng = Random(1)
    texts = [" ".join(simulate_comment(rng.random(), rng) for _ in range(n)) for n in (1, 9, 1, 9)]
    together = Analyser().read(texts)
    assert [Analyser().read([text]).row(0) for text in texts] == together.rows()


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("Good", None),
        ("Thesis unclear, citations missing, grammar sloppy, conclusion rushed, sources outdated", None),
        (" ".join(f"the word{n % 900}" for n in range(2500)), None),
        ("👍👍", "no_words"),
        ("<p><br/></p> https://example.org/a", "no_words"),
        ("10/10", "no_words"),
        (None, "no_words"),
        ("word " * 20_001, "too_long"),
        ("A conclusão não responde ao tema, e os exemplos são fracos.", "other_language"),
        ("Die Einleitung ist gelungen, aber der Schluss bleibt leider ziemlich unklar.", "other_language"),
        ("文章结构清晰", "other_language"),
        ("Отличная работа", "other_language"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_odd_comments_get_a_vector_or_a_cause(text, skipped):
    reading = Analyser().read([text]).row(0, named=True)
    assert reading["skipped"] == skipped
    assert (reading["sentiment"] is None) == (skipped is not None)


def test_markup_changes_nothing():
    vectors = Analyser().vectors(["This is very clear", '<p class="a">This is **very**&nbsp;<b>clear</b></p>'])
    assert list(vectors[0]) == list(vectors[1])


def test_portuguese_lexicons_are_as_rich_as_the_english():
    english, portuguese = Lexicon("en").lists, Lexicon("pt").lists
    assert all(len(portuguese[name]) >= 0.75 * len(english[name]) > 0 for name in LISTS)
    assert all(any(" " in entry for entry in lists[name]) for lists in (english, portuguese) for name in DIMENSIONS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("sentiment", b"", "sentiment.txt must have"), ("positive", b"a\nb=x", "Line 2"), ("common", b"n\xe3o", "UTF-8")],
)
def test_a_broken_lexicon_is_named(german, name, content, message):
    (german / "de" / f"{name}.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Lexicon("de", german)


def test_a_language_is_a_code_and_not_a_path():
    with pytest.raises(InputError, match="language code"):
        Lexicon("../en")
