"""The term's gradebook: the class for staff, and a student's own row."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from consensus_grading.files import ReadOptions
from consensus_grading.files.gradebooks import PLATFORMS, grade_columns
from consensus_grading.files.sheet import open_sheet
from peer_review import permissions
from peer_review.db.cached_counts import remembered_count
from peer_review.domain.exports.prepared import needs_worker
from peer_review.domain.exports.results import off_the_roster
from peer_review.domain.grades.gradebook import assignments_in, lines_of, set_weights, students_in
from peer_review.domain.grades.gradebook_files import term_file
from peer_review.domain.grades.shown import shown_grade
from peer_review.domain.imports.uploads import MAX_CELLS, keep_upload
from peer_review.errors import NeedsConfirmation
from peer_review.models import Assignment, Course
from peer_review.models.imports import Upload
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.exports.pages import GradebookForm
from peer_review.views.exports.prepared import download
from peer_review.views.forms import Form, field_of
from peer_review.views.imports.reading import ROWS_SHOWN, find_upload
from peer_review.views.listing import Listing, chosen_section


def _is_weighted(assignments: list[Assignment]) -> bool:
    return len({each.weight for each in assignments}) > 1


@course_view(permissions.is_staff)
def table(request: CourseRequest) -> HttpResponse:
    course = request.access.course
    listing, assignments = Listing(request), assignments_in(course)
    students = listing.narrow(students_in(course), person="pk")
    rows = listing.show(students.order_by("sort_name", "pk"), partial(remembered_count, course)).page()
    return page(
        request,
        "grades/gradebook",
        rows=rows,
        lines=lines_of(course, assignments, list(rows)),
        assignments=assignments,
        weighted=_is_weighted(assignments),
        has_released=any(each.released_at for each in assignments),
        listing=listing,
    )


@course_view(permissions.is_student)
def own_row(request: CourseRequest) -> HttpResponse:
    course = request.access.course
    released = [each for each in assignments_in(course) if each.released_at]
    [line] = lines_of(course, released, [request.access.member])
    rows = [
        (each, shown_grade(each.assignment, line.student).why_held if each.value is None else "")
        for each in line.entries
    ]
    return page(request, "grades/my_gradebook", line=line, rows=rows, weighted=_is_weighted(released))


class WeightsForm(Form):
    drop_lowest = field_of(
        Course, "drop_lowest", help_text=gettext_lazy("For each student, by percentage. One grade always stays.")
    )

    def __init__(self, *args: Any, course: Course) -> None:
        super().__init__(*args, initial={"drop_lowest": course.drop_lowest})
        self.assignments = assignments_in(course)
        for each in self.assignments:
            names = {"title": each.title}
            self.fields[f"weight_{each.pk}"] = weight = field_of(Assignment, "weight", initial=f"{each.weight:g}")
            self.fields[f"droppable_{each.pk}"] = droppable = field_of(Assignment, "droppable", initial=each.droppable)
            weight.widget.attrs["aria-label"] = _("Weight of %(title)s") % names
            droppable.widget.attrs["aria-label"] = _("%(title)s can be dropped") % names

    def lines(self) -> list[tuple[Assignment, forms.BoundField, forms.BoundField]]:
        return [(each, self[f"weight_{each.pk}"], self[f"droppable_{each.pk}"]) for each in self.assignments]

    def weights(self) -> dict[Assignment, dict[str, Any]]:
        names = ("weight", "droppable")
        return {each: {name: self.cleaned_data[f"{name}_{each.pk}"] for name in names} for each in self.assignments}


@course_view(permissions.is_instructor)
def weights(request: CourseRequest) -> HttpResponse:
    course = request.access.course
    form = WeightsForm(*submitted(request), course=course)
    if form.is_valid():
        with showing_errors(request, form):
            set_weights(course, form.weights(), by=request.access.actor, drop_lowest=form.cleaned_data["drop_lowest"])
            messages.success(request, _("Saved."))
            return redirect("peer_review:gradebook", course.slug)
    return page(request, "grades/weights", form=form)


class TermFileForm(GradebookForm):
    contents = forms.ChoiceField(
        label=gettext_lazy("Columns"),
        choices=[("assignments", gettext_lazy("One for each assignment")), ("total", gettext_lazy("The total alone"))],
    )
    # Its box appears once the file turns out to have empty cells.
    new_columns = forms.BooleanField(
        label=gettext_lazy("These columns hold no grades in my LMS yet, so empty cells erase nothing"),
        required=False,
        widget=forms.HiddenInput,
    )

    field_order = ["platform", "contents", "file"]

    def ask_about_empty_cells(self) -> None:
        self.fields["new_columns"].widget = forms.CheckboxInput()


@course_view(permissions.is_staff)
def export(request: CourseRequest) -> HttpResponseBase:
    course, form, section = request.access.course, TermFileForm(*submitted(request)), chosen_section(request)
    if needs_worker(course):  # A worker finds the empty cells, too late to ask.
        form.ask_about_empty_cells()
    if form.is_valid():
        platform, contents, file = (form.cleaned_data[name] for name in ("platform", "contents", "file"))
        with showing_errors(request, form):
            if file is None:
                choices = {"total_only": contents == "total", "new_columns": form.cleaned_data["new_columns"]}
                try:
                    return download(request, "term_gradebook", platform=platform, section=section, **choices)
                except NeedsConfirmation:
                    form.ask_about_empty_cells()
                    raise
            kept = keep_upload(course, Upload.Kind.GRADEBOOK, file)
            response = redirect("peer_review:gradebook_fill", course.slug, kept.pk)
            response["Location"] += "?" + urlencode({"platform": platform, "contents": contents, "section": section})
            return response
    strangers = students_in(course, section).filter(pk__in=off_the_roster(course))
    return page(request, "grades/gradebook_export", form=form, section=section, strangers=strangers[:5])


@course_view(permissions.is_staff)
def records(request: CourseRequest) -> HttpResponseBase:
    return download(request, "term", section=chosen_section(request))


@course_view(permissions.is_staff)
def fill(request: CourseRequest, upload: int) -> HttpResponseBase:
    """Shows what will go into the platform's own gradebook. The total needs a column to be chosen for it."""
    course, file = request.access.course, find_upload(request, upload, Upload.Kind.GRADEBOOK)
    platform, total_only = request.GET.get("platform", ""), request.GET.get("contents") == "total"
    if platform not in PLATFORMS or file.assignment:
        return redirect("peer_review:gradebook_export", course.slug)
    column, section = request.GET.get("column", ""), chosen_section(request)
    shown: dict[str, Any] = {"platform_name": PLATFORMS[platform], "column": column}
    with showing_errors(request):
        theirs = open_sheet(bytes(file.content), ReadOptions(max_cells=MAX_CELLS))
        shown["columns"] = list(grade_columns(platform, theirs)) if total_only else []
        if column or not shown["columns"]:
            choices: dict[str, Any] = {"section": section, "total_only": total_only, "column": column}
            if "download" in request.GET:
                return download(request, "term_gradebook", platform=platform, upload=upload, **choices)
            book = term_file(course, platform, export=theirs, **choices)
            rows = book.table.head(ROWS_SHOWN).rows()
            shown |= {"headings": book.table.columns, "rows": rows, "count": len(book.table), "notes": book.notes}
    return page(request, "exports/fill_gradebook", **shown)
