"""Serving uploaded files, to those who may see them and never as anything that could run."""

from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404

from peer_review import permissions
from peer_review.domain.reviewing.attachments import files_of
from peer_review.domain.reviewing.revisions import is_earlier_version_for
from peer_review.models import Assignment, Review
from peer_review.models.reviewing import Attachment
from peer_review.views.access import CourseRequest, course_view


def _attachment(assignment: Assignment, key: int) -> Attachment:
    return get_object_or_404(Attachment.objects.select_related("submission"), pk=key, submission__assignment=assignment)


def _serve(attachment: Attachment, *, blind: bool) -> FileResponse:
    shown = next(each for each in files_of(attachment.submission, blind=blind) if each.attachment == attachment)
    try:
        stored = shown.open()
    except FileNotFoundError:
        raise Http404 from None
    return FileResponse(
        stored,
        as_attachment=not shown.image_type,
        filename=shown.name,
        content_type=shown.image_type or "application/octet-stream",
        headers={"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'; sandbox"},
    )


@course_view(permissions.is_staff)
def for_staff(request: CourseRequest, assignment: Assignment, attachment: int) -> FileResponse:
    return _serve(_attachment(assignment, attachment), blind=False)


@course_view(permissions.is_student)
def for_student(request: CourseRequest, assignment: Assignment, attachment: int) -> FileResponse:
    found, student = _attachment(assignment, attachment), request.access.member
    own = found.submission.authorships.filter(rater=student).exists()
    opened = found.submission.reviews.filter(rater=student).exclude(
        state__in=[Review.State.ASSIGNED, Review.State.VOID]
    )
    if not (own or opened.exists() or is_earlier_version_for(student, found.submission)):
        raise Http404
    return _serve(found, blind=not own)
