"""An assignment's grades, and their release."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page
from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from peer_review import permissions
from peer_review.db.cached_counts import remembered_count
from peer_review.domain.grades.preview import falls_in, preview_release
from peer_review.domain.grades.release import can_release, release_grades
from peer_review.domain.grades.release_warnings import release_warnings
from peer_review.domain.people.names import mark_namesakes
from peer_review.errors import NeedsConfirmation
from peer_review.models import Assignment, Grade, StudentGrade
from peer_review.models.grades import GradeQuerySet
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.listing import Listing
from peer_review.views.paging import paged_values, sorting

FALLS_PER_PAGE = 500
COLUMNS = {
    "submission": "submission__sort_name submission_id",
    "grade": "final",
    "mean": "mean",
    "median": "median",
    "adjustment": "adjustment",
    "reviews": "ratings",
}


def attach_finals(grades: Iterable[Grade]) -> None:
    """Give each its authors' `finals`, unless they all just repeat its own grade. Prefetch the authors."""
    by_work: dict[int | None, Any] = {grade.submission_id: grade for grade in grades}
    resting: dict[int | None, list[StudentGrade]] = {}
    rows = StudentGrade.objects.filter(Q(submission__in=by_work) | Q(released_submission__in=by_work))
    for own in rows.select_related("rater").order_by("rater__sort_name", "pk"):
        resting.setdefault(own.standing["submission_id"], []).append(own)
    for key, grade in by_work.items():
        finals = resting.get(key, [])
        plain = all(
            not own.days_late and (grade.held or (own.standing["value"] == grade.value and own.reviewing is None))
            for own in finals
        )
        grade.finals = [] if plain else finals
        alike = {(own.standing["value"], own.reviewing, own.days_late, own.released_value) for own in finals}
        grade.finals_differ = len(alike) > 1 or len(finals) < len(grade.submission.authors.all())
        waits = grade.status == Grade.Status.HELD
        grade.counts_for_nobody = not finals and not waits and bool(grade.submission.authors.all())


def _with_final(assignment: Assignment, grades: GradeQuerySet, *, highest: bool) -> GradeQuerySet:
    """Add the `final` grade that each row shows. Where a team's differ, it is the lowest or the highest of them."""
    students, kept = assignment.student_grades.all(), Q(status=StudentGrade.Status.KEPT)
    # Where all have just their work's grade, the index on that gives the order.
    if not remembered_count(assignment, students.filter(kept | Q(value__lt=F("work")) | Q(value__gt=F("work")))):
        return grades.alias(final=F("value"))
    finals = (
        StudentGrade.objects.filter(
            which, **{f"{side}submission": OuterRef("submission"), f"{side}value__isnull": False}
        )
        .order_by(f"{'-' if highest else ''}{side}value")
        .values(f"{side}value")[:1]
        for side, which in (("", ~kept), ("released_", kept))
    )
    return grades.alias(final=Coalesce(*map(Subquery, finals), "value"))


def listed_grades(request: CourseRequest, assignment: Assignment) -> Listing:
    listing, sort = Listing(request, "grades"), sorting(request, COLUMNS, "submission")
    grades = listing.narrow(Grade.objects.filter(assignment=assignment), work="submission")
    if status := listing.choose("status", _("Status"), {"": _("Any"), **dict(Grade.Status.choices)}):
        grades = grades.with_status(status)
    if sort.key.endswith("grade"):
        grades = _with_final(assignment, grades, highest=sort.key.startswith("-"))
    rows = (
        grades.order_by(*sort.order)
        .select_related("submission", "result")
        .defer("submission__text", "result__reviews", "result__criteria")
        .prefetch_related("submission__authors")
    )
    return listing.show(rows, partial(remembered_count, assignment))


@course_view(permissions.is_staff)
def table(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing = listed_grades(request, assignment)
    shown = listing.page()
    attach_finals(shown)
    return page(
        request,
        "grades/table",
        listing=listing,
        rows=shown,
        sort=sorting(request, COLUMNS, "submission"),
        counts={"undecided": assignment.student_grades.filter(status=StudentGrade.Status.UNDECIDED).count()},
    )


class LoweringForm(Form):
    """Its box appears once the change turns out to lower a released grade."""

    confirm_lowering = forms.BooleanField(
        label=gettext_lazy("Yes, lower a grade that the student has seen"), required=False, widget=forms.HiddenInput
    )

    @contextmanager
    def asking(self) -> Iterator[bool]:
        try:
            yield self.cleaned_data["confirm_lowering"]
        except NeedsConfirmation:
            self.fields["confirm_lowering"] = self.fields.pop("confirm_lowering")
            self.fields["confirm_lowering"].widget = forms.CheckboxInput()
            raise


class ReleaseForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    falling = forms.ChoiceField(
        label=gettext_lazy("Released grades that would go down"),
        choices=[
            ("keep", gettext_lazy("Keep the higher grade that these students have seen")),
            ("lower", gettext_lazy("Lower them")),
        ],
        widget=forms.RadioSelect,
    )
    lower_kept = forms.BooleanField(label=gettext_lazy("Also lower the grades that I kept before"), required=False)
    reason = forms.CharField(label=gettext_lazy("Reason, for the record"), max_length=2000)

    def clean(self) -> None:
        if self.cleaned_data.get("lower_kept") and self.cleaned_data.get("falling") == "keep":
            self.add_error("lower_kept", gettext_lazy("Choose either to keep the higher grades or to lower them."))


def _falls(listing: Listing, assignment: Assignment, in_class: int, *, kept: bool) -> "Page[Any] | None":
    if not in_class:
        return None
    falls = falls_in(assignment, kept=kept, section=listing.section)
    return paged_values(listing.request, falls, FALLS_PER_PAGE, falls.count() if listing.section else in_class)


@course_view(permissions.is_instructor)
def release(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    listing = Listing(request, searchable=False)
    preview = preview_release(assignment, listing.section)
    form = ReleaseForm(*submitted(request), initial={"revision": preview.revision})
    if not preview.falling:
        del form.fields["falling"]
    if not preview.kept:
        del form.fields["lower_kept"]
    if not preview.falling and not preview.rising and not preview.kept:
        del form.fields["reason"]
    if form.is_valid():
        values = form.cleaned_data
        with showing_errors(request):
            count = release_grades(
                assignment,
                by=request.access.actor,
                reason=values.get("reason", ""),
                confirm_lowering=values.get("falling") == "lower" or values.get("lower_kept", False),
                leave_kept=not values.get("lower_kept"),
                keep_higher=values.get("falling") == "keep",
                revision=values["revision"],
            )
            if count or values.get("falling") != "keep":
                done = ngettext("Released %(count)s grade.", "Released %(count)s grades.", count) % {"count": count}
                teams = [_("A team's grade counts once.")] if preview.in_teams else []
                messages.success(request, " ".join([done, *teams]))
            if values.get("falling") == "keep":
                messages.success(request, gettext_lazy("The higher grades were kept."))
            return redirect(assignment)
        return redirect(request.path)
    attach_finals(preview.largest)
    mark_namesakes(assignment.course, preview.largest, "submission__authors")
    return page(
        request,
        "grades/release",
        listing=listing,
        falls=_falls(listing, assignment, preview.falls_listed, kept=False),
        kept=_falls(listing, assignment, preview.kept_listed, kept=True),
        form=form,
        preview=preview,
        can_release=can_release(assignment),
        **release_warnings(assignment),
    )
