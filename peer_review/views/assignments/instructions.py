"""Instructions and rubrics as pages show them, and the files that come with them."""

import mimetypes
from urllib.parse import quote

from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html

from peer_review import permissions
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.models import Assignment
from peer_review.views.access import CourseRequest, course_view

# The only kinds that a browser is let show. None of them can run anything.
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def names_file(text: str, name: str) -> bool:
    return name in text or quote(name) in text


def formatted(text: str, assignment: Assignment, *, top_heading: int = 3) -> str:
    """Staff's Markdown as safe HTML. Its links and pictures can name the assignment's handouts."""
    from peer_review.markup import render_markdown

    if not text:
        return ""
    files = {
        each.name: reverse("peer_review:handout", args=[assignment.course.slug, assignment.pk, each.pk])
        for each in (assignment.handouts.all() if "](" in text else ())
    }
    html = render_markdown(text, as_typed=True, top_heading=top_heading, files=files)
    return format_html('<div class="markup">{}</div>', html)


def formatted_line(text: str) -> str:
    from peer_review.markup import render_line

    return format_html('<span class="markup">{}</span>', render_line(text))


@course_view(permissions.is_member)
def handout(request: CourseRequest, assignment: Assignment, handout: int) -> FileResponse:
    found, plan = get_object_or_404(assignment.handouts, pk=handout), plan_of(assignment)
    if plan and plan.phase == "upcoming" and not request.access.is_staff:
        raise Http404
    try:
        stored = found.file.open("rb")
    except FileNotFoundError:
        raise Http404 from None
    kind = mimetypes.guess_type(found.name)[0]
    return FileResponse(
        stored,
        as_attachment=kind not in PICTURES,
        filename=found.name,
        content_type=kind if kind in PICTURES else "application/octet-stream",
        headers={"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'; sandbox"},
    )
