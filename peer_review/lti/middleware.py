"""Lets the platform that launched a visitor frame this app's pages, and keeps their session alive in that frame."""

import re
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import resolve_url
from django.urls import reverse

from peer_review.domain.lti.platforms import ORIGIN
from peer_review.lti.cookies import PLAIN, partition
from peer_review.models.lti import LtiPlatform

# Holds the key of the platform that launched this browser, and a "p" if its cookies are partitioned.
COOKIE = "peer_review_frame"
POLICY = "Content-Security-Policy"


def remember_frame(request: HttpRequest, response: HttpResponseBase, platform: int, partitioned: bool) -> None:
    request.COOKIES[COOKIE] = value = f"{platform}{'p' if partitioned else ''}"
    age = settings.SESSION_COOKIE_AGE
    response.set_cookie(COOKIE, value, age, secure=request.is_secure(), httponly=True, samesite="Lax")


class FramingMiddleware:
    """List it first, so that it sees the cookies and headers that other middleware adds.

    It changes nothing on a host's own pages for a visitor who is not inside a platform's frame.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        launch = re.fullmatch(r"([0-9]{1,17})(p?)", request.COOKIES.get(COOKIE, ""))
        if launch and launch[2]:
            for cookie in response.cookies.values():
                # A login's plain cookie is there to find out whether plain cookies work.
                if not cookie.key.startswith(PLAIN):
                    partition(cookie)
        if request.resolver_match and "peer_review" in request.resolver_match.app_names:
            framed = request.headers.get("Sec-Fetch-Dest", "iframe") != "document"
            _set_framers(request, response, int(launch[1]) if launch and framed else None)
            if launch and request.headers.get("Sec-Fetch-Dest") == "iframe" and _asks_to_sign_in(response):
                # The sign-in page cannot be framed, and would be of no use to someone without an account.
                response["Location"] = reverse("peer_review:lti_ended")
        return response


def _asks_to_sign_in(response: HttpResponseBase) -> bool:
    return response.has_header("Location") and response["Location"].partition("?")[0] == resolve_url(settings.LOGIN_URL)


def _set_framers(request: HttpRequest, response: HttpResponseBase, launched_by: int | None) -> None:
    origins = getattr(request, "lti_framers", None)
    if origins is None and launched_by:
        platform = LtiPlatform.objects.filter(pk=launched_by, active=True).defer("key_set").first()
        origins = platform.origins if platform else None
    if origins:
        del response["X-Frame-Options"]
        allowed = [each for each in origins if each == "*" or ORIGIN.fullmatch(each)]
        _replace(response, "frame-ancestors", " ".join(["'self'", *allowed]))
    elif not response.has_header("X-Frame-Options") and "frame-ancestors" not in response.get(POLICY, ""):
        _replace(response, "frame-ancestors", "'self'")
    if getattr(request, "posts_to_platform", False):
        # Browsers apply it to redirects as well, and a platform may redirect its own form anywhere.
        _replace(response, "form-action", None)


def _replace(response: HttpResponseBase, directive: str, value: str | None) -> None:
    parts = [part.strip() for part in response.get(POLICY, "").split(";")]
    others = [part for part in parts if part and part.split()[0].lower() != directive]
    response[POLICY] = "; ".join([*others, *([f"{directive} {value}"] if value else [])])
