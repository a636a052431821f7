"""Pulling peer reviews from Canvas or Moodle: a worker fetches and compares them, and an instructor confirms."""

from collections.abc import Callable
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from consensus_grading.errors import GradingError, InputError
from peer_review.clients import canvas, moodle
from peer_review.clients.lms import Pulled, check_address
from peer_review.db.locks import lock_course
from peer_review.domain import jobs
from peer_review.domain.imports.mirroring import Changes, mirror
from peer_review.domain.imports.rosters import CANVAS, MOODLE
from peer_review.domain.imports.uploads import KEPT
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Course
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


@transaction.atomic
def start_pull(
    course: Course, address: str, secret: str, *, username: str = "", into: Assignment | None = None, by: Actor
) -> Pull:
    """`secret` is a token or, with a `username`, a Moodle password."""
    if _platform(address)[0] != MOODLE and username:
        raise InputError(_("Canvas needs an access token, not a password."))
    check_address(address)
    pull = Pull.objects.create(
        course=course, address=address, username=username, token=encrypt(secret), assignment=into
    )
    jobs.enqueue(run_pull, course.pk, pull=pull.pk, by=[by.kind, by.key], language=translation.get_language())
    jobs.enqueue(forget_pull, course.pk, priority=jobs.BACKGROUND, run_after=timezone.now() + KEPT, pull=pull.pk)
    return pull


def _move(pull: int, state: str, **fields: Any) -> None:
    Pull.objects.filter(pk=pull).update(state=state, **{"username": "", "token": "", "fetched": ""} | fields)


def _give_up(pull: int, by: list[Any], language: str) -> None:
    with translation.override(language):
        _move(pull, Pull.State.FAILED, outcome=_("The pull could not be finished. Nothing was imported."))


def _as_json(value: Pulled | Changes) -> str:
    return msgspec.json.encode(value).decode()


def _mirror(row: Pull, pulled: Pulled, by: Actor) -> tuple[Assignment, Changes]:
    return mirror(row.course, pulled, _platform(row.address)[0], row.address, into=row.assignment, by=by)


@jobs.on_giving_up(_give_up)
def run_pull(pull: int, by: list[Any], language: str) -> None:
    row = Pull.objects.filter(pk=pull, state=Pull.State.RUNNING).select_related("course", "assignment").first()
    if row is None:
        return
    with translation.override(language):
        try:
            secret = decrypt(row.token)
            token = moodle.token_for(row.address, row.username, secret) if row.username else secret
            pulled = _platform(row.address)[1](row.address, token)
            # Doing it and taking it back makes a preview that cannot differ from the deed.
            with transaction.atomic():
                _assignment, changes = _mirror(row, pulled, Actor(*by))
                transaction.set_rollback(True)
        except GradingError as error:
            _move(pull, Pull.State.FAILED, outcome=str(error))
        else:
            notes = "\n".join(pulled.notes)
            _move(pull, Pull.State.READY, outcome=notes, fetched=_as_json(pulled), changes=_as_json(changes))


def changes_of(pull: Pull) -> Changes | None:
    return msgspec.json.decode(pull.changes, type=Changes) if pull.changes else None


def confirm_pull(pull: Pull, *, by: Actor) -> None:
    """Carry out the preview, once. If it no longer holds, it is brought up to date instead."""
    with transaction.atomic():
        lock_course(pull.course_id)
        row = Pull.objects.filter(pk=pull.pk, state=Pull.State.READY).select_related("course", "assignment").first()
        if row is None:
            return
        assignment, changes = _mirror(row, msgspec.json.decode(row.fetched, type=Pulled), by)
        if changes == changes_of(row):
            _move(row.pk, Pull.State.DONE, assignment=assignment)
            return
        transaction.set_rollback(True)
    Pull.objects.filter(pk=pull.pk, state=Pull.State.READY).update(changes=_as_json(changes))
    raise Refused(
        _("The course has changed since this preview, so nothing was imported. Here is the preview as it is now.")
    )


def forget_pull(pull: int) -> None:
    Pull.objects.filter(pk=pull).delete()
