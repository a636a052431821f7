"""Uploaded files: storing them, and naming them so that a reviewer learns nothing of the author."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any, cast

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.conf import options
from peer_review.domain.reviewing.file_metadata import BLANKERS
from peer_review.models import Submission
from peer_review.models.reviewing import Attachment

MAX_FILES = 10
LONGEST_PREVIEW = 100_000
# Anything longer after the last dot is more likely a part of the name, as in "essay.maria".
ENDING = re.compile(r"\.([a-z0-9]{1,4}|ipynb|pages|numbers|swift|scala|blend|xhtml|sqlite|parquet|geojson)")
# The only kinds that a browser is allowed to show. None of them can run anything.
IMAGES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}
PLAIN_TEXT = re.compile(r"\.(txt|md|tex|csv|py|r|m|c|h|cpp|cs|java|js|ts|go|rs|rb|php|sql|sh|css|html|swift|scala|kt)")


def ending_of(attachment: Attachment) -> str:
    suffix = PurePath(attachment.name).suffix.lower()
    return suffix if ENDING.fullmatch(suffix) else ""


@dataclass(frozen=True)
class ShownFile:
    attachment: Attachment
    name: str
    blind: bool

    @property
    def image_type(self) -> str | None:
        return IMAGES.get(ending_of(self.attachment))

    @property
    def text(self) -> str:
        """Short notes and source code, to read beside the rubric."""
        if self.attachment.size > LONGEST_PREVIEW or not PLAIN_TEXT.fullmatch(ending_of(self.attachment)):
            return ""
        try:
            with self.open() as content:
                return str(content.read(), "utf-8-sig", "replace")
        except FileNotFoundError:
            # The page must still load, so that its reviewer can report the work.
            return ""

    def open(self) -> IO[bytes]:
        content = self.attachment.file.open("rb")
        if self.blind and (blank := BLANKERS.get(ending_of(self.attachment))):
            with content:
                return io.BytesIO(blank(content.read()))
        return cast(IO[bytes], content)


def files_of(submission: Submission, *, blind: bool) -> list[ShownFile]:
    return [
        ShownFile(each, f"{_('file')}-{number}{ending_of(each)}" if blind else each.name, blind)
        for number, each in enumerate(submission.attachments.all(), 1)
    ]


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
    """A file replaces an earlier one of the same name, so a double click adds nothing."""
    submission.attachments.filter(pk__in=remove).delete()
    earlier = list(submission.attachments.all())
    for attachment in new:
        for old in [old for old in earlier if old.name == attachment.name]:
            earlier.remove(old)
            old.delete()
        attachment.submission = submission
        attachment.save()
    check_limits(list(submission.attachments.values_list("size", flat=True)))
