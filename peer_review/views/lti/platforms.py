"""The operator's pages: platforms, registration links and keys."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peer_review.clients.lms import LmsError, check_address
from peer_review.domain.lti import diagnosis, keys, platforms
from peer_review.models.lti import URL_LENGTH, LtiPlatform
from peer_review.views.access import operator_view, page, showing_errors, submitted
from peer_review.views.forms import Form, posted_key

MAX_COURSES_OFFERED = 100


class AddressField(forms.URLField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=URL_LENGTH, assume_scheme="https", **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            check_address(value)
        except LmsError as error:
            raise forms.ValidationError(str(error)) from None


class ListField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=4000, **options)

    def prepare_value(self, value: Any) -> Any:
        return " ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return list(dict.fromkeys(super().clean(value).replace(",", " ").split()))


class InvitationForm(Form):
    name = forms.CharField(label=gettext_lazy("Name of the LMS"), max_length=100)


class PlatformForm(InvitationForm):
    issuer = forms.CharField(
        label=gettext_lazy("Issuer"), help_text=gettext_lazy("Moodle calls it the platform ID."), max_length=200
    )
    client_id = forms.CharField(label=gettext_lazy("Client id"), max_length=255)
    deployment_ids = ListField(
        label=gettext_lazy("Deployment ids"),
        help_text=gettext_lazy(
            "Separate them with spaces. Leave this empty to accept every deployment of this client."
        ),
    )
    login_url = AddressField(label=gettext_lazy("Authentication request address"))
    token_url = AddressField(label=gettext_lazy("Access token address"))
    keys_url = AddressField(label=gettext_lazy("Public key set address"))
    extra_origins = ListField(
        label=gettext_lazy("Other sites that show it in a frame"),
        help_text=gettext_lazy(
            "Where people open the LMS, if that is not the issuer's site: https://school.instructure.com, "
            "or Open edX's Studio and learning sites."
        ),
    )
    token_audience = forms.CharField(
        label=gettext_lazy("Token audience"),
        help_text=gettext_lazy("Only if the LMS gives one, as Brightspace does."),
        max_length=URL_LENGTH,
        required=False,
    )
    locked_id_numbers = forms.BooleanField(
        label=gettext_lazy("Moodle only: students cannot edit their own ID number"),
        help_text=gettext_lazy("The ID number is then used to match students to imported ratings."),
        required=False,
    )
    active = forms.BooleanField(label=gettext_lazy("Accept launches and send grades"), required=False)

    def clean_extra_origins(self) -> list[str]:
        origins = []
        for given in self.cleaned_data["extra_origins"]:
            found = platforms.ORIGIN.match(given.lower())
            if not found or given[found.end() :][:1] not in ("", "/"):
                raise forms.ValidationError(_("“%(text)s” is not the address of a site.") % {"text": given[:80]})
            origins.append(found[0])
        return origins


@operator_view
def overview(request: HttpRequest) -> HttpResponse:
    form, link = InvitationForm(*submitted(request)), None
    if form.is_valid():
        link = platforms.site_address(request, "lti_register", platforms.invite(form.cleaned_data["name"]))
    urls = platforms.tool_urls(request)
    return page(
        request,
        "lti/platforms",
        platforms=LtiPlatform.objects.defer("key_set").order_by("name", "pk"),
        invitations=platforms.open_invitations().order_by("expires_at"),
        form=form,
        link=link,
        days=platforms.INVITATION_DAYS,
        urls=urls,
        insecure=urlsplit(urls.launch).scheme != "https",
        keys=keys.published_keys(),
    )


@operator_view
def edit(request: HttpRequest, platform: int | None = None) -> HttpResponse:
    row = LtiPlatform() if platform is None else get_object_or_404(LtiPlatform, pk=platform)
    form = PlatformForm(*submitted(request), initial=forms.model_to_dict(row))
    # People are known by issuer and subject, so another issuer would make strangers of them all.
    form.fields["issuer"].disabled = bool(row.pk) and row.contexts.exists()
    if form.is_valid():
        for name, value in form.cleaned_data.items():
            setattr(row, name, value)
        with showing_errors(request, form):
            platforms.save_platform(row)
            messages.success(request, _("Saved."))
            return redirect("peer_review:lti_platforms")
    return page(request, "form", form=form, heading=row.name or _("Register an LMS"), button=_("Save"))


@operator_view
def try_connection(request: HttpRequest, platform: int) -> HttpResponse:
    row = get_object_or_404(LtiPlatform, pk=platform)
    contexts = list(row.contexts.select_related("course").order_by("-pk")[:MAX_COURSES_OFFERED])
    key = posted_key(request, "context") if "context" in request.POST else None
    chosen = next((one for one in contexts if one.pk == key), contexts[0] if contexts else None)
    findings = diagnosis.try_connection(row, chosen) if request.method == "POST" else []
    return page(request, "lti/test", platform=row, contexts=contexts, chosen=chosen, findings=findings)


@operator_view
@require_POST
def cancel_invitation(request: HttpRequest, invitation: int) -> HttpResponse:
    platforms.open_invitations().filter(pk=invitation).delete()
    return redirect("peer_review:lti_platforms")


@operator_view
@require_POST
def rotate(request: HttpRequest) -> HttpResponse:
    at_once = "at_once" in request.POST
    keys.rotate_keys(at_once=at_once)
    done = _("The old keys are withdrawn.") if at_once else _("A new key is published. It starts signing in an hour.")
    messages.success(request, done)
    return redirect("peer_review:lti_platforms")
