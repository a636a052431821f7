"""Downloads of an assignment's results."""

from typing import Any

from django import forms
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from consensus_grading.files import ReadOptions
from consensus_grading.files.gradebooks import PLATFORMS, grade_columns
from consensus_grading.files.headings import simplified
from consensus_grading.files.sheet import open_sheet
from peer_review import permissions
from peer_review.db.cached_counts import oldest
from peer_review.domain.courses import slow_lists
from peer_review.domain.exports.results import gradebook_file, off_the_roster
from peer_review.domain.grades.preview import grade_counts
from peer_review.domain.imports.uploads import MAX_CELLS, keep_upload
from peer_review.models import Assignment
from peer_review.models.imports import Upload
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.exports.prepared import download
from peer_review.views.forms import Form
from peer_review.views.imports.reading import ROWS_SHOWN, file_field, find_upload


class GradebookForm(Form):
    platform = forms.ChoiceField(label=gettext_lazy("LMS"), choices=list(PLATFORMS.items()))
    file = file_field(
        gettext_lazy("Your gradebook, as your LMS exports it"),
        help_text=gettext_lazy(
            "With it, the grades go into the right column under the LMS's own ids. Blackboard needs it. "
            "Without it, Moodle's file also has the grades out of 100: map that column to a “New grade item”."
        ),
        required=False,
    )

    def clean(self) -> None:
        if self.cleaned_data.get("platform") == "blackboard" and not self.files:
            self.add_error(
                "file", _("Without its own file, Blackboard puts the grades in a column that does not count.")
            )


@course_view(permissions.is_staff)
def choose(request: CourseRequest, assignment: Assignment) -> HttpResponseBase:
    form, course = GradebookForm(*submitted(request)), request.access.course
    if form.is_valid():
        platform, file = form.cleaned_data["platform"], form.cleaned_data["file"]
        with showing_errors(request, form):
            if file is None:
                return download(request, "gradebook", platform=platform)
            kept = keep_upload(course, Upload.Kind.GRADEBOOK, file, assignment)
            response = redirect("peer_review:export_gradebook", course.slug, assignment.pk, kept.pk)
            response["Location"] += f"?platform={platform}"
            return response
    counts, unmatched = grade_counts.latest(assignment), slow_lists.WITHOUT_AUTHOR.latest(assignment)
    authorless = unmatched.rows.filter(grade__released_value__isnull=False, authorships=None)
    return page(
        request,
        "exports/choose",
        form=form,
        has_grades=assignment.grades.exists(),
        has_released=bool(assignment.released_at and counts.at) or counts.value.released > 0,
        has_unreleased=counts.value.first + counts.value.held + counts.value.undecided > 0,
        has_changes=counts.value.rising + counts.value.falling > 0,
        strangers=off_the_roster(course).filter(grades__assignment=assignment, grades__released_value__isnull=False)[
            :20
        ],
        has_authorless=authorless.exists(),
        counted_at=oldest(counts, unmatched),
    )


@course_view(permissions.is_staff)
def grades_csv(request: CourseRequest, assignment: Assignment) -> HttpResponseBase:
    return download(request, "grades")


@course_view(permissions.is_staff)
def criteria_csv(request: CourseRequest, assignment: Assignment) -> HttpResponseBase:
    return download(request, "criteria")


@course_view(permissions.is_staff)
def reviews_csv(request: CourseRequest, assignment: Assignment) -> HttpResponseBase:
    return download(request, "reviews")


@course_view(permissions.is_staff)
def workbook(request: CourseRequest, assignment: Assignment) -> HttpResponseBase:
    with showing_errors(request):
        return download(request, "workbook")
    return redirect("peer_review:export", request.access.course.slug, assignment.pk)


@course_view(permissions.is_staff)
def fill_gradebook(request: CourseRequest, assignment: Assignment, upload: int) -> HttpResponseBase:
    """Chooses a column of the platform's own gradebook, and shows what will go into it."""
    file = find_upload(request, upload, Upload.Kind.GRADEBOOK)
    platform = request.GET.get("platform", "")
    if platform not in PLATFORMS:
        return redirect("peer_review:export", request.access.course.slug, assignment.pk)
    shown: dict[str, Any] = {"platform": platform, "platform_name": PLATFORMS[platform]}
    with showing_errors(request):
        export = open_sheet(bytes(file.content), ReadOptions(max_cells=MAX_CELLS))
        columns = grade_columns(platform, export)
        likely = [
            heading for heading, item in columns.items() if simplified(item["title"]) == simplified(assignment.title)
        ]
        column = request.GET.get("column") or (likely[0] if len(likely) == 1 else "")
        shown |= {"columns": list(columns), "column": column}
        if column or not columns:
            if "download" in request.GET:
                return download(request, "gradebook", platform=platform, upload=upload, column=column)
            book = gradebook_file(assignment, platform, export, column)
            rows = book.table.head(ROWS_SHOWN).rows()
            shown |= {"headings": book.table.columns, "rows": rows, "count": len(book.table), "notes": book.notes}
    return page(request, "exports/fill_gradebook", **shown)
