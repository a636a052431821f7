"""Files."""

from dataclasses import asdict
from typing import Annotated
from urllib.parse import urlencode

from django.utils.translation import gettext as _
from msgspec import Meta

from consensus_grading.errors import InputError
from consensus_grading.files.options import Choice, ReadOptions
from consensus_grading.files.questions import Unclear
from consensus_grading.files.sheet import open_sheet
from peer_review.api.endpoint import Call
from peer_review.api.ratings import Intake, RatingsQuery
from peer_review.domain.imports.preview import Destination, authorship_warnings
from peer_review.domain.imports.ratings import import_ratings
from peer_review.domain.imports.uploads import MAX_CELLS
from peer_review.models import Assignment


class FileQuery(RatingsQuery):
    column: Annotated[list[str], Meta(description="ROLE=HEADING says what a column is. Repeat it for each.")] = []
    ignore: Annotated[list[str], Meta(description="The heading of a column to leave out.")] = []
    label: Annotated[list[str], Meta(description="LABEL=POINTS, or LABEL=missing.")] = []
    assume: Annotated[list[str], Meta(description="The answer to a question in an earlier refusal.")] = []
    grid: Annotated[bool | None, Meta(description="Whether each score column is a rater or a submission.")] = None

    def choices(self) -> list[Choice]:
        chosen = [(name, value) for name in ("column", "ignore", "label", "assume") for value in getattr(self, name)]
        return chosen if self.grid is None else [*chosen, ("grid", str(self.grid).lower())]


class FileIntake(Intake):
    summary: Annotated[str, Meta(description="What was understood of the file, in one sentence.")]
    notes: list[str]


def add_ratings_file(call: Call, assignment: Assignment, query: FileQuery, body: bytes) -> FileIntake:
    """Add or correct ratings from a CSV, TSV, xlsx or ods file.

    The body is the file itself. It is read as on the upload page, and `notes` says what was assumed.
    Where the file is unclear, `problems` holds a question, and the query for each answer that was tried and works.
    """
    course, options = assignment.course, ReadOptions(max_cells=MAX_CELLS).choosing(query.choices())
    destination, sheet = Destination(course, assignment, keeps_rubric=True), open_sheet(body, options)
    try:
        raw, targets = destination.arrange(sheet, options)
        warnings = list(authorship_warnings(course, raw.table, targets))
        done = import_ratings(course, raw, targets, {}, by=call.by, comments_for_authors=query.comments_for_authors)
    except Unclear as unclear:
        lines = [
            _("%(answer)s That reads as %(outcome)s Send it with ?%(query)s")
            % {
                "answer": each.answer.text,
                "outcome": each.outcome,
                "query": urlencode([*query.choices(), *each.answer.choices]),
            }
            for each in destination.advice(unclear.question, sheet, options, asks_labels=False)
        ]
        raise InputError([*unclear.problems, *lines]) from unclear
    return FileIntake(**asdict(done.intakes[0]), summary=done.understood, notes=[*done.notes, *warnings])
