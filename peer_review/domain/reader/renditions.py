"""Having a worker prepare each handed-in file for the reader."""

import io
import re
from collections.abc import Iterable

from django.core.files.base import ContentFile
from django.db import transaction

from peer_review.documents import preparing
from peer_review.documents.bundle import Bundle, Problem, read_bundle
from peer_review.documents.kinds import RECORDINGS, WITH_PROPERTIES, can_be_rendered, ending_of, is_text
from peer_review.domain import jobs
from peer_review.models import Submission
from peer_review.models.mail import Notice
from peer_review.models.reader import Rendition
from peer_review.models.reviewing import Attachment, HandIn

# A rush of hand-ins does not hold up the allocation of reviews.
PRIORITY = jobs.NORMAL + 100


def identities_of(work: Submission) -> list[str]:
    return [text for author in work.authors.values_list("name", "email", "external_id") for text in author if text]


def needs_preparing(attachment: Attachment) -> bool:
    return can_be_rendered(attachment.name) or ending_of(attachment.name) in WITH_PROPERTIES


def request_renditions(work: Submission, attachments: Iterable[Attachment]) -> None:
    for attachment in filter(needs_preparing, attachments):
        with transaction.atomic():
            if Rendition.objects.get_or_create(attachment=attachment)[1]:
                jobs.enqueue(prepare, work.assignment.course_id, priority=PRIORITY, attachment_id=attachment.pk)


def _give_up(attachment_id: int) -> None:
    Rendition.objects.filter(attachment=attachment_id).update(ready=True)


@jobs.on_giving_up(_give_up)
def prepare(attachment_id: int) -> None:
    attachment = Attachment.objects.filter(pk=attachment_id, rendition__ready=False).first()
    if attachment is None:
        return
    with attachment.file.open("rb") as stored:
        name, data = attachment.name, stored.read()
    copy = None
    # Most code names no home folder, and is spared a process and a copy.
    if ending_of(name) in WITH_PROPERTIES or (is_text(name) and re.search(rb"Users|home", data)):
        copy = preparing.anonymous_copy(name, data, identities_of(attachment.submission))
    if ending_of(name) in RECORDINGS:
        bundle = Bundle().packed()
    elif ending_of(name) == ".zip" and not copy:
        # A zip that was not cleaned would list its author's name.
        bundle = Bundle(problem=Problem.DAMAGED).packed()
    else:
        bundle = preparing.packed_bundle(name, copy or data)
    store(attachment, bundle, copy)
    if read_bundle(io.BytesIO(bundle)).problem in (Problem.DAMAGED, Problem.PASSWORD, Problem.TOO_LONG):
        _tell_authors(attachment)


def _tell_authors(attachment: Attachment) -> None:
    """They may have left the page that says so."""
    from peer_review.domain.mail.outbox import notify

    work = attachment.submission
    if work.assignment.is_open and HandIn.objects.filter(submission=work, locked=False).exists():
        notify(work.assignment, work.authors.all(), Notice.Kind.FILE_NOT_SHOWN, attachment.pk)


def store(attachment: Attachment, bundle: bytes, anonymous_copy: bytes | None) -> None:
    storage = attachment.file.storage
    names = {
        field: storage.save(f"{attachment.file.name}.{field}", ContentFile(content))
        for field, content in (("bundle", bundle), ("anonymous_copy", anonymous_copy))
        if content
    }
    stored = 0
    try:
        stored = Rendition.objects.filter(attachment=attachment.pk, ready=False).update(ready=True, **names)
    finally:
        # The file was removed meanwhile, or another worker was quicker.
        for name in () if stored else names.values():
            storage.delete(name)
