"""What a platform needs in order to trust this site."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from peer_review.clients.lti.claims import address
from peer_review.domain.lti import platforms
from peer_review.domain.lti.keys import key_set
from peer_review.errors import Refused
from peer_review.lti.pages import platform_endpoint, referring_origin, show


@require_safe
def keys(request: HttpRequest) -> HttpResponse:
    return JsonResponse(key_set())


@platform_endpoint
def register(request: HttpRequest, token: str) -> HttpResponse:
    """Asks for a click first, so that a preview of the link in a mail or chat does not use it up."""
    # The platform is not known yet, and without the link's secret this page only says no.
    platforms.allow_framing(request, ["*"])
    invitation = platforms.invitation_for(token)
    configuration_url = address(request.GET.get("openid_configuration"))
    if not configuration_url:
        raise Refused(_("Paste this link into your LMS, where it asks for a dynamic registration address."))
    if request.method != "POST":
        return show(request, "register", invitation=invitation, seen_at=referring_origin(request))
    platform = platforms.accept_invitation(
        invitation,
        configuration_url,
        request.GET.get("registration_token", ""),
        platforms.tool_urls(request),
        request.POST.get("seen_at", ""),
    )
    return show(request, "registered", platform=platform)
