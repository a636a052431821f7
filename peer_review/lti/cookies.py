"""Cookies that work inside another site's frame.

Browsers that block third-party cookies still keep partitioned ones, in a jar that only this frame in this LMS can
open. Ordinary cookies are used wherever they work, so that the two kinds never meet under one name.
"""

import secrets
from hashlib import sha256
from http.cookies import Morsel

from django.http import HttpRequest, HttpResponseBase

from peer_review.domain.lti.handshake import LIFETIME

PLAIN, PARTITIONED = "peer_review_launch_", "peer_review_framed_launch_"


def partition(cookie: "Morsel[str]") -> None:
    # Python has no attribute for it before 3.14.
    cookie["samesite"], cookie["secure"] = "None; Partitioned", True


def new_secret() -> tuple[str, str]:
    """A secret for the browser, and the nonce that stands for it in addresses and tokens."""
    secret = secrets.token_urlsafe(24)
    return secret, _nonce(secret)


def _nonce(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()[:40]


def _name(kind: str, nonce: str) -> str:
    """Named after the launch, since a page can hold several at once."""
    return kind + nonce[:12]


def offer(request: HttpRequest, response: HttpResponseBase, secret: str) -> None:
    """Set the secret in both kinds of cookie, to see which comes back."""
    for kind in (PLAIN, PARTITIONED):
        name = _name(kind, _nonce(secret))
        response.set_cookie(name, secret, LIFETIME, secure=request.is_secure(), httponly=True, samesite="Lax")
    partition(response.cookies[name])


def kept(request: HttpRequest, nonce: str) -> str | None:
    """The kind of cookie in which this browser holds the launch's secret."""
    for kind in (PLAIN, PARTITIONED):
        secret = request.COOKIES.get(_name(kind, nonce))
        if secret and _nonce(secret) == nonce:
            return kind
    return None


def withdraw(response: HttpResponseBase, nonce: str) -> None:
    response.delete_cookie(_name(PLAIN, nonce), samesite="Lax")
    response.delete_cookie(_name(PARTITIONED, nonce))
    partition(response.cookies[_name(PARTITIONED, nonce)])
