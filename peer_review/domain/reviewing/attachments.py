"""Storing uploaded files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.conf import options
from peer_review.domain.reader.renditions import request_renditions
from peer_review.models import Submission
from peer_review.models.reviewing import Attachment

MAX_FILES = 10


def check_limits(sizes: Sequence[int]) -> None:
    if len(sizes) > MAX_FILES:
        raise InputError(_("Hand in at most %(most)s files. You can put more in a zip file.") % {"most": MAX_FILES})
    if sum(sizes) > options().MAX_UPLOAD_BYTES:
        raise InputError(too_large_message())


def too_large_message() -> str:
    return _("The files may add up to %(most)s at most.") % {"most": filesizeformat(options().MAX_UPLOAD_BYTES)}


@contextmanager
def stored(uploads: Sequence[Any]) -> Iterator[list[Attachment]]:
    """Write uploads to storage ahead of a transaction, since that is slow. Those left without a row are removed."""
    check_limits([upload.size for upload in uploads])
    attachments = []
    try:
        for upload in uploads:
            attachment = Attachment(name=upload.name.replace("\0", ""), size=upload.size)
            attachment.file.save(upload.name, upload, save=False)
            attachments.append(attachment)
        yield attachments
    finally:
        for attachment in attachments:
            if not Attachment.objects.filter(pk=attachment.pk, file=attachment.file.name).exists():
                attachment.file.delete(save=False)


def attach(submission: Submission, new: Sequence[Attachment], remove: Sequence[int] = ()) -> None:
    """Only `remove` deletes a file. One whose name is taken gets a number, as phones name every picture alike."""
    submission.attachments.filter(pk__in=remove).delete()
    kept = list(submission.attachments.all())
    for attachment in new:
        if not any(_is_same(old, attachment) for old in kept):
            attachment.name = _free_name(attachment.name, {old.name for old in kept})
            attachment.submission = submission
            attachment.save()
            kept.append(attachment)
    check_limits([each.size for each in kept])
    request_renditions(submission, kept)


def _free_name(name: str, taken: set[str]) -> str:
    path = PurePosixPath(name)
    numbered = (f"{path.stem[:200]} ({number}){path.suffix[:40]}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def without_number(name: str) -> str:
    return re.sub(r" \(\d+\)(?=(\.[^.]*)?$)", "", name)


def _is_same(old: Attachment, new: Attachment) -> bool:
    if old.size != new.size or new.name not in (old.name, without_number(old.name)):
        return False
    with old.file.open("rb") as first, new.file.open("rb") as second:
        return bool(first.read() == second.read())
