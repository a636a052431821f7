"""The queue of flags: which comments it is about, adding to it, and exporting it."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl
from django.db.models import Max, QuerySet

from consensus_grading.comments.reasons import Reason, explain
from consensus_grading.comments.wording import Reader
from peer_review import signals
from peer_review.conf import options
from peer_review.db.bulk import write_frame
from peer_review.models import Assignment, Comment, Course, Review
from peer_review.models.flags import Flag

CHUNK = 2_000  # comments: about two seconds of work, when they are short

_reader = lru_cache(maxsize=16)(Reader)


def lexicon_folder() -> Path | None:
    return Path(options().LEXICON_DIR) if options().LEXICON_DIR else None


def reader_for(course: Course) -> Reader:
    return _reader(course.language, lexicon_folder())


def finished_comments() -> QuerySet[Comment]:
    """Drafts are still their writer's own."""
    return Comment.objects.filter(review__state__in=(Review.State.SUBMITTED, Review.State.EXCLUDED))


def in_chunks(comments: QuerySet[Comment]) -> list[list[int]]:
    """Each job lists its keys. Asked for a range of them, a database walks the whole assignment for every chunk."""
    keys = sorted(comments.values_list("pk", flat=True))
    return [keys[first : first + CHUNK] for first in range(0, len(keys), CHUNK)]


def add_flags(assignment: Assignment, table: pl.DataFrame, **constants: Any) -> None:
    """The caller holds the assignment's lock."""
    if len(table):
        newest = Flag.objects.aggregate(key=Max("pk"))["key"] or 0
        write_frame(Flag, table, assignment_id=assignment.pk, **constants)
        signals.comments_flagged.send(Assignment, assignment=assignment, flags=assignment.flags.filter(pk__gt=newest))


def flags_table(assignment: Assignment) -> pl.DataFrame:
    """For exports: one row for each reason, most important first, with the outside ids."""
    lookups = ("review__submission__external_id", "review__rater__external_id", "comment__criterion__key")
    flags = Flag.objects.filter(assignment=assignment).with_state().order_by("-priority", "pk")
    rows = [
        (*names, facts["reason"], Reason(facts["reason"]).kind, explain(facts["reason"], facts), state)
        for *names, evidence, state in flags.values_list(*lookups, "comment__text", "evidence", "state").iterator()
        for facts in evidence
    ]
    columns = ("submission", "rater", "criterion", "comment", "reason", "kind", "evidence", "status")
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
