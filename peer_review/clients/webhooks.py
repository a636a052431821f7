"""Posting one message, signed as the Standard Webhooks specification says."""

import requests
from django.utils import timezone
from requests_hardened.ip_filter import InvalidIPAddress
from standardwebhooks import Webhook

from peer_review.clients.http import CONNECT_SECONDS, GuardedSession
from peer_review.models.webhooks import Problem

ANSWER_SECONDS = 15


def post_signed(url: str, secret: str, message_id: str, body: bytes) -> tuple[int | None, Problem | None]:
    """Return the answer's status and what went wrong. Errors are not kept as text, since that quotes the address."""
    now = timezone.now()
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body.decode()),
    }
    try:
        with GuardedSession() as session:
            # Streamed, so that the answer's body is never read, however large it is.
            answer = session.post(url, body, headers=headers, stream=True, timeout=(CONNECT_SECONDS, ANSWER_SECONDS))
    except InvalidIPAddress:
        return None, Problem.PRIVATE
    except requests.Timeout:
        return None, Problem.TIMEOUT
    except requests.exceptions.SSLError:
        return None, Problem.CERTIFICATE
    except (OSError, ValueError):
        return None, Problem.UNREACHABLE
    answer.close()
    return answer.status_code, None if 200 <= answer.status_code < 300 else Problem.STATUS
