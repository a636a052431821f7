"""Webhooks."""

from datetime import datetime
from typing import Annotated

from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from peer_review.api.endpoint import Call, answers
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.shapes import Input
from peer_review.domain.webhooks import subscriptions
from peer_review.domain.webhooks.delivery import resend
from peer_review.models.webhooks import URL_LENGTH, Delivery, DeliveryState, Event, Webhook


class NewWebhook(Input):
    url: Annotated[str, Meta(max_length=URL_LENGTH)]
    events: Annotated[list[Event], Meta(max_length=100, description="Leave it out for all events.")] = []


class WebhookInfo(Struct):
    id: int
    url: str
    events: list[Event]
    paused: Annotated[bool, Meta(description="Its token was revoked, or it answered 410. Subscribe again to resume.")]
    secret: Annotated[str | None, Meta(description="For checking signatures. Given once, when the webhook is made.")]


class DeliveryInfo(Struct):
    id: int
    message_id: Annotated[str, Meta(description="The `webhook-id` header.")]
    event: Event
    assignment: int
    state: DeliveryState
    attempts: int
    status_code: int | None
    problem: str | None
    created_at: datetime
    attempted_at: datetime | None
    next_attempt_at: datetime | None


def _show(webhook: Webhook, secret: str | None = None) -> WebhookInfo:
    return WebhookInfo(webhook.pk, webhook.url, webhook.events, webhook.is_paused, secret)


def _show_delivery(row: Delivery) -> DeliveryInfo:
    return DeliveryInfo(
        id=row.pk,
        message_id=row.header_id,
        event=Event(row.event),
        assignment=row.assignment_id,
        state=DeliveryState(row.state),
        attempts=row.attempts,
        status_code=row.status_code,
        problem=row.get_problem_display() or None,
        created_at=row.created_at,
        attempted_at=row.attempted_at,
        next_attempt_at=row.next_attempt_at,
    )


def _own(call: Call, webhook: int) -> Webhook:
    return get_object_or_404(call.token.owner.webhooks, pk=webhook)


def list_webhooks(call: Call, query: PageQuery) -> Page[WebhookInfo]:
    """List the webhooks of this token's course or platform."""
    return page_of(call, call.token.owner.webhooks.select_related("token"), query, _show)


@answers(201, 200)
def subscribe(call: Call, body: NewWebhook) -> WebhookInfo:
    """Subscribe an address to events.

    An address that is subscribed already keeps its secret, and its events unless you name others. It answers 200.
    """
    webhook, secret = subscriptions.subscribe(call.token.owner, body.url, body.events, by=call.by, token=call.token)
    call.status = 201 if secret else 200
    return _show(webhook, secret)


@answers(204)
def unsubscribe(call: Call, webhook: int) -> None:
    """Remove a webhook and its log."""
    subscriptions.unsubscribe(call.token.owner, _own(call, webhook), by=call.by)


def list_deliveries(call: Call, webhook: int, query: PageQuery) -> Page[DeliveryInfo]:
    """List a webhook's messages, the newest first."""
    return page_of(call, _own(call, webhook).deliveries.all(), query, _show_delivery, ("-pk",))


@answers(202)
def resend_delivery(call: Call, webhook: int, delivery: int) -> DeliveryInfo:
    """Send a message again, under the same id."""
    found = get_object_or_404(_own(call, webhook).deliveries, pk=delivery)
    resend(found)
    return _show_delivery(found)
