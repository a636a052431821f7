"""Files that come with an assignment's instructions and rubric."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from typing import Any

from django.core.files import File
from django.db import transaction
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.conf import options
from peer_review.db.locks import lock_assignment
from peer_review.models import Assignment
from peer_review.models.reviewing import Handout

MAX_HANDOUTS = 20


def limits_of_handouts() -> str:
    limits = {"count": MAX_HANDOUTS, "size": filesizeformat(options().MAX_UPLOAD_BYTES)}
    return _("You can attach up to %(count)s files, %(size)s in all.") % limits


@transaction.atomic
def set_handouts(assignment: Assignment, uploads: Sequence[Any], remove: Collection[int] = ()) -> None:
    """Texts refer to a file by its name, so no two share one. Call this last: a rollback cannot unwrite a file."""
    lock_assignment(assignment)
    assignment.handouts.filter(pk__in=remove).delete()
    files = [*assignment.handouts.all(), *uploads]
    if uploads and (len(files) > MAX_HANDOUTS or sum(each.size for each in files) > options().MAX_UPLOAD_BYTES):
        raise InputError(limits_of_handouts())
    names = [each.name for each in files]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(_("Two files are named “%(name)s”. Rename one, or remove the earlier.") % {"name": twice})
    for upload in uploads:
        Handout(assignment=assignment, name=upload.name, size=upload.size).file.save(upload.name, upload)


def opened(files: Iterable[Any], stack: ExitStack) -> list["File[Any]"]:
    """Stored handouts or attachments as uploads, for a copy that outlives its original."""
    try:
        return [File(stack.enter_context(each.file.open("rb")), each.name) for each in files]
    except FileNotFoundError:
        raise InputError(_("An attached file is missing from this site's storage, so it cannot be copied.")) from None


def copy_handouts(handouts: Iterable[Handout], target: Assignment) -> None:
    """A file that the target has under the same name stays."""
    taken = set(target.handouts.values_list("name", flat=True))
    with ExitStack() as stack:
        set_handouts(target, opened((each for each in handouts if each.name not in taken), stack))
