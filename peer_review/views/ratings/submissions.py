"""One submission as staff see it, and who wrote which."""

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from peer_review import permissions
from peer_review.db.cached_counts import oldest, remembered
from peer_review.domain.assignments.gaps import unscored_criteria
from peer_review.domain.courses import slow_lists
from peer_review.domain.grades.overrides import override_grade, remove_override
from peer_review.domain.grading.evidence import evidence_for, history_of
from peer_review.domain.grading.explanation import work_steps
from peer_review.domain.people.members import find_people
from peer_review.domain.ratings.authors import (
    add_authors,
    matches_by_submission_id,
    set_authors,
)
from peer_review.domain.ratings.removal import is_removable, remove_submission
from peer_review.models import Assignment, Grade, Rater, Submission
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.grades.pages import LoweringForm, attach_finals
from peer_review.views.listing import Listing, back_to
from peer_review.views.numbers import NumberField
from peer_review.views.paging import PAGE_SIZE, paged
from peer_review.views.ratings.neighbours import neighbours

EXAMPLES = 5


@course_view(permissions.is_staff)
def detail(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    grade = Grade.objects.select_related("result", "override__entry").filter(submission=submission).first()
    attach_finals([grade] if grade else [])
    return page(
        request,
        "ratings/submission",
        submission=submission,
        authors=submission.authors.order_by("sort_name", "pk"),
        neighbours=neighbours(request, submission),
        grade=grade,
        steps=work_steps(assignment, grade) if grade else [],
        evidence=evidence_for(submission, grade.result if grade else None),
        removable=is_removable(submission),
        history=history_of(submission),
        unscored=unscored_criteria(submission) if grade and grade.value is None else [],
    )


class OverrideForm(LoweringForm):
    value = NumberField(
        label=gettext_lazy("Grade"), help_text=gettext_lazy("Leave this empty to return to the computed grade.")
    )
    reason = forms.CharField(
        label=gettext_lazy("Reason"),
        help_text=gettext_lazy("The student reads this with their grade."),
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 3}),
    )


@course_view(permissions.is_instructor)
def override(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    grade = Grade.objects.filter(submission=submission).first()
    form = OverrideForm(*submitted(request), initial={"value": grade.value if grade else None})
    if grade and grade.override_id:
        form.fields["value"].required = False
    else:
        form.fields["value"].help_text = _("From %(low)g to %(high)g.") % {
            "low": assignment.low,
            "high": assignment.high,
        }
    if submission.pending_grades.filter(Q(late_percent__gt=0) | Q(reviewing_weight__gt=0) | ~Q(factor=1)).exists():
        form.fields["value"].label = _("Grade of the work")
        form.fields["value"].help_text += " " + _(
            "This is not the final grade: any late penalty, reviewing grade or part in a team still applies to it."
        )
    if form.is_valid():
        value, reason = form.cleaned_data["value"], form.cleaned_data["reason"]
        with showing_errors(request, form), form.asking() as confirmed:
            if value is None:
                remove_override(submission, reason, by=request.access.actor, confirm_lowering=confirmed)
            else:
                override_grade(submission, value, reason, by=request.access.actor, confirm_lowering=confirmed)
            messages.success(request, _("The grade was changed."))
            return back_to(request, "submission", assignment.pk, submission.pk)
    released = submission.released_grades.exists()
    return page(
        request,
        "form",
        form=form,
        heading=_("Override the grade of %(submission)s") % {"submission": submission.name},
        lead=_("This grade is released, so the student sees the change at once. No other grade moves.")
        if released
        else _("No other grade moves, and the override stays if you grade again."),
        button=_("Save the grade"),
    )


@remembered
def _proposed_matches(assignment: Assignment) -> tuple[int, list[tuple[int, int]]]:
    """How many there are, and the first few."""
    matches = matches_by_submission_id(assignment)
    return len(matches), matches[:EXAMPLES]


@course_view(permissions.is_staff)
def authors(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    if request.method == "POST":
        count = add_authors(assignment, matches_by_submission_id(assignment), by=request.access.actor)
        done = ngettext("Matched %(count)s submission.", "Matched %(count)s submissions.", count)
        messages.success(request, done % {"count": count})
        return redirect(request.path)
    unmatched, absent = slow_lists.WITHOUT_AUTHOR.latest(assignment), slow_lists.WITHOUT_SUBMISSION.latest(assignment)
    works = unmatched.rows.order_by("sort_name", "pk").defer("text").prefetch_related("authors")
    # Work without an author is in no section, so only the students are narrowed.
    rows, listing = paged(request, works, total=unmatched.count()), Listing(request)
    students = listing.narrow(absent.rows, person="pk").order_by("sort_name", "pk")
    absent_count = students.count() if listing.is_narrowed else absent.count()
    match_count, examples = _proposed_matches(assignment) if rows and absent.count() else (0, [])
    work = Submission.objects.only("external_id").in_bulk([key for key, _person in examples])
    people = Rater.objects.in_bulk([person for _key, person in examples])
    return page(
        request,
        "ratings/authors",
        match_count=match_count,
        examples=[(work[key], people[person]) for key, person in examples],
        rows=rows,
        listing=listing,
        absent=students[: min(absent_count, PAGE_SIZE)],
        absent_count=absent_count,
        counted_at=oldest(unmatched, absent),
    )


class AuthorsForm(Form):
    ids = forms.CharField(
        label=gettext_lazy("Authors"),
        help_text=gettext_lazy(
            "One student id or email address on each line. A change reaches their grades at the next release."
        ),
        required=False,
        max_length=10_000,
        widget=forms.Textarea(attrs={"rows": 3}),
    )


@course_view(permissions.is_staff)
def edit_authors(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    present = "\n".join(submission.authors.values_list("external_id", flat=True))
    form = AuthorsForm(*submitted(request), initial={"ids": present})
    if form.is_valid():
        ids = [line.strip() for line in form.cleaned_data["ids"].splitlines() if line.strip()]
        found = find_people(assignment.course, ids)
        for id_ in ids:
            if id_ not in found:
                form.add_error("ids", _("Nobody in this course has the id or address “%(id)s”.") % {"id": id_})
        if not form.errors:
            set_authors(submission, found.values(), by=request.access.actor)
            return back_to(request, "submission", assignment.pk, submission.pk)
    heading = (
        _("Who wrote this work?") if submission.byline else _("Who wrote %(submission)s?") % {"submission": submission}
    )
    return page(request, "form", form=form, heading=heading, button=_("Save"))


class RemovalForm(Form):
    reason = forms.CharField(label=gettext_lazy("Reason, for the record"), max_length=2000, required=False)


@course_view(permissions.is_instructor)
def remove(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    form = RemovalForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            remove_submission(submission, by=request.access.actor, reason=form.cleaned_data["reason"])
            messages.success(request, _("The submission was removed."))
            return redirect(assignment)
    return page(
        request,
        "form",
        form=form,
        heading=_("Remove the work of %(submission)s?") % {"submission": submission.name},
        lead=_("The work, its reviews and its grade are deleted. This cannot be undone."),
        button=_("Remove the submission"),
        danger=True,
    )
