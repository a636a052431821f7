"""Files."""

from dataclasses import asdict

from consensus_grading.files import ReadOptions
from consensus_grading.files.ratings import arrange_ratings
from peer_review.api.endpoint import Call
from peer_review.api.ratings import Intake, RatingsQuery
from peer_review.domain.imports.ratings import find_targets, import_ratings
from peer_review.domain.imports.uploads import MAX_CELLS
from peer_review.models import Assignment


class FileIntake(Intake):
    notes: list[str]


def add_ratings_file(call: Call, assignment: Assignment, query: RatingsQuery, body: bytes) -> FileIntake:
    """Add or correct ratings from a CSV, TSV, xlsx or ods file.

    The body is the file itself. It is read as on the upload page, and `notes` says what was assumed.
    """
    course, raw = assignment.course, arrange_ratings(body, ReadOptions(max_cells=MAX_CELLS))
    targets = find_targets(course, raw, into=assignment)
    done = import_ratings(course, raw, targets, {}, by=call.by, comments_for_authors=query.comments_for_authors)
    return FileIntake(**asdict(done.intakes[0]), notes=list(done.notes))
