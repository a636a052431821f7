"""Handing over an export: at once, or in a large course through a page that follows the worker."""

from tempfile import TemporaryFile
from typing import IO, Any

from django.http import FileResponse, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.domain.exports.kinds import KINDS, name_of_file, write_export
from peer_review.domain.exports.prepared import (
    KEPT,
    exports_of,
    hand_over,
    is_outdated,
    is_ready,
    is_stored,
    needs_worker,
    prepare,
    wanted,
)
from peer_review.models.exports import Export
from peer_review.views.access import CourseRequest, Gone, course_view, page, showing_errors


def download(request: CourseRequest, kind: str, **options: Any) -> HttpResponseBase:
    """A program cannot follow a page, so it gets the file itself however long that takes."""
    course = request.access.course
    export = wanted(course, request.assignment, kind, options, request.access.actor)
    if "text/html" in request.headers.get("Accept", "") and needs_worker(course):
        prepare(export)
        return _to_its_page(export)
    return _at_once(export)


def _to_its_page(export: Export) -> HttpResponse:
    return redirect("peer_review:prepared_export", export.course.slug, export.key)


def _at_once(export: Export) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        write_export(export, file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return _send(export, file)


def _send(export: Export, file: IO[bytes]) -> FileResponse:
    content_type = KINDS[export.kind].content_type
    return FileResponse(file, as_attachment=True, filename=name_of_file(export), content_type=content_type)


def _own(request: CourseRequest, key: str) -> Export | None:
    """Its owner may have lost the role that it needs."""
    export = exports_of(request.access.course, request.access.actor).filter(key=key).first()
    return export if export and KINDS[export.kind].rule(request.access) else None


def _find(request: CourseRequest, key: str) -> Export:
    if not (export := _own(request, key)):
        reason = _("An export is kept for two hours, for the person who asked for it, and until someone is erased.")
        raise Gone(_("This file is no longer kept"), reason)
    request.assignment = export.assignment
    return export


def _state(export: Export) -> str:
    if export.state != Export.State.READY:
        return export.state
    return "outdated" if is_outdated(export) else "ready" if is_stored(export) else "lost"


def _stage(export: Export) -> str:
    return _("Waiting for its turn") if export.state == Export.State.WAITING else _("Making the file")


@course_view(permissions.is_staff)
def status(request: CourseRequest, export: str) -> HttpResponseBase:
    found = _find(request, export)
    if request.method == "POST":
        again = wanted(found.course, found.assignment, found.kind, found.options, found.by)
        if "at_once" not in request.POST:
            prepare(again, afresh=True)
            return _to_its_page(again)
        with showing_errors(request):
            return _at_once(again)
    return page(
        request,
        "exports/prepared",
        export=found,
        label=KINDS[found.kind].label,
        name=name_of_file(found),
        state=_state(found),
        stage=_stage(found),
        kept_until=found.asked_at + KEPT,
    )


@course_view(permissions.is_staff)
def progress(request: CourseRequest, export: str) -> HttpResponse:
    found = _own(request, export)
    if found is None or not found.is_under_way:
        return JsonResponse({"done": True})
    return JsonResponse({"done": False, "value": found.percent_done, "label": _stage(found)})


@course_view(permissions.is_staff)
def file(request: CourseRequest, export: str) -> HttpResponseBase:
    found = _find(request, export)
    return _send(found, hand_over(found)) if is_ready(found) else _to_its_page(found)
