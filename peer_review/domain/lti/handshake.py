"""The OpenID Connect exchange, from a login request to a launch that can be believed."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from django.core import signing
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review.clients.lti import claims, messages
from peer_review.clients.lti.services import extended
from peer_review.clients.lti.transport import ServiceError
from peer_review.errors import Refused
from peer_review.models.lti import LtiNonce, LtiPlatform

SALT = "peer_review.lti.state"
LIFETIME = timedelta(minutes=10)
KEYS_FRESH = timedelta(hours=1)
KEYS_USABLE = timedelta(days=1)
# An unknown key id makes us ask again, but a stream of forged launches must not become a stream of requests.
KEYS_PAUSE = timedelta(seconds=5)


@dataclass(frozen=True)
class State:
    """What a login leaves for its launch. It travels signed, so that a login writes nothing."""

    platform: int
    nonce: str


def platform_for_login(issuer: str, client_id: str) -> LtiPlatform:
    found = LtiPlatform.objects.filter(issuer=claims.text(issuer))
    found = found.filter(client_id=claims.text(client_id)) if client_id else found
    candidates = list(found.filter(active=True)[:2])
    if not candidates and found.exists():
        raise _switched_off()
    if len(candidates) != 1:
        message = _("This LMS is not registered here. Give the site's operator its issuer and client id: %(ids)s")
        raise Refused(message % {"ids": f"{issuer[:200] or '–'}, {client_id[:100] or '–'}"})
    return candidates[0]


def authorisation_url(platform: LtiPlatform, login: Mapping[str, str], state: State, launch_url: str) -> str:
    return extended(
        platform.login_url,
        scope="openid",
        response_type="id_token",
        response_mode="form_post",
        prompt="none",
        client_id=platform.client_id,
        redirect_uri=launch_url,
        state=signing.dumps(asdict(state), salt=SALT),
        nonce=state.nonce,
        **{name: login[name] for name in ("login_hint", "lti_message_hint") if name in login},
    )


def read_state(signed: str) -> tuple[State, LtiPlatform]:
    try:
        state = State(**signing.loads(signed, salt=SALT, max_age=LIFETIME))
    except signing.SignatureExpired:
        raise Refused(_("This launch has expired, or the LMS's clock is wrong.")) from None
    except signing.BadSignature:
        raise Refused(_("This launch did not start from the LMS.")) from None
    if platform := LtiPlatform.objects.filter(pk=state.platform, active=True).first():
        return state, platform
    raise _switched_off()


def _switched_off() -> Refused:
    return Refused(_("The connection to this LMS has been switched off."))


def verify_launch(platform: LtiPlatform, state: State, token: str, own_hosts: set[str]) -> claims.Launch:
    """Check the token and use it up."""
    _refresh_keys(platform, messages.key_id(token))
    found = messages.verified_claims(token, platform)
    if found.get("nonce") != state.nonce:
        raise Refused(_("This launch did not start from the LMS."))
    if _host(found.get(claims.LTI + "target_link_uri")) not in own_hosts:
        raise Refused(_("This launch was meant for another tool."))
    _use_up(state.nonce)
    if (family := claims.family_of(found)) and family != platform.family:
        platform.family = family
        platform.save(update_fields=["family"])
    return claims.read_launch(platform, found)


def _host(url: object) -> str | None:
    try:
        return urlsplit(claims.address(url)).hostname
    except ValueError:
        return None


def _refresh_keys(platform: LtiPlatform, key_id: str) -> None:
    age = timezone.now() - platform.keys_fetched_at if platform.keys_fetched_at else timedelta.max
    known = any(key.get("kid") == key_id for key in platform.key_set)
    if age < (KEYS_FRESH if known else KEYS_PAUSE):
        return
    try:
        platform.key_set, platform.keys_fetched_at = messages.fetch_keys(platform), timezone.now()
    except ServiceError as error:
        if known and age < KEYS_USABLE:
            return
        raise Refused(_("The LMS's keys could not be fetched. %(why)s") % {"why": error.problem.label}) from None
    platform.save(update_fields=["key_set", "keys_fetched_at"])


def _use_up(nonce: str) -> None:
    try:
        with transaction.atomic():
            LtiNonce.objects.filter(used_at__lt=timezone.now() - 2 * LIFETIME).delete()
            LtiNonce.objects.create(value=nonce)
    except IntegrityError:
        raise Refused(_("This launch has been used already.")) from None
