"""Fetching peer reviews from Canvas or Moodle, in the background."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from consensus_grading.errors import GradingError, InputError
from consensus_grading.files.ids import EMAIL
from peer_review.clients import canvas, moodle
from peer_review.clients.lms import Pulled, check_address
from peer_review.db.bulk import read_frame
from peer_review.db.locks import lock_course
from peer_review.domain import jobs
from peer_review.domain.assignments.editing import create_assignment
from peer_review.domain.imports.ratings import Imported, unsaved_criteria
from peer_review.domain.imports.rosters import CANVAS, MOODLE, remember_ids
from peer_review.domain.imports.uploads import KEPT
from peer_review.domain.people.members import enrol_students
from peer_review.domain.ratings.intake import add_ratings
from peer_review.models import Actor, Course, OutsideId
from peer_review.models.imports import Pull
from peer_review.models.secrets import decrypt, encrypt


def _platform(address: str) -> tuple[str, Callable[[str, str], Pulled]]:
    if canvas.ADDRESS.fullmatch(address):
        return CANVAS, canvas.pull
    if moodle.ADDRESS.fullmatch(address):
        return MOODLE, moodle.pull
    raise InputError(
        _(
            "Give the address of a Canvas assignment, which ends like /courses/12/assignments/345, "
            "or of a Moodle workshop, which ends like /mod/workshop/view.php?id=345."
        )
    )


def _with_first_ids(course: Course, pulled: Pulled, source: str) -> Pulled:
    """A student whose number has changed on the platform is still one person, and nobody takes over another's."""
    users = OutsideId.objects.filter(course=course, source=source)
    known = read_frame(users, user=("value", pl.String), first=("rater__external_id", pl.String))
    taken = pl.when(pl.col("id").is_in(known["first"].implode())).then(pl.format(f"{source}-{{}}", "user"))
    ids = pulled.roster.join(known, on="user", how="left").select("id", own=pl.coalesce("first", taken, "id"))
    own = dict(ids.iter_rows())
    return replace(
        pulled,
        roster=pulled.roster.with_columns(pl.col("id").replace(own)),
        ratings=pulled.ratings.with_columns(pl.col("rater", "author").replace(own)),
    )


def pull_ratings(course: Course, address: str, token: str, *, by: Actor) -> Imported:
    """Enrol the platform's students, and store their reviews under the platform's rubric. All or nothing."""
    source, pull = _platform(address)
    pulled = pull(address, token)
    criteria = unsaved_criteria(pulled.rubric)
    with transaction.atomic():
        lock_course(course.pk)
        pulled = _with_first_ids(course, pulled, source)
        # Nobody here can mend an address on the platform, so a bad one is left out.
        email = pl.when(pl.col("email").str.contains(EMAIL)).then("email")
        enrol_students(course, pulled.roster.with_columns(email=email), by=by)
        remember_ids(course, pulled.roster, "user", source)
        assignment = course.assignments.filter(external_id=pulled.key).first()
        if assignment is None:
            assignment = create_assignment(course, pulled.title, criteria, by=by, external_id=pulled.key)
        elif set(assignment.criteria.values_list("key", "high")) != {(each.key, each.high) for each in criteria}:
            raise InputError(
                _("The rubric has changed since the last pull. Delete the assignment here, and pull again.")
            )
        return Imported([assignment], [add_ratings(assignment, pulled.ratings, by=by)], pulled.notes)


@transaction.atomic
def start_pull(course: Course, address: str, token: str, *, by: Actor) -> Pull:
    _platform(address)
    check_address(address)
    pull = Pull.objects.create(course=course, address=address, token=encrypt(token))
    jobs.enqueue(run_pull, course.pk, pull=pull.pk, by=[by.kind, by.key], language=translation.get_language())
    jobs.enqueue(forget_pull, course.pk, priority=jobs.BACKGROUND, run_after=timezone.now() + KEPT, pull=pull.pk)
    return pull


def _finish(pull: int, state: str, *lines: str, **fields: Any) -> None:
    Pull.objects.filter(pk=pull).update(state=state, outcome="\n".join(lines), token="", **fields)


def _give_up(pull: int, by: list[Any], language: str) -> None:
    with translation.override(language):
        _finish(pull, Pull.State.FAILED, _("The pull could not be finished. Nothing was imported."))


@jobs.on_giving_up(_give_up)
def run_pull(pull: int, by: list[Any], language: str) -> None:
    row = Pull.objects.filter(pk=pull, state=Pull.State.RUNNING).select_related("course").first()
    if row is None:
        return
    with translation.override(language):
        try:
            imported = pull_ratings(row.course, row.address, decrypt(row.token), by=Actor(*by))
        except GradingError as error:
            _finish(pull, Pull.State.FAILED, str(error))
        else:
            _finish(pull, Pull.State.DONE, imported.summary, *imported.notes, assignment=imported.assignments[0])


def forget_pull(pull: int) -> None:
    Pull.objects.filter(pk=pull).delete()
