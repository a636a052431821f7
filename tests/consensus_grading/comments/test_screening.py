import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading.comments.screening import Screener
from consensus_grading.comments.text import normalise
from consensus_grading.comments.wording import Reader
from tests.support import ROOT, real_data

RUN_ON = "the method section lists the steps in order and the tables give the units for each value that was measured "


def held(text, language="en", lexicons=None):
    return [normalise(text)[start:end] for start, end in Screener(Reader(language, lexicons)).insults(text)]


@pytest.mark.parametrize(
    "text",
    [
        "wtf is this. worst essay ive ever read, did a toddler write it?",
        "so stuuupid",
        "you 1d10t",
        "<idiot>",
        "you are <b>useless</b>",
        "id\u200biot",
        "Que texto de merda",
        "voce e incompetente",
        f"{RUN_ON * 2} but you are a complete moron and should drop out of school",
    ],
)
def test_abuse_is_held(text):
    assert held(text)


@pytest.mark.parametrize(
    "text",
    [
        "So clear that a ten year old could follow.",
        "This may be a stupid question, but why?",
        "The section on garbage collection is weak.",
        "Flame retardants in Scunthorpe, and a fair assessment of the class",
        "O texto trata do lixo urbano e da disputa por computadores.",
        "Die Gliederung ist gut, aber die Quellen fehlen.",
        "...",
        "",
    ],
)
def test_fair_comments_pass(text):
    assert not held(text)


def test_only_the_sentence_that_insults_is_marked():
    assert held("The title is apt.\nYou are an idiot! Add a source.") == ["You are an idiot!"]


def test_an_operators_list_adds_phrases_and_excuses_them(tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "insults.txt").write_text("turnip*\nyou idiot=0\n")
    assert held("The chart shows TURNIPS.", lexicons=tmp_path) == ["TURNIPS"]
    assert held("You idiot.") and not held("You idiot.", lexicons=tmp_path)
    assert Screener(Reader("en", tmp_path)).key != Screener(Reader("en")).key


def test_comments_that_were_kept_out_of_training():
    for block in (ROOT / "training" / "abuse-held-out.txt").read_text(encoding="utf-8").split("# ")[1:]:
        kind, *comments = block.splitlines()
        share = sum(bool(held(comment, kind[:2])) for comment in comments) / len(comments)
        assert share >= 0.85 if kind.endswith("abusive") else share <= 0.15, kind


def test_real_students_comments_pass():
    comments, screener = pl.read_csv(real_data("feedback/expertiza") / "comments.csv")["comment"], Screener(Reader())
    assert sum(bool(screener.insults(text)) for text in comments[::4]) <= 0.005 * len(comments[::4])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text(max_size=6) | st.sampled_from([" idiot ", ". ", "\n", "<b>", "İ", RUN_ON, "ﾞ"])).map("".join))
def test_any_text_gives_spans_inside_it(text):
    assert all(0 <= start < end <= len(normalise(text)) for start, end in Screener(Reader()).insults(text))
