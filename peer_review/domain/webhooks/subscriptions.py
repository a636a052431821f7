"""Adding, changing and removing webhooks."""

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
    """Return the webhook and its new secret. No `events` means all of them.

    A token that posts a known address takes it over, as when tokens are changed. It keeps its secret, and its events
    unless others are named.
    """
    _check_address(url)
    type(owner).objects.select_for_update(no_key=True).get(pk=owner.pk)
    if known := owner.webhooks.filter(url=url).first():
        if token is None:
            raise Refused(_("That address has a webhook already. To change its events, open it in the list above."))
        known.token = token
        change_events(owner, known, events or known.events, by=by)
        resume(owner, known, by=by)
        return known, None
    if owner.webhooks.count() >= MAX_WEBHOOKS:
        raise Refused(_("There are %(most)s webhooks already. Remove one first.") % {"most": MAX_WEBHOOKS})
    secret = "whsec_" + b64encode(secrets.token_bytes(32)).decode()
    webhook = owner.webhooks.create(
        url=url, events=_in_order(events or Event.values), token=token, encrypted_secret=encrypt(secret)
    )
    record("add_webhook", owner, by, webhook=webhook.pk)
    return webhook, secret


def _in_order(events: Collection[str]) -> list[str]:
    return [event for event in Event.values if event in events]


@transaction.atomic
def change_events(owner: Owner, webhook: Webhook, events: Collection[str], *, by: Actor) -> None:
    if webhook.events != _in_order(events):
        webhook.events = _in_order(events)
        webhook.save(update_fields=["events"])
        record("change_webhook", owner, by, webhook=webhook.pk)


@transaction.atomic
def resume(owner: Owner, webhook: Webhook, *, by: Actor) -> None:
    """End a pause. A webhook whose token was revoked then belongs to no token."""
    if webhook.is_paused:
        record("resume_webhook", owner, by, webhook=webhook.pk)
    if webhook.token and webhook.token.revoked_at:
        webhook.token = None
    webhook.gone = False
    webhook.save(update_fields=["token", "gone"])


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
