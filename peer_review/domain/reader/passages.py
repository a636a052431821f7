"""Comments on a place in the work: a passage, a line, a spot on a page, or a moment in a recording."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import msgspec

from peer_review.domain.reader.files import files_of
from peer_review.models import Comment, Submission
from peer_review.models.places import TYPED_TEXT, Place

MAX_PASSAGES = 100


class Passage(msgspec.Struct, frozen=True):
    place: Place
    text: str


@dataclass(frozen=True)
class Labelled:
    """A comment as the reader shows it. `writer` is such as "Reviewer 2" or "Staff"."""

    writer: str
    place: Place
    text: str


def in_order(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda each: (each.place.order, each.text))


def labelled(writers: Iterable[tuple[str, Iterable[Comment]]]) -> list[Labelled]:
    """Those of each writer's comments that have a place, in the order of the work."""
    found = [
        Labelled(writer, place, comment.text)
        for writer, comments in writers
        for comment in comments
        if (place := comment.where)
    ]
    return sorted(found, key=lambda each: each.place.order)


def with_true_quotes(work: Submission, passages: Collection[Passage]) -> set[Passage]:
    """A quote is not screened, so it must be the author's own words. Where it is not, the comment stands without it."""
    if not passages:
        return set()
    parts = {key: part.text for file in files_of(work, blind=False) for key, part in file.parts.items()}
    texts = {key: "".join(text.split()) for key, text in (parts | {TYPED_TEXT: work.text}).items()}
    return {
        each
        if "".join(each.place.quote.split()) in texts.get(each.place.part, "")
        else Passage(msgspec.structs.replace(each.place, quote=""), each.text)
        for each in passages
    }
