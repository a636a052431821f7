"""Taking back an import or a submission."""

from datetime import datetime
from typing import Annotated

from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.shapes import Count, Id, Input, Reason
from peer_review.domain.ratings import removal
from peer_review.models import Assignment
from peer_review.models.import_history import Import

MAX_REMOVALS = 100


class ImportInfo(Struct):
    id: int
    of_staff_grades: bool
    added: int
    corrected: int
    comments: int
    authors: int
    created_at: datetime
    undone_at: datetime | None


class Removal(Input):
    submission: Id
    reason: Reason = ""


def _show(done: Import) -> ImportInfo:
    counts = {name: done.entry.details.get(name, 0) for name in ("added", "corrected", "comments", "authors")}
    return ImportInfo(
        done.pk, done.of_staff_grades, **counts, created_at=done.entry.created_at, undone_at=done.undone_at
    )


def list_imports(call: Call, assignment: Assignment, query: PageQuery) -> Page[ImportInfo]:
    """List the files and calls that changed the ratings or staff grades, the newest first."""
    return page_of(call, assignment.imports.select_related("entry").defer("keys"), query, _show, ("-pk",))


def undo_import(call: Call, assignment: Assignment, batch: int) -> ImportInfo:
    """Undo an import: take out what it added, and put back what it replaced.

    It is refused once grades that rest on it are released, and while a later import about the same work stands.
    """
    done = get_object_or_404(assignment.imports.select_related("entry"), pk=batch)
    removal.undo_import(done, by=call.by)
    return _show(done)


def remove_submissions(
    call: Call, assignment: Assignment, body: Annotated[list[Removal], Meta(max_length=MAX_REMOVALS)]
) -> Count:
    """Remove submissions whose grades are not released, with their reviews.

    All or nothing. `count` is how many were removed. One that is not there is passed over.
    """
    reasons = {str(row.submission): row.reason for row in body}
    found = list(assignment.submissions.filter(external_id__in=reasons).defer("text"))
    removal.remove_submissions(assignment, {each: reasons[each.external_id] for each in found}, by=call.by)
    return Count(len(found))
