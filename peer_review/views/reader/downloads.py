"""Serving handed-in files, to those who may see them and never as anything that could run."""

import io
import re
from collections.abc import Callable
from typing import IO

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404

from peer_review import permissions
from peer_review.documents.bundle import read_picture
from peer_review.domain.reader.access import is_author, may_open
from peer_review.domain.reader.files import ShownFile, as_folder, code_of, files_of
from peer_review.errors import Refused
from peer_review.models import Assignment
from peer_review.models.reviewing import Attachment
from peer_review.views.access import CourseRequest, View, course_view

INERT = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'; sandbox"}
BYTE_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
# A player asks for the rest of the file, and comes back for more when it gets less.
LONGEST_RANGE = 4 << 20

Answer = Callable[..., HttpResponseBase]


def for_staff(answer: Answer) -> View:
    @course_view(permissions.is_staff)
    def view(request: CourseRequest, assignment: Assignment, attachment: int, **named: int) -> HttpResponseBase:
        return _answer(answer, request, _attachment(assignment, attachment), blind="blind" in request.GET, **named)

    return view


def for_student(answer: Answer) -> View:
    @course_view(permissions.is_student)
    def view(request: CourseRequest, assignment: Assignment, attachment: int, **named: int) -> HttpResponseBase:
        found, student = _attachment(assignment, attachment), request.access.member
        if not may_open(student, found.submission):
            raise Http404
        return _answer(answer, request, found, blind=not is_author(student, found.submission), **named)

    return view


def _attachment(assignment: Assignment, key: int) -> Attachment:
    attachments = Attachment.objects.select_related("submission").defer("submission__text")
    return get_object_or_404(attachments, pk=key, submission__assignment=assignment)


def _answer(
    answer: Answer, request: CourseRequest, attachment: Attachment, *, blind: bool, **named: int
) -> HttpResponseBase:
    shown = files_of(attachment.submission, blind=blind, for_staff=request.access.is_staff)
    files = {each.attachment: each for each in shown}
    try:
        response = answer(request, files[attachment], **named)
    except (FileNotFoundError, KeyError):
        raise Http404 from None
    except Refused as refusal:
        response = HttpResponse(str(refusal), "text/plain; charset=utf-8", status=409)
    for name, value in INERT.items():
        response[name] = value
    return response


def file(request: CourseRequest, shown: ShownFile) -> HttpResponseBase:
    wanted = BYTE_RANGE.fullmatch(request.headers.get("Range", ""))
    if shown.recording_type and wanted and any(wanted.groups()):
        with shown.open() as stored:
            return _range_of(stored, shown, *wanted.groups())
    content_type = shown.recording_type or "application/octet-stream"
    return FileResponse(shown.open(), as_attachment=True, filename=shown.name, content_type=content_type)


def _range_of(stored: IO[bytes], shown: ShownFile, first: str, last: str) -> HttpResponse:
    """Without ranges a player cannot seek. With no `first`, `last` counts from the end."""
    size = stored.seek(0, io.SEEK_END)
    start = int(first) if first else max(size - int(last), 0)
    end = min(int(last) + 1 if first and last else size, size, start + LONGEST_RANGE)
    if start >= end:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    stored.seek(start)
    headers = {"Accept-Ranges": "bytes", "Content-Range": f"bytes {start}-{end - 1}/{size}"}
    return HttpResponse(stored.read(end - start), shown.recording_type, status=206, headers=headers)


def folder(request: CourseRequest, shown: ShownFile) -> HttpResponseBase:
    """All of the files that were handed in with this one."""
    work, is_staff = shown.attachment.submission, request.access.is_staff
    name, files = code_of(work, for_staff=is_staff), files_of(work, blind=shown.blind, for_staff=is_staff)
    return FileResponse(io.BytesIO(as_folder(name, files)), as_attachment=True, filename=f"{name}.zip")


def picture(request: CourseRequest, shown: ShownFile, number: int) -> HttpResponseBase:
    if not (shown.rendition and shown.rendition.bundle):
        raise Http404
    with shown.rendition.bundle.open("rb") as stored:
        return HttpResponse(read_picture(stored, number), "image/webp")
