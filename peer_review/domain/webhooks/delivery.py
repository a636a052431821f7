"""Recording events, and sending them until they arrive."""

import random
from datetime import timedelta
from typing import Any

from cryptography.fernet import InvalidToken
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from peer_review.domain import jobs
from peer_review.domain.webhooks.payloads import payload_of
from peer_review.models import Assignment
from peer_review.models.api_tokens import PlatformCourse
from peer_review.models.secrets import decrypt
from peer_review.models.webhooks import Delivery, Event, Problem, Webhook

MINUTE, HOUR = 60, 3600
# About three days in all, which outlasts a weekend.
PAUSES = (5, 30, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
KEPT_FOR = timedelta(days=30)
GONE = 410


def subscribers(assignment: Assignment, event: Event) -> list[Webhook]:
    platform = PlatformCourse.objects.filter(course=assignment.course_id).values("platform")
    webhooks = Webhook.objects.filter(Q(course=assignment.course_id) | Q(platform__in=platform))
    return [webhook for webhook in webhooks if event in webhook.events]


def announce(assignment: Assignment, event: Event, **cause: Any) -> None:
    """Call inside the transaction of the cause, so that both are kept or neither is."""
    for webhook in subscribers(assignment, event):
        _schedule(webhook.deliveries.create(assignment=assignment, event=event, **cause))


def _schedule(delivery: Delivery) -> None:
    # A receiver that is down must not hold up the ones that are not.
    priority = jobs.BACKGROUND if delivery.attempts else jobs.NORMAL
    jobs.enqueue(
        deliver,
        delivery.assignment.course_id,
        priority=priority,
        run_after=delivery.next_attempt_at,
        delivery_id=delivery.pk,
    )


@transaction.atomic
def resend(delivery: Delivery) -> None:
    """Send it now, under the same message id."""
    delivery.state, delivery.next_attempt_at = Delivery.State.PENDING, timezone.now()
    delivery.save(update_fields=["state", "next_attempt_at"])
    _schedule(delivery)


def _give_up(delivery_id: int) -> None:
    waiting = Delivery.objects.filter(pk=delivery_id, state=Delivery.State.PENDING)
    waiting.update(state=Delivery.State.FAILED, next_attempt_at=None)


@jobs.on_giving_up(_give_up)
def deliver(delivery_id: int) -> None:
    waiting = Delivery.objects.filter(pk=delivery_id, state=Delivery.State.PENDING)
    delivery = waiting.select_related("webhook__token", "assignment__course", "run", "entry").first()
    if delivery is None:
        return
    status, problem, wait = _attempt(delivery)
    now = timezone.now()
    if status == GONE:
        problem = Problem.GONE
        Webhook.objects.filter(pk=delivery.webhook_id).update(gone=True)
    again = problem and problem not in (Problem.PAUSED, Problem.GONE) and delivery.attempts < len(PAUSES)
    # The jitter keeps messages that failed together from coming back together.
    due = now + timedelta(seconds=max(PAUSES[delivery.attempts], wait) * random.uniform(1, 1.2)) if again else None
    state = Delivery.State.PENDING if again else Delivery.State.FAILED if problem else Delivery.State.DELIVERED
    delivery.attempts, delivery.next_attempt_at = delivery.attempts + 1, due
    with transaction.atomic():
        noted = waiting.update(
            state=state,
            attempts=delivery.attempts,
            next_attempt_at=due,
            attempted_at=now,
            status_code=status,
            problem=problem or "",
        )
        if noted and again:
            _schedule(delivery)
    delivery.webhook.deliveries.filter(created_at__lt=now - KEPT_FOR).exclude(state=Delivery.State.PENDING).delete()


def _attempt(delivery: Delivery) -> tuple[int | None, Problem | None, int]:
    # Every process loads this module at its start, and few of them send anything.
    from peer_review.clients.webhooks import post_signed

    webhook = delivery.webhook
    if webhook.is_paused:
        return None, Problem.GONE if webhook.gone else Problem.PAUSED, 0
    try:
        secret = decrypt(webhook.encrypted_secret)
    except InvalidToken:
        return None, Problem.SECRET, 0
    return post_signed(webhook.url, secret, delivery.header_id, payload_of(delivery))
