"""The reasons for a flag, in words for an instructor. None of them says that a person is biased."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any

from consensus_grading.comments.text import Span, normalise
from consensus_grading.comments.wording import Reader
from consensus_grading.report.charts.canvas import number
from consensus_grading.translation import gettext as _

MAX_OTHERS = 6  # scores that a sentence lists
Facts = Mapping[str, Any]


class Reason(StrEnum):
    REPORTED = "reported"  # on the site only
    INSULTING = "insulting"
    MISMATCH = "mismatch"
    OUTLIER = "outlier"
    PASTED = "pasted"
    EMPTY = "empty"
    SUBJECTIVITY = "subjectivity"

    @property
    def label(self) -> str:
        return {
            Reason.REPORTED: _("Reported by the work's author"),
            Reason.INSULTING: _("May be insulting"),
            Reason.MISMATCH: _("Words and score disagree"),
            Reason.OUTLIER: _("Score far from the others"),
            Reason.PASTED: _("Pasted comment"),
            Reason.EMPTY: _("Says nothing about the work"),
            Reason.SUBJECTIVITY: _("Unusual language"),
        }[self]

    @property
    def kind(self) -> str:
        """What sort of evidence this is, and so how much it says about the score."""
        if self is Reason.REPORTED:
            return _(
                "Hiding the comments keeps the scores. Leaving the review out removes both. "
                "Its writer is not told of the report."
            )
        if self is Reason.MISMATCH:
            return _("Evidence from the words, compared with the score. The score may be a slip.")
        if self is Reason.OUTLIER:
            return _("Evidence from the scores alone. This reviewer may be the one who is right.")
        if self is Reason.SUBJECTIVITY:
            return _("Evidence about style only. It does not show that the score is wrong or the reviewer unfair.")
        return _("Evidence about the feedback that the student gets. It does not show that the score is wrong.")


IMPORTANCE = {
    Reason.REPORTED: 100,
    Reason.INSULTING: 90,
    Reason.MISMATCH: 60,
    Reason.OUTLIER: 50,
    Reason.PASTED: 30,
    Reason.EMPTY: 20,
    Reason.SUBJECTIVITY: 10,
}


class Skipped(StrEnum):
    NO_WORDS = "no_words"
    TOO_LONG = "too_long"
    OTHER_LANGUAGE = "other_language"
    NO_LEXICON = "no_lexicon"
    UNKNOWN_WORDS = "unknown_words"

    @property
    def label(self) -> str:
        return {
            Skipped.NO_WORDS: _("not analysed: no words"),
            Skipped.TOO_LONG: _("not analysed: too long"),
            Skipped.OTHER_LANGUAGE: _("not analysed: in another language"),
            Skipped.NO_LEXICON: _("not analysed: no lexicons for this language"),
            Skipped.UNKNOWN_WORDS: _("not analysed: no known words"),
        }[self]


def dimension_labels() -> dict[str, str]:
    return {
        "argumentation": _("Reasoning"),
        "presupposition": _("Assuming"),
        "modalization": _("Hedging"),
        "sentiment": _("Feeling"),
        "valuation": _("Emphasis"),
    }


def explain(reason: str, facts: Facts) -> str:
    """The evidence for one flag. `facts` is its row, with the columns that `find_flags` gives it."""
    match Reason(reason):
        case Reason.REPORTED:
            return _("An author of the work asked staff to look at this review.")
        case Reason.INSULTING:
            return _("Has words that may insult the author.")
        case Reason.MISMATCH:
            values = {"reads": _with_article(facts["reads_like"]), "score": _points(facts["score"])}
            if facts.get("others"):
                values["others"] = _listed(facts["others"])
                return _("Reads like %(reads)s, scored %(score)s; the others gave %(others)s.") % values
            return _("Reads like %(reads)s, scored %(score)s.") % values
        case Reason.OUTLIER:
            values = {"score": _points(facts["score"]), "expected": _points(round(facts["expected"], 1))}
            return _(
                "Scored %(score)s in all; the others gave %(others)s. "
                "From them and this reviewer’s habits, about %(expected)s was expected."
            ) % (values | {"others": _listed(facts["others"])})
        case Reason.PASTED:
            return _("The same comment was given to %(copies)s submissions.") % {"copies": facts["copies"]}
        case Reason.EMPTY:
            return _("Has nothing that the author could act on.")
        case Reason.SUBJECTIVITY:
            more, fewer = _style_sentences()[facts["dimension"]]
            return more if facts["direction"] > 0 else fewer


def _style_sentences() -> dict[str, tuple[str, str]]:
    return {
        "argumentation": (
            _("Gives reasons more than comparable comments do."),
            _("Gives fewer reasons than comparable comments do."),
        ),
        "presupposition": (
            _("Takes more for granted than comparable comments do."),
            _("Takes less for granted than comparable comments do."),
        ),
        "modalization": (
            _("Hedges more than comparable comments do."),
            _("Hedges less than comparable comments do."),
        ),
        "sentiment": (
            _("Shows more feeling than comparable comments do."),
            _("Shows less feeling than comparable comments do."),
        ),
        "valuation": (
            _("Is more emphatic than comparable comments are."),
            _("Is less emphatic than comparable comments are."),
        ),
    }


def telling_spans(reader: Reader, text: str, reason: str, facts: Facts) -> list[Span]:
    """What to mark in the flagged comment, or in the typical one that is shown beside it."""
    if reason == Reason.INSULTING:
        return [(start, end) for start, end in facts.get("spans") or ()]
    if reason == Reason.MISMATCH:
        return reader.telling(text, facts["reads_like"] - facts["score"], facts.get("telling") or ())
    return reader.subjective(text, facts["dimension"]) if reason == Reason.SUBJECTIVITY else []


def split_at(text: str, spans: Iterable[Span]) -> list[tuple[str, bool]]:
    """The whole text in pieces, each with whether to mark it. Spans that touch become one."""
    text = normalise(text)
    pieces: list[tuple[str, bool]] = []
    done = 0
    for start, end in sorted(spans):
        if pieces and not text[done:start].strip(" "):
            pieces[-1] = (pieces[-1][0] + text[done:end], True)
        else:
            pieces += [(text[done:start], False), (text[start:end], True)]
        done = max(done, end)
    return [piece for piece in (*pieces, (text[done:], False)) if piece[0]]


def _points(value: float) -> str:
    return number(round(value, 2))


def _with_article(value: float) -> str:
    score = _points(value)
    return (_("an %(score)s") if score[0] == "8" or int(value) in (11, 18) else _("a %(score)s")) % {"score": score}


def _listed(scores: Sequence[float]) -> str:
    if len(scores) > MAX_OTHERS:
        return _("from %(low)s to %(high)s") % {"low": _points(min(scores)), "high": _points(max(scores))}
    *first, last = map(_points, sorted(scores, reverse=True))
    return _("%(first)s and %(last)s") % {"first": ", ".join(first), "last": last} if first else last
