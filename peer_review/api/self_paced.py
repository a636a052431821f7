"""The queue of a self-paced peer review."""

from datetime import datetime
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.models import Assignment
from peer_review.models.self_paced import QueuedWork, Standing


class QueueQuery(PageQuery):
    standing: Standing | UnsetType = UNSET


class QueuedInfo(Struct):
    submission: str
    authors: list[str]
    standing: Standing
    reviews_received: int
    waiting_since: Annotated[datetime | None, Meta(description="When its author had done their own reviews.")]


def _show(row: QueuedWork) -> QueuedInfo:
    authors = sorted(author.external_id for author in row.submission.authors.all())
    return QueuedInfo(row.submission.external_id, authors, Standing(row.standing), row.received, row.finished_at)


def list_queue(call: Call, assignment: Assignment, query: QueueQuery) -> Page[QueuedInfo]:
    """List where each piece of self-paced work stands. A staff grade ends the wait of work that is `stuck`."""
    rows = assignment.queue.all() if query.standing is UNSET else assignment.queue.filter(standing=query.standing)
    rows = rows.select_related("submission").defer("submission__text").prefetch_related("submission__authors")
    return page_of(call, rows, query, _show)
