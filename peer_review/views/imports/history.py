"""An assignment's imports, and undoing one."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.domain.audit import with_actor_names
from peer_review.domain.ratings.removal import undo_import, why_not_undoable
from peer_review.models import Assignment
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.paging import paged


@course_view(permissions.is_staff)
def history(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    rows = paged(request, assignment.imports.select_related("entry").defer("keys").order_by("-pk"))
    actors = [name for _entry, name in with_actor_names(each.entry for each in rows)]
    return page(request, "imports/history", rows=rows, imports=list(zip(rows, actors, strict=True)))


@course_view(permissions.is_instructor)
def undo(request: CourseRequest, assignment: Assignment, batch: int) -> HttpResponse:
    done = get_object_or_404(assignment.imports.select_related("entry"), pk=batch)
    if request.method == "POST":
        with showing_errors(request):
            undo_import(done, by=request.access.actor)
            messages.success(request, _("The import was undone."))
        return redirect("peer_review:import_history", assignment.course.slug, assignment.pk)
    return page(request, "imports/undo", done=done, refusal="" if done.undone_at else why_not_undoable(done))
