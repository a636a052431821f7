"""A piece of work's files as one reader gets them. With `blind`, nothing in them tells who the author is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import IO, cast

from django.utils.crypto import salted_hmac
from django.utils.text import slugify
from django.utils.translation import gettext as _

from peer_review.documents.archives import zipped
from peer_review.documents.bundle import Bundle, Part, Problem, read_bundle
from peer_review.documents.kinds import (
    DATA,
    PICTURES,
    RECORDINGS,
    WITH_PROPERTIES,
    can_be_rendered,
    ending_of,
    is_source,
)
from peer_review.documents.names import gives_away
from peer_review.domain.reader.renditions import identities_of, needs_preparing, request_renditions
from peer_review.errors import Refused
from peer_review.models import Submission
from peer_review.models.reader import Rendition
from peer_review.models.reviewing import Attachment

CONSONANTS = "bcdfghjkmnpqrstvwxz"
# What a program beside them may open by name.
READ_BY_PROGRAMS = DATA | PICTURES | {".txt", ".md"}


@dataclass(frozen=True)
class ShownFile:
    attachment: Attachment
    name: str
    blind: bool

    @property
    def rendition(self) -> Rendition | None:
        return getattr(self.attachment, "rendition", None)

    @property
    def is_waiting(self) -> bool:
        return needs_preparing(self.attachment) and not (self.rendition and self.rendition.ready)

    @property
    def can_download(self) -> bool:
        """Not while its properties or its paths may still name the author."""
        return not (self.blind and self.is_waiting)

    @property
    def keeps_properties(self) -> bool:
        """Also for a kind that we cannot open, such as `.doc` or `.heic`."""
        may_have_some = ending_of(self.name) in WITH_PROPERTIES or not can_be_rendered(self.name)
        return may_have_some and not (self.rendition and self.rendition.anonymous_copy)

    @property
    def is_renamed(self) -> bool:
        return self.name != self.attachment.name

    @property
    def recording_type(self) -> str:
        return RECORDINGS.get(ending_of(self.name), "")

    @cached_property
    def bundle(self) -> Bundle:
        if self.recording_type or self.is_waiting:
            return Bundle()
        if self.rendition is None:
            return Bundle(problem=Problem.KIND)
        try:
            with self.rendition.bundle.open("rb") as stored:
                return read_bundle(stored)
        except (FileNotFoundError, ValueError):
            # There is none. The page must still load, so that its reviewer can report the work.
            return Bundle(problem=Problem.DAMAGED)

    @property
    def parts(self) -> dict[str, Part]:
        """By the key under which a comment's place names them."""
        can_play = self.recording_type and self.can_download
        parts = [Part(self.recording_type.partition("/")[0], "")] if can_play else self.bundle.parts
        return {f"{self.attachment.pk}.{number}": part for number, part in enumerate(parts)}

    def open(self) -> IO[bytes]:
        if not self.can_download:
            raise Refused(_("This file is still being prepared. Try again in a moment."))
        copy = self.rendition.anonymous_copy if self.blind and self.rendition else None
        return cast(IO[bytes], (copy or self.attachment.file).open("rb"))


def neutral_name(work: Submission) -> str:
    """It differs between classmates, so that their downloads do not write over each other."""
    digest = salted_hmac("peer_review.work_name", str(work.pk), algorithm="sha256").digest()
    return f"{_('work')}-{''.join(CONSONANTS[byte % len(CONSONANTS)] for byte in digest[:6])}"


def code_of(work: Submission, *, for_staff: bool) -> str:
    """Staff know it by the id that their files give it. That id may tell who wrote it, so students get another."""
    return (for_staff and slugify(work.external_id)) or neutral_name(work)


def files_of(work: Submission, *, blind: bool, for_staff: bool = False) -> list[ShownFile]:
    attachments = list(work.attachments.select_related("rendition"))
    # Files that were handed in before there was a reader are prepared when they are first opened.
    request_renditions(work, [each for each in attachments if not hasattr(each, "rendition")])
    if not blind:
        return [ShownFile(each, each.name, blind) for each in attachments]
    is_program = any(is_source(each.name) for each in attachments)
    identities = identities_of(work) if is_program else []

    def name_of(number: int, name: str) -> str:
        ending = ending_of(name)
        needed = is_source(name) or (is_program and ending in READ_BY_PROGRAMS)
        if needed and not gives_away(name.removesuffix(ending), identities):
            return name
        return f"{code_of(work, for_staff=for_staff)}-{number}{ending}"

    return [ShownFile(each, name_of(number, each.name), blind) for number, each in enumerate(attachments, 1)]


def as_folder(name: str, files: Sequence[ShownFile]) -> bytes:
    """A zip in which files can keep the names that classmates' files have too."""

    def content(file: ShownFile) -> bytes:
        with file.open() as stored:
            return stored.read()

    return zipped((f"{name}/{file.name}", content(file)) for file in files)
