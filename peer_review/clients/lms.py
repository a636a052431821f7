"""What the pulls from learning platforms share: patient requests, plain errors, and the shape of their result."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import polars as pl
import requests
from django.utils.translation import gettext as _

from consensus_grading import Rubric
from consensus_grading.errors import InputError
from peer_review.clients.http import CONNECT_SECONDS, GuardedSession, cause_of, retry_after
from peer_review.conf import options

ATTEMPTS = 6
# Canvas sends all of a rubric's assessments in one answer.
TIMEOUT = (CONNECT_SECONDS, 120)
LONGEST_WAIT_SECONDS = 60
MAX_ANSWER_BYTES = 100 << 20
MAX_PAGES = 2_000
MAX_SECONDS = 1_800
_REVIEW = dict.fromkeys(("submission", "rater", "author", "criterion", "comment"), pl.String) | {"score": pl.Float64}
_PERSON = dict.fromkeys(("id", "name", "email", "user"), pl.String)


class LmsError(InputError):
    """Its message never holds the token."""


@dataclass(frozen=True)
class Pulled:
    key: str  # The same for every pull of this assignment.
    title: str
    rubric: Rubric
    ratings: pl.DataFrame  # submission, rater, author, criterion, comment, score
    roster: pl.DataFrame  # id, which the ratings use; name; email; and user, the platform's own id.
    notes: Sequence[str]


def pulled(
    key: str,
    title: str,
    rubric: Rubric,
    ratings: list[dict[str, Any]],
    people: list[dict[str, Any]],
    notes: Sequence[str],
) -> Pulled:
    if not any(rating.get("score") is not None for rating in ratings):
        raise LmsError(_("“%(title)s” has no scored peer reviews yet.") % {"title": title})
    return Pulled(key[-255:], title[:255], rubric, pl.DataFrame(ratings, _REVIEW), pl.DataFrame(people, _PERSON), notes)


def told_apart(people: dict[int, dict[str, Any]], platform: str) -> dict[int, dict[str, Any]]:
    """Users who share an id, as Moodle allows, would become one student with one grade."""
    uses = Counter(person["id"] for person in people.values())
    return {user: one | {"id": f"{platform}-{user}"} if uses[one["id"]] > 1 else one for user, one in people.items()}


def check_address(address: str) -> None:
    """A token may travel unencrypted only to a host that the operator has named."""
    parts = urlsplit(address)
    trusted = parts.hostname in {host.lower() for host in options().ALLOWED_PRIVATE_HOSTS}
    if parts.username or not (parts.scheme == "https" or (parts.scheme == "http" and trusted)):
        raise LmsError(_("The address must start with https://, and hold no name or password."))


class Connection:
    """Sends one request at a time, as Canvas asks, and waits when it is told to slow down."""

    def __init__(self, session: GuardedSession) -> None:
        self._session = session
        self._deadline = time.monotonic() + MAX_SECONDS

    def call(self, method: str, url: str, **arguments: Any) -> tuple[Any, requests.Response]:
        """The answer as JSON, and the response for its headers."""
        for attempt in range(ATTEMPTS):
            try:
                with self._session.request(method, url, stream=True, timeout=TIMEOUT, **arguments) as response:
                    body = self._read(response)
            except OSError as error:
                if attempt or cause_of(error) in ("private", "certificate"):
                    raise LmsError(_no_answer(cause_of(error))) from None
                continue
            if response.status_code == 200:
                return json.loads(body), response
            throttled = response.status_code == 403 and b"Rate Limit Exceeded" in body
            if not throttled and response.status_code not in (429, 502, 503, 504):
                raise LmsError(_refusal(response.status_code))
            if attempt + 1 < ATTEMPTS:
                time.sleep(retry_after(response, LONGEST_WAIT_SECONDS) or 2**attempt)
        raise LmsError(_("The platform is too busy to answer. Try again in a few minutes."))

    def _read(self, response: requests.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(1 << 14):
            body += chunk
            if len(body) > MAX_ANSWER_BYTES or time.monotonic() > self._deadline:
                raise too_much()
        return bytes(body)


@contextmanager
def connect(address: str) -> Iterator[Connection]:
    """Also explains an answer that has another shape than the platform's."""
    check_address(address)
    try:
        with GuardedSession() as session:
            yield Connection(session)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, pl.exceptions.PolarsError):
        raise LmsError(_("The answer was not one that this platform gives. Check the address.")) from None


def too_much() -> LmsError:
    return LmsError(_("The platform sent more than can be taken in one pull, or took too long."))


def _no_answer(cause: str) -> str:
    return {
        "private": _("That address is on a private network. This site's operator must allow it first."),
        "certificate": _(
            "The platform's security certificate is not trusted. "
            "If your campus issues its own, this site's operator must add its authority."
        ),
        "proxy": _("This site's proxy could not be reached, or refused the address."),
    }.get(cause, _("The platform could not be reached. Check the address."))


def _refusal(status: int) -> str:
    if status == 401:
        return _("The platform did not accept the token. It may have expired, or lack a teacher's rights.")
    if status == 403:
        return _("The token's owner may not see this. Use the token of a teacher in that course.")
    if status == 404:
        return _("The platform has no such course or assignment. Check the address.")
    if 300 <= status < 400:
        return _("The platform has moved to another address. Open it in a browser, and use the address shown there.")
    return _("The platform answered with error %(status)s.") % {"status": status}
