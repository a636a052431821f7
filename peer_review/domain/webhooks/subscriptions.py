"""Adding and removing webhooks."""

import secrets
from base64 import b64encode
from collections.abc import Collection
from urllib.parse import urlsplit

from django.db import transaction
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.conf import options
from peer_review.domain.api_tokens.issuing import record
from peer_review.errors import Refused
from peer_review.models import Actor
from peer_review.models.api_tokens import ApiToken, Owner
from peer_review.models.secrets import encrypt
from peer_review.models.webhooks import Event, Webhook

MAX_WEBHOOKS = 20


@transaction.atomic
def subscribe(
    owner: Owner, url: str, events: Collection[str], *, by: Actor, token: ApiToken | None = None
) -> tuple[Webhook, str | None]:
    """Return the webhook and its new secret. A known address takes these events and token, and keeps its secret."""
    _check_address(url)
    type(owner).objects.select_for_update(no_key=True).get(pk=owner.pk)
    chosen = [event for event in Event.values if event in events]
    if known := owner.webhooks.filter(url=url).first():
        known.events, known.token = chosen, token
        known.save(update_fields=["events", "token"])
        return known, None
    if owner.webhooks.count() >= MAX_WEBHOOKS:
        raise Refused(_("There are %(most)s webhooks already. Remove one first.") % {"most": MAX_WEBHOOKS})
    secret = "whsec_" + b64encode(secrets.token_bytes(32)).decode()
    webhook = owner.webhooks.create(url=url, events=chosen, token=token, encrypted_secret=encrypt(secret))
    record("add_webhook", owner, by, webhook=webhook.pk)
    return webhook, secret


@transaction.atomic
def unsubscribe(owner: Owner, webhook: Webhook, *, by: Actor) -> None:
    record("remove_webhook", owner, by, webhook=webhook.pk)
    webhook.delete()


def _check_address(url: str) -> None:
    """Where a name points can change, so private addresses are refused when sending and not here."""
    try:
        parts = urlsplit(url)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        whole = False
    if not whole or " " in url:
        raise InputError(_("Give a whole web address, such as https://example.org/hooks."))
    if "@" in parts.netloc:
        raise InputError(_("The address must not hold a name or password. Check each message's signature instead."))
    if parts.scheme == "http" and parts.hostname not in {host.lower() for host in options().ALLOWED_PRIVATE_HOSTS}:
        raise InputError(_("Messages carry grades, so use https, or ask a site operator to allow this host."))
