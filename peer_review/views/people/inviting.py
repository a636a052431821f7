"""An instructor lets people in."""

from email.utils import getaddresses

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.mail.sending import can_send_mail
from peer_review.domain.people import invitations, places
from peer_review.models import Rater, Role
from peer_review.models.courses import JoinLink
from peer_review.models.mail import Notice
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.forms import Form
from peer_review.views.listing import Listing

MAX_FAILURES_SHOWN = 20


class AddressesForm(Form):
    addresses = forms.CharField(
        label=gettext_lazy("Email addresses of students"),
        help_text=gettext_lazy("One on each line, or with commas between them. Those who are new are enrolled."),
        max_length=200_000,
        widget=forms.Textarea(attrs={"rows": 4}),
    )

    def clean_addresses(self) -> dict[str, str]:
        """Each address, with any name that stood before it."""
        addresses: dict[str, str] = {}
        for line in filter(str.strip, self.cleaned_data["addresses"].replace(";", "\n").splitlines()):
            for name, address in getaddresses([line.strip(", \t")]):
                try:
                    validate_email(address)
                except ValidationError:
                    problem = _("“%(text)s” is not an email address.") % {"text": (address or line)[:80]}
                    raise ValidationError(problem) from None
                addresses[address.lower()] = name or addresses.get(address.lower(), "")
        return addresses


def _report_invited(request: CourseRequest, invited: invitations.Invited) -> None:
    if count := invited.on_their_way:
        text = ngettext("%(count)s invitation is on its way.", "%(count)s invitations are on their way.", count)
        messages.success(request, text % {"count": count})
    if count := invited.already:
        text = ngettext(
            "%(count)s person was sent the same link in the last hour, and gets no second email.",
            "%(count)s people were sent the same link in the last hour, and get no second email.",
            count,
        )
        messages.info(request, text % {"count": count})
    for person in invited.to_confirm[:MAX_FAILURES_SHOWN]:
        text = _(
            "“%(name)s” came by the join link with %(address)s and has not confirmed it, so the email asks them to. "
            "If that is someone else, remove them from the course and invite the address again."
        )
        messages.info(request, text % {"name": person, "address": places.claimed_address(person)})
    if not (invited.on_their_way or invited.already or invited.to_confirm):
        messages.info(request, _("There is nobody to invite."))


@course_view(permissions.is_instructor)
def invite(request: CourseRequest) -> HttpResponse:
    course, by = request.access.course, request.access.actor
    form = AddressesForm(request.POST if "addresses" in request.POST else None)
    if "roster" in request.POST or form.is_valid():
        with showing_errors(request):
            if form.is_bound:
                _report_invited(request, invitations.invite_addresses(course, form.cleaned_data["addresses"], by=by))
            else:
                _report_invited(request, invitations.invite(course, invitations.not_yet_invited(course), by=by))
            return redirect(request.path)
    link = JoinLink.objects.filter(course=course).first()
    notices = Notice.objects.filter(course=course)
    failed = notices.filter(Q(address="") | Q(address=F("rater__email")), state=Notice.State.FAILED).values("rater")
    listing = Listing(request).show_people(places.unconfirmed(course.pk).select_related("user"))
    return page(
        request,
        "people/invite",
        form=form,
        can_mail=can_send_mail(),
        has_students=course.raters.filter(role=Role.STUDENT).exists(),
        uninvited=invitations.not_yet_invited(course).count,
        link=link and request.build_absolute_uri(reverse("peer_review:join", args=[link.code])),
        waiting=notices.filter(state=Notice.State.WAITING).count(),
        unreached=course.raters.filter(pk__in=failed).order_by("sort_name", "pk")[:MAX_FAILURES_SHOWN],
        listing=listing,
        rows=listing.page(),
    )


@course_view(permissions.is_instructor)
@require_POST
def join_link(request: CourseRequest) -> HttpResponse:
    course = request.access.course
    places.set_join_link(course, active="end" not in request.POST, by=request.access.actor)
    if "end" in request.POST or "replace" in request.POST:
        messages.success(request, _("Earlier links no longer work."))
    return redirect("peer_review:invite", course.slug)


@course_view(permissions.is_instructor)
@require_POST
def invite_person(request: CourseRequest, person: Rater) -> HttpResponse:
    course = request.access.course
    with showing_errors(request):
        _report_invited(
            request, invitations.invite(course, course.raters.filter(pk=person.pk), by=request.access.actor)
        )
    return redirect("peer_review:person", course.slug, person.pk)


@course_view(permissions.is_instructor)
def detach(request: CourseRequest, person: Rater) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            places.detach_account(person, by=request.access.actor)
            messages.success(request, _("The account is disconnected. Give them a new sign-in link."))
        return redirect("peer_review:person", request.access.course.slug, person.pk)
    return page(
        request,
        "form",
        form=Form(),
        heading=_("Disconnect the account of %(person)s") % {"person": person},
        lead=_(
            "For a lost password, or a link that reached the wrong person. The account and all earlier links stop "
            "opening this course. Work and grades stay."
        ),
        button=_("Disconnect the account"),
        danger=True,
    )
