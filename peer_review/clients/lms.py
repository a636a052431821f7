"""What the pulls from learning platforms share: patient requests, plain errors, and the shape of their result."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests
from django.utils.translation import gettext as _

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
# In place of an aspect's id, for a comment on the work as a whole.
OVERALL = ""


class LmsError(InputError):
    """Its message never holds the token."""


class Aspect(msgspec.Struct):
    """A criterion, scored from 0. Its `id` is the platform's, and outlasts a change of title."""

    id: str
    title: str
    high: float
    weight: float = 1


class Person(msgspec.Struct):
    user: str  # The LMS's own id, which is what tells people apart.
    id: str | None  # What a roster from the platform's gradebook would call them.
    name: str | None
    email: str | None


class PeerReview(msgspec.Struct):
    submission: str
    user: str
    scores: dict[str, float]  # By aspect
    comments: dict[str, str]


class Pulled(msgspec.Struct):
    key: str  # The same for every pull of this assignment.
    title: str
    aspects: list[Aspect]
    authors: dict[str, list[str]]  # Each submission's users, also for work that nobody has reviewed.
    reviews: list[PeerReview]
    people: list[Person]  # The students who are in the course now.
    notes: list[str]


def checked(pulled: Pulled) -> Pulled:
    """Refuse what is meaningless, and leave out scores off their scale, since one slip must not block the class."""
    pulled = msgspec.json.decode(msgspec.json.encode(pulled), type=Pulled)
    pulled.key, pulled.title = pulled.key[-255:], pulled.title[:255]
    aspects, names = {one.id: one for one in pulled.aspects}, {one.user: one.name for one in pulled.people}
    message = _("%(rater)s gave %(score)g for “%(name)s”, which is off its scale. It was left out.")
    for review in pulled.reviews:
        for aspect, score in [(aspects[id_], score) for id_, score in review.scores.items()]:
            if not 0 <= score <= aspect.high:
                del review.scores[aspect.id]
                rater = names.get(review.user) or review.user
                pulled.notes.append(message % {"rater": rater, "score": score, "name": aspect.title})
    if not any(review.scores for review in pulled.reviews):
        raise no_scores(pulled.title)
    return pulled


def no_scores(title: str) -> LmsError:
    return LmsError(_("“%(title)s” has no scored peer reviews yet.") % {"title": title})


def one_line(text: str) -> str:
    return " ".join(text.split())[:90]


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
        raise LmsError(_("The LMS is too busy to answer. Try again in a few minutes."))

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
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, ArithmeticError):
        raise LmsError(_("The answer was not one that this LMS gives. Check the address.")) from None


def too_much() -> LmsError:
    return LmsError(_("The LMS sent more than can be taken in one pull, or took too long."))


def _no_answer(cause: str) -> str:
    return {
        "private": _("That address is on a private network. This site's operator must allow it first."),
        "certificate": _(
            "The LMS's security certificate is not trusted. "
            "If your campus issues its own, this site's operator must add its authority."
        ),
        "proxy": _("This site's proxy could not be reached, or refused the address."),
    }.get(cause, _("The LMS could not be reached. Check the address."))


def _refusal(status: int) -> str:
    if status == 401:
        return _("The LMS did not accept the token. It may have expired, or lack a teacher's rights.")
    if status == 403:
        return _("The token's owner may not see this. Use the token of a teacher in that course.")
    if status == 404:
        return _("The LMS has no such course or assignment. Check the address.")
    if 300 <= status < 400:
        return _("The LMS has moved to another address. Open it in a browser, and use the address shown there.")
    return _("The LMS answered with error %(status)s.") % {"status": status}
