"""A platform's gradebook (AGS) and roster (NRPS)."""

import json
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlencode, urlsplit

from pylti1p3.exception import LtiException
from pylti1p3.service_connector import ServiceConnector

from peer_review.clients.lms import MAX_PAGES, LmsError, connect
from peer_review.clients.lti.claims import Member, address, roster_member, text
from peer_review.clients.lti.messages import KeyPair, registration
from peer_review.clients.lti.transport import ServiceError, Transport
from peer_review.clients.moodle_forms import plain_text
from peer_review.models import Role
from peer_review.models.lti import LtiPlatform, Problem, origin

_GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
SCORE, RESULTS, COLUMNS, READ_COLUMNS = (
    _GRADES + name for name in ("score", "result.readonly", "lineitem", "lineitem.readonly")
)
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_MEDIA = "application/vnd.ims.lis.v2.{}+json"
ROSTER_MEDIA = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
COLUMNS_MEDIA = _MEDIA.format("lineitemcontainer")
ROSTER_PAGE = 500

# Tokens and when they expire. They stay in this process, out of any shared cache.
_tokens: dict[str, tuple[str, float]] = {}


@dataclass(frozen=True)
class Recorded:
    """What the gradebook holds for a student. `share` is of the column's maximum."""

    share: float | None = None
    comment: str = ""


def extended(url: str, path: str = "", **query: Any) -> str:
    """Moodle's addresses end in a query, which must stay behind the path."""
    parts = urlsplit(url)
    return parts._replace(
        path=parts.path.rstrip("/") + path if path else parts.path,
        query="&".join(filter(None, [parts.query, urlencode(query)])),
    ).geturl()


class _Connector(ServiceConnector):
    def _scope_key(self, scopes: Iterable[str]) -> str:
        """The library's key leaves out the client, and so hands one registration's token to another."""
        known = self._registration
        return json.dumps([known.get_issuer(), known.get_client_id(), known.get_auth_token_url(), *scopes])

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, expires = _tokens.get(scope_key, (None, 0))
        return token if time.time() < expires else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        _tokens[scope_key] = access_token, time.time() + float(expires_in or 3600) * 0.9

    def forget_token(self, scope: str) -> None:
        _tokens.pop(self._scope_key([scope]), None)

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            return str(super().get_access_token(scopes))
        except ServiceError as error:
            if error.may_pass or error.problem == Problem.ADDRESS:
                raise
            raise ServiceError(Problem.TOKEN, error.detail) from None


class Services:
    def __init__(self, platform: LtiPlatform, key: KeyPair, transport: Transport) -> None:
        self._platform, self._transport = platform, transport
        self._connector = _Connector(registration(platform, key), transport)
        self._doubted: set[str] = set()

    def _authorised(self, scope: str, call: Callable[[], Any]) -> Any:
        """A platform can end a token early, so one refusal earns a new token."""
        try:
            try:
                return call()
            except ServiceError as error:
                if not self._blames_token(scope, error):
                    raise
            self._connector.forget_token(scope)
            return call()
        except (LtiException, LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise ServiceError(Problem.GARBLED) from None

    def _blames_token(self, scope: str, error: ServiceError) -> bool:
        """Sakai answers a bad token with 403 or 400. Those have other causes too, so they earn one new token only."""
        platform = self._platform
        statuses = (403,) if platform.is_canvas or platform.is_moodle or platform.is_open_edx else (400, 403)
        if error.status in statuses and not error.may_pass and scope not in self._doubted:
            self._doubted.add(scope)
            return True
        return error.problem == Problem.TOKEN

    def get(self, scope: str, url: str, media: str) -> Any:
        def read() -> Any:
            return self._transport.get(url, headers={"Accept": media} | self._bearer(scope)).json()

        return self._authorised(scope, read)

    def renew_token(self, scope: str) -> None:
        self._connector.forget_token(scope)
        self._authorised(scope, lambda: self._bearer(scope))

    def _bearer(self, scope: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._connector.get_access_token([scope])}"}

    def post_score(
        self, column_url: str, subject: str, score: float, maximum: float, stamp: datetime, comment: str
    ) -> None:
        body: dict[str, Any] = {
            "userId": subject,
            "scoreGiven": score,
            "scoreMaximum": maximum,
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
            "timestamp": stamp.isoformat(timespec="milliseconds"),
        }
        if comment:
            body["comment"] = comment
        if self._platform.is_canvas:
            # Otherwise each score uses up one of the student's attempts.
            body["https://canvas.instructure.com/lti/submission"] = {"new_submission": False}
        url, media = extended(column_url, "/scores"), {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        self._authorised(SCORE, lambda: self._transport.post(url, json=body, headers=media | self._bearer(SCORE)))

    def _find(self, scope: str, url: str, media: str, wanted: Callable[[dict[str, Any]], Any]) -> Any:
        """The first thing that `wanted` makes of an entry. Not every platform heeds a filter in the address."""

        def search() -> Any:
            pages: Any = self._connector.get_paginated_data([scope], url, accept=_MEDIA.format(media))
            for _number, page in zip(range(MAX_PAGES), pages, strict=False):
                for entry in page["body"] or []:
                    if (found := wanted(entry)) is not None:
                        return found
                _check_next(url, page["next_page_url"])
            return None

        return self._authorised(scope, search)

    def recorded(self, column_url: str, subject: str) -> Recorded:
        def read(result: dict[str, Any]) -> Recorded | None:
            if text(result.get("userId")) != subject:
                return None
            score, comment = result.get("resultScore"), text(result.get("comment"))
            share = None if score is None else float(score) / (float(result.get("resultMaximum") or 1) or 1)
            # Moodle gives feedback from its editor as HTML, but shows what it is sent as plain text.
            return Recorded(share, plain_text(comment) if comment.startswith(("<p", "<div")) else comment)

        url = extended(column_url, "/results", user_id=subject)
        return self._find(RESULTS, url, "resultcontainer", read) or Recorded()

    def has_no_points(self, column_url: str, scope: str) -> bool:
        item = self.get(scope, column_url, _MEDIA.format("lineitem"))
        return isinstance(item, dict) and item.get("scoreMaximum") == 0

    def find_column(self, columns_url: str, scopes: list[str], resource_id: str, taken: Collection[str]) -> str:
        def url_of(item: dict[str, Any]) -> str | None:
            return address(item["id"]) if item.get("resourceId") == resource_id and item["id"] not in taken else None

        scope = column_scope(scopes)
        return self._find(scope, extended(columns_url, resource_id=resource_id), "lineitemcontainer", url_of) or ""

    def add_column(self, columns_url: str, item: dict[str, Any]) -> str:
        def add() -> str:
            media = _MEDIA.format("lineitem")
            made: Any = self._connector.make_service_request(
                [COLUMNS], columns_url, is_post=True, data=json.dumps(item), content_type=media, accept=media
            )
            return address(made["body"]["id"])

        return str(self._authorised(COLUMNS, add))

    def teachers(self, roster_url: str) -> set[str]:
        """Their subjects, in one short request, for which a launch can wait."""

        def read() -> set[str]:
            page = self.get(MEMBERS, extended(roster_url, role="Instructor"), ROSTER_MEDIA)
            listed = (roster_member(self._platform, entry) for entry in page["members"])
            return {member.subject for member in listed if member.role == Role.INSTRUCTOR}

        return set(self._authorised(MEMBERS, read))

    def members(self, roster_url: str, **query: str) -> list[Member]:
        """The whole roster or an error, never a part. A short page does not mean the end."""
        accept = {"Accept": ROSTER_MEDIA}
        url, found = extended(roster_url, limit=ROSTER_PAGE, **query), []
        self._connector.forget_token(MEMBERS)
        try:
            with connect(roster_url) as connection:
                for _page in range(MAX_PAGES):
                    headers = accept | self._authorised(MEMBERS, lambda: self._bearer(MEMBERS))
                    page, response = connection.call("GET", url, headers=headers)
                    found += [roster_member(self._platform, entry) for entry in page["members"]]
                    if "next" not in response.links:
                        return [member for member in found if member.subject]
                    url = response.links["next"]["url"]
                    _check_next(roster_url, url)
        except LmsError:
            raise ServiceError(Problem.ROSTER) from None
        raise ServiceError(Problem.GARBLED)


def column_scope(scopes: Collection[str]) -> str:
    """The scope with which columns can be read, if the platform granted one."""
    return next((scope for scope in (COLUMNS, READ_COLUMNS) if scope in scopes), "")


def _check_next(url: str, following: str | None) -> None:
    """The token must not follow a link to another site."""
    if following and origin(following) != origin(url):
        raise ServiceError(Problem.GARBLED)


@contextmanager
def services(platform: LtiPlatform, key: KeyPair) -> Iterator[Services]:
    with Transport() as transport:
        yield Services(platform, key, transport)
