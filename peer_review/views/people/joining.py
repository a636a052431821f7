"""A student comes in by the join link, or keeps a course in their own account."""

from functools import wraps

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, resolve_url
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.people import places
from peer_review.domain.people.invitations import request_confirmation
from peer_review.models import Rater
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form


class JoinForm(Form):
    name = forms.CharField(
        label=gettext_lazy("Your full name"),
        help_text=gettext_lazy("Staff and team-mates see it. It is never shown with a review that you write."),
        max_length=200,
        widget=forms.TextInput(attrs={"autocomplete": "name"}),
    )


@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    course = places.course_to_join(code)
    if course is None:
        return page(request, "people/enter", status=404)
    if permissions.memberships(request).filter(course=course).exists():
        return redirect(course)
    form = JoinForm(*submitted(request))
    if request.user.is_authenticated and form.is_valid():
        with showing_errors(request, form):
            request_confirmation(places.join_course(course, request.user, form.cleaned_data["name"]))
            messages.success(request, _("You have joined the course."))
            return redirect(course)
    return page(request, "people/join", joining=course, code=code, form=form, login=resolve_url(settings.LOGIN_URL))


def keep_in_account(request: HttpRequest, person: Rater) -> bool:
    """The caller knows that this visitor holds the person's own link."""
    with showing_errors(request):
        places.attach_account(person, request.user)
        messages.success(request, _("This course is now in your account."))
        return True
    return False


@course_view(permissions.is_member)
def _offer_account(request: CourseRequest) -> HttpResponse:
    person = request.access.member
    if request.user.is_authenticated:
        return redirect(person.course)
    permissions.set_aside_to_keep(request, person)
    return page(request, "people/attach", person=person, login=resolve_url(settings.LOGIN_URL))


@never_cache
@wraps(_offer_account)
def attach(request: HttpRequest, course: str) -> HttpResponseBase:
    """They come back here from signing in, which has ended their pass."""
    person = permissions.place_to_keep(request) if request.user.is_authenticated else None
    if person is None or person.course.slug != course or person.user_id == request.user.pk:
        return _offer_account(request, course)
    if request.method == "POST" and keep_in_account(request, person):
        return redirect(person.course)
    return page(request, "people/attach", person=person)


@course_view(permissions.is_student)
def confirm(request: CourseRequest, token: str) -> HttpResponse:
    """Only the account that joined can confirm, so a classmate who opens the mail by mistake gives nothing away."""
    person: Rater = request.access.member
    if person.user_id != request.user.pk or not places.confirms(person, token):
        messages.error(request, _("This link has expired, was used already, or is for another account."))
        return redirect(person.course)
    if request.method == "POST":
        with showing_errors(request):
            places.confirm_address(person)
            messages.success(request, _("Your email address is confirmed."))
        return redirect(person.course)
    heading = _("Confirm your email address")
    return page(request, "form", form=Form(), heading=heading, lead=places.claimed_address(person), button=_("Confirm"))


@course_view(permissions.is_student)
@require_POST
def resend_confirmation(request: CourseRequest) -> HttpResponse:
    if request_confirmation(request.access.member):
        messages.success(request, _("Look in your inbox and your spam folder. We send at most one such email an hour."))
    return redirect(request.access.course)
