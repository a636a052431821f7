"""The actions that take long in a very large course. Each returns what to tell the person, and then any warnings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from consensus_grading import Rubric
from consensus_grading.files.options import ReadOptions
from consensus_grading.files.sheet import open_sheet
from peer_review import permissions
from peer_review.domain.assignments.editing import delete_assignment
from peer_review.domain.imports.preview import Destination
from peer_review.domain.imports.ratings import import_ratings, import_staff_grades
from peer_review.domain.imports.uploads import forget_upload
from peer_review.domain.lti.questions import ask_about_upload
from peer_review.domain.ratings.removal import undo_import
from peer_review.domain.reviewing_grades.releasing import update_released
from peer_review.errors import Refused
from peer_review.models import Assignment
from peer_review.models.imports import Upload
from peer_review.models.long_actions import LongAction

# Up to this many ratings or grades, the slowest of them takes about 3 seconds.
MAX_ROWS_AT_ONCE = 25_000
# Staff grades are stored one by one, and each takes as long as this many ratings.
STAFF_GRADE_ROWS = 50


@dataclass(frozen=True)
class Previewed:
    """How an upload was read when its import was confirmed."""

    upload: int
    title: str
    options: ReadOptions
    labels: dict[str, float | None]
    # Where each of the file's assignments goes. None for a new one, which has one of the `rubrics`.
    assignments: list[int | None]
    rubrics: dict[str, Rubric]
    for_authors: bool
    notes: list[str]


def _import(action: LongAction, previewed: dict[str, Any]) -> list[str]:
    seen = msgspec.convert(previewed, Previewed)
    if not (file := action.course.uploads.filter(pk=seen.upload).first()):
        raise Refused(_("The file is no longer kept. Upload it again."))
    destination = Destination(file.course, file.assignment, seen.title, staff=file.kind == Upload.Kind.STAFF)
    raw, targets = destination.arrange(open_sheet(bytes(file.content), seen.options), seen.options)
    if [target.assignment and target.assignment.pk for target in targets] != seen.assignments:
        raise Refused(_("The course's assignments have changed since the preview. Look at it again."))
    raw = replace(raw, options=replace(seen.options, labels=seen.labels))
    if destination.staff:
        count, notes = import_staff_grades(raw, targets[0], by=action.by)
        outcome = _("Staff grades recorded: %(count)s.") % {"count": count}
    else:
        done = import_ratings(
            file.course, raw, targets, seen.rubrics, by=action.by, comments_for_authors=seen.for_authors
        )
        outcome, notes = f"{done.summary} {done.understood}", done.notes
        action.assignment_key = done.assignments[0].pk if len(done.assignments) == 1 else None
        for assignment in done.assignments:
            ask_about_upload(assignment)
    forget_upload(file.pk)
    return [outcome, *(note for note in notes if note not in seen.notes)]


def _assignment_of(action: LongAction) -> Assignment:
    if not (assignment := action.assignment):
        raise Refused(_("The assignment no longer exists."))
    return assignment


def _undo_import(action: LongAction, batch: int) -> list[str]:
    undo_import(_assignment_of(action).imports.get(pk=batch), by=action.by)
    return [_("The import was undone.")]


def _update_reviewing(action: LongAction, reason: str, lower: bool, previewed_falls: int) -> list[str]:
    count = update_released(_assignment_of(action), reason, by=action.by, lower=lower, previewed_falls=previewed_falls)
    return [ngettext("Updated %(count)s grade.", "Updated %(count)s grades.", count) % {"count": count}]


def _delete_assignment(action: LongAction) -> list[str]:
    if assignment := action.assignment:
        delete_assignment(assignment, by=action.by)
    return [_("The assignment was deleted.")]


@dataclass(frozen=True)
class Kind:
    label: Promise
    carry_out: Callable[..., list[str]]
    rule: permissions.Rule = permissions.is_instructor


KINDS = {
    "import": Kind(gettext_lazy("Importing a file"), _import, permissions.is_staff),
    "undo_import": Kind(gettext_lazy("Undoing an import"), _undo_import),
    "update_reviewing": Kind(gettext_lazy("Updating the released grades"), _update_reviewing),
    "delete_assignment": Kind(gettext_lazy("Deleting an assignment"), _delete_assignment),
}


def carry_out(action: LongAction) -> list[str]:
    kind, access = KINDS[action.kind], permissions.access_of(action.by, action.course)
    if access is None or not kind.rule(access):
        raise Refused(_("The person who asked for this no longer has the role that it needs."))
    return kind.carry_out(action, **action.options)
