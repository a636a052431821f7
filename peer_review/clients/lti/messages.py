"""Signed messages: the launches that come in, and the deep linking answers that go out."""

import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

import jwt
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from django.utils.translation import gettext as _
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException
from pylti1p3.lineitem import LineItem, TLineItem
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.registration import Registration

from peer_review.clients.lti.claims import LTI, Claims, listed, text
from peer_review.clients.lti.transport import Transport
from peer_review.errors import Refused
from peer_review.models.lti import LtiPlatform

ALGORITHMS = ("RS256", "RS384", "RS512")
CLOCK_SKEW_SECONDS = 60
MAX_TOKEN_LENGTH = 100_000
MESSAGE_TYPES = ("LtiResourceLinkRequest", "LtiDeepLinkingRequest")


@dataclass(frozen=True)
class KeyPair:
    private_pem: str
    public_pem: str


@lru_cache(maxsize=2)
def _loaded(private_pem: str) -> Any:
    """Reading a key checks it, which costs far more than signing with it."""
    return load_pem_private_key(private_pem.encode(), None)


def public_jwk(public_pem: str) -> dict[str, Any]:
    return dict(Registration.get_jwk(public_pem))


def registration(platform: LtiPlatform, key: KeyPair) -> Any:
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_token_url(platform.token_url)
        .set_auth_audience(platform.token_audience)
        .set_tool_private_key(_loaded(key.private_pem))
        .set_tool_public_key(key.public_pem)
    )


def fetch_keys(platform: LtiPlatform) -> list[dict[str, Any]]:
    with Transport() as transport:
        keys = transport.json_object("GET", platform.keys_url, headers={"Accept": "application/json"}).get("keys")
    return [key for key in keys if isinstance(key, dict)] if isinstance(keys, list) else []


def key_id(token: str) -> str:
    try:
        header = jwt.get_unverified_header(token) if len(token) <= MAX_TOKEN_LENGTH else {}
    except jwt.InvalidTokenError:
        header = {}
    if header.get("alg") not in ALGORITHMS or not header.get("kid"):
        raise _wrongly_signed()
    return str(header["kid"])


def _wrongly_signed() -> Refused:
    return Refused(_("This launch was not signed by the LMS that it claims to come from."))


class _Message(MessageLaunch[Any, Any, Any, Any]):
    """The library's checks of signature and content. Its state, nonce and audience checks fall short."""

    def __init__(self, token: str, platform: LtiPlatform) -> None:
        super().__init__(None, None, session_service=False, cookie_service=False, requests_session=Transport())
        self._token = token
        self._registration = Registration().set_key_set({"keys": platform.key_set})
        self.set_auto_validation(False)
        # It allows for no difference between clocks.
        self.set_jwt_verify_options(
            {"verify_aud": False, "verify_exp": False, "verify_iat": False, "verify_nbf": False}
        )

    def _get_request_param(self, key: str) -> str:
        return self._token


def verified_claims(token: str, platform: LtiPlatform) -> Claims:
    """The claims of a token that the platform signed, for this tool, just now."""
    message = _Message(token, platform)
    try:
        message.validate_jwt_format().validate_jwt_signature()
    except (LtiException, jwt.PyJWTError):
        raise _wrongly_signed() from None
    claims: Claims = dict(message.get_launch_data())
    _check_times(claims)
    _check_addressee(claims, platform)
    if claims.get(LTI + "message_type") not in MESSAGE_TYPES:
        raise Refused(_("This tool does not handle that kind of launch."))
    try:
        message.validate_message()
    except (LtiException, AttributeError) as error:
        raise Refused(_("The LMS left something out of this launch: %(what)s") % {"what": error}) from None
    return claims


def _check_times(claims: Claims) -> None:
    now, ends, starts = time.time(), claims.get("exp"), claims.get("nbf", claims.get("iat"))
    timed = isinstance(ends, int | float) and isinstance(starts, int | float)
    if not (timed and starts - CLOCK_SKEW_SECONDS <= now <= ends + CLOCK_SKEW_SECONDS):  # type: ignore[operator]
        raise Refused(_("This launch has expired, or the LMS's clock is wrong."))


def _check_addressee(claims: Claims, platform: LtiPlatform) -> None:
    audience = listed(claims.get("aud"))
    # Among several audiences, `azp` must say which one the token was issued to.
    party = text(claims.get("azp")) or (audience[0] if len(audience) == 1 else "")
    if claims.get("iss") != platform.issuer or platform.client_id not in audience or party != platform.client_id:
        raise Refused(_("This launch was meant for another tool."))
    deployment = text(claims.get(LTI + "deployment_id"))
    if not deployment or (platform.deployment_ids and deployment not in platform.deployment_ids):
        message = _("The deployment “%(id)s” is not registered here. This site's operator can add it.")
        raise Refused(message % {"id": deployment[:100]})


@dataclass(frozen=True)
class Link:
    """`custom` comes back with each launch. With a `line_item` the link gets a column in the gradebook."""

    url: str
    title: str
    custom: dict[str, str]
    line_item: dict[str, Any] | None


def deep_link_answer(platform: LtiPlatform, key: KeyPair, deployment_id: str, data: Any, chosen: Link) -> str:
    link = DeepLinkResource().set_url(chosen.url).set_title(chosen.title).set_custom_params(chosen.custom)
    if chosen.line_item:
        link.set_lineitem(LineItem(cast(TLineItem, chosen.line_item)))
    answer: Any = DeepLink(registration(platform, key), deployment_id, {"data": data})
    claims = answer.get_message_jwt([link])
    return str(answer.encode_jwt({name: value for name, value in claims.items() if value is not None}))
