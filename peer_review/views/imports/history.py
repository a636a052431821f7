"""An assignment's imports, and undoing one."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from peer_review import permissions
from peer_review.domain.audit import with_actor_names
from peer_review.domain.long_actions.kinds import STAFF_GRADE_ROWS
from peer_review.domain.ratings.removal import why_not_undoable
from peer_review.models import Assignment
from peer_review.models.import_history import Import
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.long_actions.pages import act
from peer_review.views.paging import paged


@course_view(permissions.is_staff)
def history(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    rows = paged(request, assignment.imports.select_related("entry").defer("keys").order_by("-pk"))
    actors = [name for _entry, name in with_actor_names(each.entry for each in rows)]
    return page(request, "imports/history", rows=rows, imports=list(zip(rows, actors, strict=True)))


@course_view(permissions.is_instructor)
def undo(request: CourseRequest, assignment: Assignment, batch: int) -> HttpResponse:
    done = get_object_or_404(assignment.imports.select_related("entry"), pk=batch)
    refusal = "" if done.undone_at else why_not_undoable(done)
    if request.method == "POST":
        onward = reverse("peer_review:import_history", args=[assignment.course.slug, assignment.pk])
        with showing_errors(request):
            rows = 0 if refusal or done.undone_at else _rows_in(done)
            return act(request, "undo_import", rows=rows, onward=onward, batch=batch)
        return redirect(onward)
    return page(request, "imports/undo", done=done, refusal=refusal)


def _rows_in(done: Import) -> int:
    counts = done.entry.details
    rows: int = max(counts["added"] + counts["corrected"], counts.get("comments", 0), counts.get("authors", 0))
    return rows * STAFF_GRADE_ROWS if done.of_staff_grades else rows
