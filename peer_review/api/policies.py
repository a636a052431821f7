"""How REST framework authenticates, limits and answers our calls. None of it reads a host's REST_FRAMEWORK."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import msgspec
from django.contrib.auth.models import AnonymousUser
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from peer_review.conf import options
from peer_review.db import shared
from peer_review.domain.api_tokens.issuing import find_token
from peer_review.models.api_tokens import ApiToken
from peer_review.permissions import can_write

if TYPE_CHECKING:
    from rest_framework.views import APIView


def token_of(request: Request) -> ApiToken:
    assert isinstance(request.auth, ApiToken)
    return request.auth


class BearerToken(BaseAuthentication):
    """The only way in. A browser's session counts for nothing here."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiToken]:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed(_("Send a token, with the header Authorization: Bearer TOKEN."))
        token = find_token(secret.strip())
        if token is None:
            raise AuthenticationFailed(_("This token is unknown, or has been revoked."))
        return AnonymousUser(), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class WritesNeedFullToken(BasePermission):
    message = gettext_lazy("This token can only read.")

    def has_permission(self, request: Request, view: "APIView") -> bool:
        return request.method in SAFE_METHODS or can_write(token_of(request))


class TokenRate(SimpleRateThrottle):
    """REST framework would count in Django's cache, which by default each process has to itself."""

    key: str

    def get_rate(self) -> str:
        return options().API_RATE

    def allow_request(self, request: Request, view: "APIView") -> bool:
        self.key = f"api_rate.{token_of(request).digest[:24]}"
        calls, seconds = self.parse_rate(self.rate)
        return calls is None or seconds is None or shared.take_turn(self.key, calls, seconds)

    def wait(self) -> float:
        return shared.seconds_left(self.key)


class JsonRenderer(BaseRenderer):
    media_type, format, charset = "application/json", "json", None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else msgspec.json.encode(data)


class AlwaysJson(BaseContentNegotiation):
    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return JsonRenderer(), JsonRenderer.media_type
