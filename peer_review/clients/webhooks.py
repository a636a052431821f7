"""Posting one message, signed as the Standard Webhooks specification says."""

from django.utils import timezone
from standardwebhooks import Webhook

from peer_review.clients.http import CONNECT_SECONDS, GuardedSession, cause_of, retry_after
from peer_review.models.webhooks import Problem

ANSWER_SECONDS = 15
MAX_WAIT_SECONDS = 24 * 3600


def post_signed(url: str, secret: str, message_id: str, body: bytes) -> tuple[int | None, Problem | None, int]:
    """Return the answer's status, what went wrong, and how many seconds the receiver asks us to wait."""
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
    except (OSError, ValueError) as error:
        return None, Problem(cause_of(error)), 0
    answer.close()
    problem = None if 200 <= answer.status_code < 300 else Problem.STATUS
    return answer.status_code, problem, retry_after(answer, MAX_WAIT_SECONDS)
