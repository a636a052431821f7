"""The people in a course, their sign-in links and their records."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.conf import options
from peer_review.db.cached_counts import remembered_count
from peer_review.domain import audit
from peer_review.domain.grading.evidence import evidence_for, student_history
from peer_review.domain.grading.explanation import student_steps
from peer_review.domain.people.members import add_person, end_sign_ins, update_person
from peer_review.domain.people.sign_in import sign_in_path
from peer_review.models import Rater, Review, Role, StudentGrade
from peer_review.models.mail import Notice
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.exports.prepared import download
from peer_review.views.forms import Form
from peer_review.views.listing import Listing


class PersonForm(Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200, required=False)
    email = forms.EmailField(label=gettext_lazy("Email"), max_length=254, required=False)
    section = forms.CharField(label=gettext_lazy("Section"), max_length=100, required=False)
    role = forms.ChoiceField(
        label=gettext_lazy("Role"),
        help_text=gettext_lazy("Assistants see all results and can grade, but cannot release or override grades."),
        choices=Role.choices,
        initial=Role.STUDENT,
    )


class NewPersonForm(PersonForm):
    field_order = ["name", "email", "external_id"]

    external_id = forms.CharField(
        label=gettext_lazy("Id"),
        help_text=gettext_lazy("As in your ratings file or gradebook. Without one, the email address is used."),
        max_length=255,
        required=False,
    )


class EditPersonForm(PersonForm):
    active = forms.BooleanField(
        label=gettext_lazy("Still in the course"),
        help_text=gettext_lazy("Someone who has left cannot sign in. The reviews that they finished still count."),
        required=False,
    )


@course_view(permissions.is_staff)
def table(request: CourseRequest) -> HttpResponse:
    course, listing = request.access.course, Listing(request)
    people = listing.narrow(course.raters.all(), person="pk").order_by("role", "sort_name", "pk")
    rows = listing.show(people, partial(remembered_count, course)).page()
    return page(request, "people/table", listing=listing, rows=rows)


@course_view(permissions.is_instructor)
def add(request: CourseRequest) -> HttpResponse:
    course, form = request.access.course, NewPersonForm(*submitted(request))
    if form.is_valid():
        with showing_errors(request, form):
            person = add_person(course, by=request.access.actor, **form.cleaned_data)
            return redirect("peer_review:person", course.slug, person.pk)
    return page(request, "form", form=form, heading=_("Add a person"), button=_("Add"))


def _grades_of(person: Rater) -> list[StudentGrade]:
    return list(person.grades.present().order_by("assignment__created_at").select_related("assignment"))


@course_view(permissions.is_staff)
def detail(request: CourseRequest, person: Rater) -> HttpResponse:
    return page(request, "people/person", person=person, grades=_grades_of(person))


@course_view(permissions.is_instructor)
def edit(request: CourseRequest, person: Rater) -> HttpResponse:
    form = EditPersonForm(*submitted(request), initial=forms.model_to_dict(person))
    heading = _("Edit %(person)s") % {"person": person}
    if form.is_valid():
        with showing_errors(request, form):
            update_person(person, by=request.access.actor, enrolled=True, **form.cleaned_data)
            misdirected = person.notices.filter(state=Notice.State.TAKEN).exclude(address=person.email)
            if "email" in form.changed_data and misdirected.exists():
                messages.info(request, _("Links that were emailed to the earlier address no longer work."))
                if person.user_id:
                    messages.warning(request, _("An account holds this place. If it is someone else's, disconnect it."))
            return redirect("peer_review:person", request.access.course.slug, person.pk)
    return page(request, "form", form=form, heading=heading, button=_("Save"))


@course_view(permissions.is_instructor)
@require_POST
def sign_in_link(request: CourseRequest, person: Rater) -> HttpResponse:
    if "replace" in request.POST:
        end_sign_ins(person, by=request.access.actor)
        messages.success(request, _("Earlier links no longer work."))
    audit.record("give_sign_in_link", request.access.course, request.access.actor, person=person.pk)
    link = request.build_absolute_uri(sign_in_path(person))
    return page(request, "people/sign_in_link", person=person, link=link, days=options().SIGN_IN_LINK_DAYS)


@course_view(permissions.is_instructor)
@require_POST
def sign_in_links(request: CourseRequest) -> HttpResponseBase:
    return download(request, "sign_in_links", site=request.build_absolute_uri("/").rstrip("/"))


@course_view(permissions.is_staff)
def record(request: CourseRequest, person: Rater) -> HttpResponse:
    """What stands behind each of a student's grades, for print. Classmates are numbered and never named."""
    parts = []
    for own in _grades_of(person):
        released = own.released_state != own.State.NONE
        work, result = (own.released_submission, own.released_result) if released else (own.submission, own.result)
        if work:
            work.assignment = own.assignment
        evidence = evidence_for(work, result) if work else []
        parts.append(
            {
                "own": own,
                "released": released,
                "side": own.side(released=released),
                "work": work,
                "result": result,
                "steps": student_steps(own, released=released),
                "evidence": [
                    e for e in evidence if e.review.kind != Review.Kind.SELF or e.review.rater_id == person.pk
                ],
                "history": student_history(own, work),
            }
        )
    return page(request, "grades/record", person=person, parts=parts)
