"""Registering platforms, and the addresses that they need."""

import re
import secrets
from datetime import timedelta
from hashlib import sha256

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review.clients.lti import registration
from peer_review.clients.lti.transport import ServiceError
from peer_review.conf import options
from peer_review.domain.lti import passback
from peer_review.errors import Refused
from peer_review.models.lti import LtiInvitation, LtiPlatform

INVITATION_DAYS = 7
# Nothing that could end a directive of the content security policy.
ORIGIN = re.compile(r"https?://(\*\.)?[a-z0-9][a-z0-9.-]*(:\d{1,5})?")


def site_address(request: HttpRequest, name: str, *arguments: str) -> str:
    path = reverse(f"peer_review:{name}", args=arguments)
    return options().SITE_URL.rstrip("/") + path if options().SITE_URL else request.build_absolute_uri(path)


def tool_urls(request: HttpRequest) -> registration.ToolUrls:
    names = ("lti_login", "lti_launch", "lti_deep_link", "lti_keys")
    return registration.ToolUrls(*(site_address(request, name) for name in names))


def allow_framing(request: HttpRequest, origins: list[str]) -> None:
    """Have the middleware let these sites, and no other, frame the response."""
    request.lti_framers = origins  # type: ignore[attr-defined]


def save_platform(platform: LtiPlatform) -> None:
    # Its keys may be at another address now.
    platform.key_set, platform.keys_fetched_at = [], None
    try:
        with transaction.atomic():
            platform.save()
            if platform.active:
                passback.resume(platform)
    except IntegrityError:
        raise Refused(_("This issuer and client id are registered already.")) from None


def invite(name: str) -> str:
    """The secret of a link with which one platform can register itself."""
    secret, now = secrets.token_urlsafe(32), timezone.now()
    LtiInvitation.objects.filter(expires_at__lt=now).delete()
    LtiInvitation.objects.create(digest=_digest(secret), name=name, expires_at=now + timedelta(days=INVITATION_DAYS))
    return secret


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def open_invitations() -> QuerySet[LtiInvitation]:
    return LtiInvitation.objects.filter(expires_at__gt=timezone.now())


def invitation_for(secret: str) -> LtiInvitation:
    if invitation := open_invitations().filter(digest=_digest(secret)).first():
        return invitation
    raise _used_up()


def _used_up() -> Refused:
    return Refused(_("This registration link has been used or has expired. Ask the site's operator for a new one."))


def accept_invitation(
    invitation: LtiInvitation, configuration_url: str, token: str, urls: registration.ToolUrls, seen_at: str
) -> LtiPlatform:
    """`seen_at` is the origin of the administrator's page: hosted Canvas names its own domain nowhere else."""
    try:
        platform = registration.register(configuration_url, token, urls)
    except ServiceError as error:
        raise Refused(f"{error.problem.label} {error.detail}") from None
    platform.name = invitation.name
    platform.extra_origins = [seen_at] if ORIGIN.fullmatch(seen_at) and seen_at not in platform.origins else []
    with transaction.atomic():
        if not LtiInvitation.objects.filter(pk=invitation.pk).delete()[0]:
            raise _used_up()
        save_platform(platform)
    return platform
