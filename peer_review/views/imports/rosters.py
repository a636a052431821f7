"""Uploading a class list."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from consensus_grading.errors import GradingError
from consensus_grading.files.options import ReadOptions
from consensus_grading.files.roster import ROLES, read_roster
from consensus_grading.files.sheet import Sheet
from peer_review import permissions
from peer_review.domain.imports.rosters import import_roster
from peer_review.domain.imports.uploads import forget_upload, keep_upload
from peer_review.models.imports import Upload
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.imports.reading import ROWS_SHOWN, Guess, Reading, field_name, file_field, find_upload


class RosterFileForm(Form):
    file = file_field(
        gettext_lazy("Roster file"), help_text=gettext_lazy("CSV, Excel or OpenDocument. You will see a preview.")
    )


@course_view(permissions.is_instructor)
def upload(request: CourseRequest) -> HttpResponse:
    form, course = RosterFileForm(*submitted(request)), request.access.course
    if form.is_valid():
        with showing_errors(request, form):
            kept = keep_upload(course, Upload.Kind.ROSTER, form.cleaned_data["file"])
            return redirect("peer_review:import_roster_preview", course.slug, kept.pk)
    lead = _(
        "A list with each student's id or email address, and their name. A gradebook exported from Canvas, Moodle, "
        "Blackboard or Brightspace will do. Nobody is removed, and nobody gets an email."
    )
    return page(request, "form", form=form, heading=_("Upload a roster"), lead=lead, button=_("Continue"))


@course_view(permissions.is_instructor)
def preview(request: CourseRequest, upload: int) -> HttpResponse:
    file = find_upload(request, upload, Upload.Kind.ROSTER)
    roles = {
        "id": _("Student id"),
        "name": _("Name"),
        "email": _("Email"),
        "username": _("Username"),
        "section": _("Section"),
        "team": _("Team"),
        "first_name": _("First name"),
        "last_name": _("Last name"),
        "role": _("Role"),
    }
    reading = Reading(file, request.POST, roles, _guess)
    shown: dict[str, Any] = {"upload": file, "reading": reading, "problems": reading.problems}
    if reading.sheet is None or reading.problems:
        return page(request, "imports/preview", **shown)
    plan = field_name("plan", reading.options)
    try:
        roster = read_roster(reading.sheet, reading.options)
        if "import" in request.POST and request.POST.get("plan") == plan:
            done = import_roster(file.course, roster.table, by=request.access.actor)
            forget_upload(file.pk)
            messages.success(request, _("Students added: %(added)s. Updated: %(updated)s.") % vars(done))
            return redirect("peer_review:people", file.course.slug)
    except GradingError as error:
        return page(request, "imports/preview", **shown | {"problems": getattr(error, "problems", [str(error)])})
    columns = [name for name in roles if name in roster.table.columns and roster.table[name].count()]
    return page(
        request,
        "imports/preview",
        **shown,
        plan=plan,
        changed="import" in request.POST,
        headings=[roles[name] for name in columns],
        rows=roster.table.head(ROWS_SHOWN).select(columns).rows(),
        summary=ngettext("%(count)s student.", "%(count)s students.", len(roster.table)) % {"count": len(roster.table)},
        notes=roster.notes,
    )


def _guess(sheet: Sheet, options: ReadOptions) -> Guess:
    return Guess(sheet, sheet.find(ROLES, options))
