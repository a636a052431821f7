"""A flag as staff read it: the evidence in words, and the comment with its telling words marked."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from django.db.models import QuerySet

from consensus_grading.comments.reasons import Reason, explain, split_at, telling_spans
from consensus_grading.comments.wording import Reader
from consensus_grading.errors import InputError
from peer_review.domain.flags.queue import lexicon_folder
from peer_review.models import Course
from peer_review.models.flags import Flag

LONG = 1_200  # characters
CONTEXT = 80  # characters kept around a marked word in a long comment


@dataclass(frozen=True)
class ShownFlag:
    flag: Flag
    evidence: list[tuple[Reason, str]]
    pieces: list[tuple[str, bool]]


def with_details(flags: QuerySet[Flag]) -> QuerySet[Flag]:
    related = flags.select_related("review__submission", "review__rater", "comment__criterion")
    return related.defer("review__submission__text")


def shown(course: Course, flags: Iterable[Flag]) -> list[ShownFlag]:
    return [
        ShownFlag(
            flag,
            [(Reason(facts["reason"]), explain(facts["reason"], facts)) for facts in flag.evidence],
            _excerpt(_pieces(course, flag, flag.comment.text)) if flag.comment else [],
        )
        for flag in flags
    ]


@lru_cache(maxsize=16)
def _reader(language: str, folder: Path | None) -> Reader:
    return Reader(language, folder)


def _pieces(course: Course, flag: Flag, text: str) -> list[tuple[str, bool]]:
    """Only the most important reason that has words marks them, so that a mark means one thing."""
    try:
        reader = _reader(course.language, lexicon_folder())
        spans = (telling_spans(reader, text, facts["reason"], facts) for facts in flag.evidence)
        return split_at(text, next(filter(None, spans), []))
    except InputError:
        # The analysis reports broken word lists. The queue must work without them.
        return [(text, False)]


def _excerpt(pieces: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """A long comment keeps the surroundings of its first marked words. The submission's page has all of it."""
    if sum(len(text) for text, _marked in pieces) <= LONG:
        return pieces
    kept, room = [], LONG
    for text, marked in pieces:
        if len(text) > 2 * CONTEXT and len(pieces) > 1:
            text = f"{text[:CONTEXT]} […] {text[-CONTEXT:]}"
        kept.append((text[:room], marked))
        room -= len(text)
        if room <= 0:
            return [*kept, (" […]", False)]
    return kept
