"""What the pages of a launch share."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from peer_review.domain.lti.platforms import allow_framing
from peer_review.errors import Refused
from peer_review.models.lti import LtiPlatform

View = Callable[..., HttpResponse]


def show(request: HttpRequest, template: str, /, *, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, f"peer_review/lti/{template}.html", context, status=status)


def referring_origin(request: HttpRequest) -> str:
    try:
        parts = urlsplit(request.headers.get("Referer", "").lower())
    except ValueError:
        return ""
    return f"{parts.scheme}://{parts.netloc}" if parts.netloc else ""


def platform_endpoint(view: View) -> View:
    """A view that another site posts to, so that signatures stand in for a CSRF token. A refusal becomes a page."""

    @wraps(view)
    def refusing(request: HttpRequest, **named: Any) -> HttpResponse:
        try:
            return view(request, **named)
        except Refused as refusal:
            if not hasattr(request, "lti_framers"):
                # The launch did not say who sent it, but a registered platform should still be able to show why.
                seen = referring_origin(request)
                platforms = LtiPlatform.objects.defer("key_set")
                allow_framing(request, next((one.origins for one in platforms if seen in one.origins), []))
            return show(request, "refused", status=400, reason=refusal)

    return csrf_exempt(never_cache(refusing))
