"""Finds the columns of comments, and the criterion that each is about."""

import re
from collections.abc import Sequence
from itertools import pairwise

from consensus_grading.files.behaviour import Groups, is_prose
from consensus_grading.files.headings import criterion_in, is_known, words_of
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Sheet

_COMMENT_WORDS = frozenset(
    [
        "comment",
        "comments",
        "feedback",
        "remark",
        "remarks",
        "suggestion",
        "suggestions",
        "justification",
        "justify",
        "explanation",
        "explain",
        "why",
        "reason",
        "reasons",
        "rationale",
        "comentario",
        "comentarios",
        "justificativa",
        "commentaire",
        "commentaires",
        "kommentar",
    ]
)
_FILLERS = frozenset(
    [
        "score",
        "scores",
        "rating",
        "points",
        "grade",
        "mark",
        "nota",
        "on",
        "for",
        "about",
        "the",
        "your",
        "text",
        "any",
        "please",
    ]
)
_NOT_FOR_AUTHORS = re.compile(
    r"^Feedback - |staff|instructor|teacher|professor|docente|\bTAs?\b|priva[td]|confiden[tc]ia|intern[ao]"
    r"|n(o|['’])t (be )?(shared|shown|seen?|visible)|\btell us\b",
    re.I,
)


def asks_for_comment(heading: str) -> bool:
    return any(word in _COMMENT_WORDS or word.startswith("comment") for word in words_of(heading))


def find_comments(
    sheet: Sheet, reader: ScoreReader, named: Sequence[str], free: Sequence[str], work: Sequence[str]
) -> list[str]:
    """Sentences that differ between the reviews of one submission are comments, whatever their heading."""
    works = Groups(sheet, work)

    def is_comment(heading: str) -> bool:
        cells = sheet.columns[heading]
        if asks_for_comment(heading):
            # Beside a sentence, a few digits are what an unquoted decimal comma left behind.
            return not reader.holds_scores(cells) or (is_prose(cells) and not reader.read(cells.drop_nulls()[0]))
        is_text = not is_known(heading) and is_prose(cells) and not reader.holds_scores(cells)
        return is_text and works.hold_steady(cells) is not True

    found = {*named, *filter(is_comment, free)}
    return [h for h in sheet.columns if h in found and not _NOT_FOR_AUTHORS.search(h.replace("_", " "))]


def tie_to_criteria(sheet: Sheet, comments: Sequence[str], scores: Sequence[str]) -> dict[str, str]:
    """The score column that each comment column is about: the one that it names, or that it always follows."""

    def subject(heading: str) -> list[str]:
        return [word for word in words_of(heading) if word not in _COMMENT_WORDS | _FILLERS]

    if len(scores) < 2 or not comments:
        return {}
    subjects, tied = {score: set(subject(criterion_in(score))) for score in scores}, {}
    for comment in comments:
        words = set(subject(re.sub(r" \(column \d+\)$", "", comment)))
        named = [score for score, own in subjects.items() if own == words] or [
            score for score, own in subjects.items() if own and words and (own < words or words < own)
        ]
        if words and len(named) == 1:
            tied[comment] = named[0]
    headings = list(sheet.columns)
    follows = {after: before for before, after in pairwise(headings) if after in comments and before in scores}
    return follows if len(follows) == len(scores) else tied
