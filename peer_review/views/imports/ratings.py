"""Uploading ratings or staff grades: the file first, then a preview of how it was read."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from consensus_grading.errors import GradingError, InputError
from consensus_grading.files.layout import find_layout
from consensus_grading.files.options import ReadOptions
from consensus_grading.files.ora import is_ora_report
from consensus_grading.files.problems import listing
from consensus_grading.files.questions import Unclear
from consensus_grading.files.ratings import RatingsFile, RawRatings
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Sheet
from consensus_grading.files.summary import summary, worked_example
from peer_review import permissions
from peer_review.domain.assignments.kinds import is_unused
from peer_review.domain.imports.preview import Destination, authorship_warnings, understood
from peer_review.domain.imports.ratings import Target, checked_for, with_level_points
from peer_review.domain.imports.uploads import keep_upload
from peer_review.domain.long_actions.kinds import STAFF_GRADE_ROWS, Previewed
from peer_review.models import Assignment
from peer_review.models.imports import Upload
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.imports.reading import ROWS_SHOWN, Guess, Reading, field_name, file_field, find_upload
from peer_review.views.imports.scales import ScalesForm
from peer_review.views.long_actions.pages import act, is_long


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
    title = request.POST.get("title", _fresh_title(file)).strip() if file.assignment is None else ""
    staff, is_assistant = file.kind == Upload.Kind.STAFF, not request.access.is_instructor
    destination = Destination(file.course, file.assignment, title, staff=staff, keeps_rubric=is_assistant)

    def guess(sheet: Sheet, options: ReadOptions) -> Guess:
        if is_ora_report(sheet):
            return Guess(sheet, {})
        layout = find_layout(sheet, options, destination.expected)
        guesses.append(layout.sheet)
        return Guess(layout.sheet, layout.columns, None if destination.staff else layout.grid)

    guesses: list[Sheet] = []
    reading = Reading(file, request.POST, _roles(), guess)
    shown: dict[str, Any] = {"upload": file, "reading": reading, "problems": reading.problems}
    shown["unused"] = _unused([file.assignment])
    if reading.sheet is not None and not reading.problems:
        try:
            if response := _preview_or_import(request, file, destination, reading.sheet, reading.options, shown):
                return response
        except Unclear as unclear:
            columns = guesses[-1] if guesses else reading.sheet
            tried = destination.advice(unclear.question, reading.sheet, reading.options, asks_labels=True)
            shown |= {"question": unclear.question, "problems": unclear.problems[:-1]}
            shown["answers"] = {json.dumps(advice.answer.choices): advice for advice in tried}
            shown["samples"] = {h: columns.samples(h) for h in unclear.question.columns if h in columns.columns}
        except GradingError as error:
            shown["problems"] = getattr(error, "problems", [str(error)])
    return page(request, "imports/preview", **shown)


def _preview_or_import(
    request: CourseRequest,
    file: Upload,
    destination: Destination,
    sheet: Sheet,
    options: ReadOptions,
    shown: dict[str, Any],
) -> HttpResponse | None:
    """Adds to `shown` as far as it gets, so that a refusal leaves on the page what was typed."""
    raw, targets = destination.arrange(sheet, options)
    shown["unused"] = _unused(target.assignment for target in targets if not target.takes_rubric)
    ours, staff = with_level_points(raw, targets), destination.staff
    # An import goes ahead only as it was previewed: a changed title, say, may now name an assignment that exists.
    plan = field_name("plan", (_comparable(options), _keys(targets)))
    importing = "import" in request.POST and request.POST.get("plan") == plan
    scales = partial(
        ScalesForm,
        initial={**request.POST.dict(), "title": destination.title},
        targets=targets,
        stated=raw.stated,
        labels=ScoreReader(options.labels).unknown_labels(ours.table["score"]),
        ask_title=file.assignment is None and list(raw.criteria) == [""],
        ask_sharing=request.access.is_instructor and not staff and bool(ours.table["comment"].count()),
    )
    typed = scales(request.POST)
    shown |= {"form": typed if importing else scales(), "targets": targets}
    shown |= _overview(ours, understood(raw, targets, {}, staff=staff, asks_labels=True))
    shown |= {"plan": plan, "changed": "import" in request.POST and not importing}
    shown["warnings"] = [] if staff else list(authorship_warnings(file.course, ours.table, targets))
    if "plan" not in request.POST or not typed.is_valid():
        return None
    raw = replace(raw, options=replace(options, labels={**options.labels, **typed.labels()}))
    if importing:
        return _import(request, file, destination, options, raw, targets, typed, shown["notes"])
    shown |= _overview(ours, understood(raw, targets, typed.rubrics(), staff=staff, asks_labels=True))
    return None


def _unused(assignments: Iterable[Assignment | None]) -> list[Assignment]:
    """Where the file does not fit their rubric, the rubric may be what is wrong."""
    return [each for each in assignments if each and is_unused(each)]


def _keys(targets: Sequence[Target]) -> list[int | None]:
    return [target.assignment.pk if target.assignment else None for target in targets]


def _comparable(options: ReadOptions) -> object:
    """A set's order differs from one process to the next."""
    return replace(options, assumed=frozenset()), sorted(options.assumed)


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


def _fresh_title(file: Upload) -> str:
    """The file's name, unless an assignment has it: next week's "ratings.csv" must not overwrite this week's."""
    title, stored = PurePath(file.name).stem[:200], file.course.assignments
    return "" if (stored.filter(title__iexact=title) | stored.filter(external_id__iexact=title)).exists() else title


def _overview(raw: RawRatings, found: RatingsFile) -> dict[str, Any]:
    table, roles = raw.table, _roles()
    columns = [name for name in roles if (table[name].head(1000).fill_null("") != "").any()]
    if table["author"].head(1000).equals(table["submission"].head(1000)) and "submission" in columns:
        columns.remove("submission")
    return {
        "headings": [roles[name] for name in columns],
        "rows": table.head(ROWS_SHOWN).select(columns).rows(),
        "summary": summary(found),
        "example": worked_example(found),
        "notes": found.notes,
    }


def _import(
    request: CourseRequest,
    file: Upload,
    destination: Destination,
    options: ReadOptions,
    raw: RawRatings,
    targets: list[Target],
    form: ScalesForm,
    seen: Sequence[str],
) -> HttpResponse:
    if not request.access.is_instructor and (new := [target.title for target in targets if not target.assignment]):
        raise InputError(
            _("These assignments are new, and only an instructor can create one: %(names)s.") % {"names": listing(new)}
        )
    rows = raw.table["submission"].n_unique() * STAFF_GRADE_ROWS if destination.staff else raw.table.height
    if is_long(rows):
        # So that the file's faults and questions appear on the preview, with what was typed there.
        checked_for(raw, targets, form.rubrics(), staff=destination.staff)
    previewed = Previewed(
        upload=file.pk,
        title=destination.title,
        options=options,
        labels=dict(raw.options.labels),
        assignments=_keys(targets),
        rubrics=form.rubrics(),
        for_authors=form.cleaned_data.get("for_authors", False),
        notes=list(seen),
    )
    return act(request, "import", rows=rows, previewed=previewed)
