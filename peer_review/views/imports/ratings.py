"""Uploading ratings or staff grades: the file first, then a preview of how it was read."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from consensus_grading.errors import GradingError, InputError
from consensus_grading.files.layout import find_layout
from consensus_grading.files.ora import is_ora_report
from consensus_grading.files.problems import listing
from consensus_grading.files.ratings import RawRatings, arrange_ratings
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import ReadOptions, Sheet
from peer_review import permissions
from peer_review.domain.imports.ratings import (
    Target,
    find_targets,
    import_ratings,
    import_staff_grades,
    with_level_points,
)
from peer_review.domain.imports.uploads import forget_upload, keep_upload
from peer_review.models import Assignment
from peer_review.models.imports import Upload
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.imports.reading import ROWS_SHOWN, Reading, field_name, file_field, find_upload
from peer_review.views.imports.scales import ScalesForm


class RatingsFileForm(Form):
    file = file_field(
        gettext_lazy("Ratings file"), help_text=gettext_lazy("CSV, Excel or OpenDocument. You will see a preview.")
    )
    staff = forms.BooleanField(
        label=gettext_lazy("These are staff's own grades"),
        help_text=gettext_lazy("They count as spot checks: final for that work, and a guide for the rest."),
        required=False,
    )


@course_view(permissions.is_staff)
def upload(request: CourseRequest, assignment: Assignment | None = None) -> HttpResponse:
    form, course = RatingsFileForm(*submitted(request)), request.access.course
    if assignment is None:
        del form.fields["staff"]
    if form.is_valid():
        with showing_errors(request, form):
            kind = Upload.Kind.STAFF if form.cleaned_data.get("staff") else Upload.Kind.RATINGS
            kept = keep_upload(course, kind, form.cleaned_data["file"], assignment)
            return redirect("peer_review:import_preview", course.slug, kept.pk)
    return page(request, "imports/upload", form=form)


@course_view(permissions.is_staff)
def preview(request: CourseRequest, upload: int) -> HttpResponse:
    file = find_upload(request, upload, Upload.Kind.RATINGS, Upload.Kind.STAFF)
    reading, roles = _read(request, file), _roles()
    shown: dict[str, Any] = {"upload": file, "reading": reading, "problems": reading.problems}
    if reading.sheet is None or reading.problems:
        return page(request, "imports/preview", **shown)
    asks_title, staff = False, file.kind == Upload.Kind.STAFF
    try:
        raw = arrange_ratings(reading.sheet, reading.options, staff=staff)
        asks_title = file.assignment is None and list(raw.criteria) == [""]
        title = request.POST.get("title", _fresh_title(file)).strip() if asks_title else ""
        targets = find_targets(file.course, raw, title=title, into=file.assignment)
    except InputError as error:
        return page(request, "imports/preview", **shown | {"problems": error.problems})
    ours = with_level_points(raw, targets)
    # An import goes ahead only as it was previewed: a changed title, say, may now name an assignment that exists.
    plan = field_name("plan", (reading.options, [target.assignment and target.assignment.pk for target in targets]))
    importing = "import" in request.POST and request.POST.get("plan") == plan
    form = ScalesForm(
        request.POST if importing else None,
        initial={**request.POST.dict(), "title": title},
        targets=targets,
        labels=ScoreReader({}).unknown_labels(ours.table["score"]),
        ask_title=asks_title,
        ask_sharing=request.access.is_instructor and not staff and bool(ours.table["comment"].count()),
    )
    if form.is_valid():
        try:
            return _import(request, file, raw, targets, form)
        except GradingError as error:
            shown["problems"] = getattr(error, "problems", [str(error)])
    shown |= {"form": form, "plan": plan, "changed": "import" in request.POST and not importing, "targets": targets}
    return page(request, "imports/preview", **shown, **_overview(ours, roles))


def _roles() -> dict[str, str]:
    return {
        "submission": _("Submission"),
        "author": _("Author"),
        "rater": _("Reviewer"),
        "assignment": _("Assignment"),
        "criterion": _("Criterion"),
        "score": _("Score"),
        "comment": _("Comment"),
    }


def _read(request: CourseRequest, file: Upload) -> Reading:
    staff = file.kind == Upload.Kind.STAFF
    criteria = list(file.assignment.criteria.values_list("key", "title")) if file.assignment else []

    doubts: list[str] = []

    def guess(sheet: Sheet, options: ReadOptions) -> ReadOptions:
        # A rubric's keys and titles are two names for the same criteria, and only several criteria need columns.
        names = [name for pair in criteria for name in pair] if len(criteria) > 1 else []
        layout = find_layout(sheet, options, names, staff=staff)
        doubts.extend(layout.doubts)
        answered = request.POST.get("grid_for") == field_name("grid", list(sheet.columns))
        return replace(options, columns=layout.columns, grid="grid" in request.POST if answered else layout.grid)

    reading = Reading(file, request.POST, _roles(), guess)
    if reading.sheet and is_ora_report(reading.sheet):
        reading.columns, reading.options = [], replace(reading.options, columns={}, grid=None)
    elif doubts and request.method == "GET":  # Posting the columns, changed or not, settles them.
        reading.problems = doubts
    if reading.columns and reading.sheet and not staff:
        label = _("This is a grid: each score column is one submission, or one reviewer")
        grid = forms.BooleanField(label=label, initial=reading.options.grid, required=False)
        reading.settings.insert(0, reading.add("grid", grid))
        headings = field_name("grid", list(reading.sheet.columns))
        reading.add("grid_for", forms.CharField(initial=headings, widget=forms.HiddenInput))
    return reading


def _fresh_title(file: Upload) -> str:
    """The file's name, unless an assignment has it: next week's "ratings.csv" must not overwrite this week's."""
    title, stored = PurePath(file.name).stem[:200], file.course.assignments
    return "" if (stored.filter(title__iexact=title) | stored.filter(external_id__iexact=title)).exists() else title


def _overview(raw: RawRatings, roles: dict[str, str]) -> dict[str, Any]:
    table = raw.table
    columns = [name for name in roles if (table[name].head(1000).fill_null("") != "").any()]
    if table["author"].head(1000).equals(table["submission"].head(1000)) and "submission" in columns:
        columns.remove("submission")
    return {
        "headings": [roles[name] for name in columns],
        "rows": table.head(ROWS_SHOWN).select(columns).rows(),
        "figures": {
            _("Scores"): table["score"].count(),
            _("Submissions"): table.select("assignment", "submission").n_unique(),
            _("Reviewers"): table["rater"].drop_nulls().n_unique(),
        },
        "notes": raw.notes,
    }


def _import(
    request: CourseRequest, file: Upload, raw: RawRatings, targets: list[Target], form: ScalesForm
) -> HttpResponse:
    by = request.access.actor
    if not request.access.is_instructor and (new := [target.title for target in targets if not target.assignment]):
        raise InputError(
            _("These assignments are new, and only an instructor can create one: %(names)s.") % {"names": listing(new)}
        )
    if file.assignment and file.kind == Upload.Kind.STAFF:
        count, notes = import_staff_grades(raw, targets[0], by=by, labels=form.labels())
        summary, assignments = _("Staff grades recorded: %(count)s.") % {"count": count}, [file.assignment]
    else:
        shared = form.cleaned_data.get("for_authors", False)
        done = import_ratings(
            file.course, raw, targets, form.rubrics(), by=by, labels=form.labels(), comments_for_authors=shared
        )
        summary, notes, assignments = done.summary, done.notes, done.assignments
    forget_upload(file.pk)
    messages.success(request, summary)
    for note in notes[len(with_level_points(raw, targets).notes) :]:  # The preview showed the others.
        messages.warning(request, note)
    return redirect(assignments[0] if len(assignments) == 1 else file.course)
