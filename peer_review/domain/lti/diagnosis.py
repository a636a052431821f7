"""Trying each thing that a registration is used for. It only reads, and changes nothing in the platform."""

from collections.abc import Callable
from dataclasses import dataclass

from cryptography.fernet import InvalidToken
from django.utils.translation import gettext as _

from peer_review.clients.lti.messages import fetch_keys
from peer_review.clients.lti.services import (
    COLUMNS_MEDIA,
    MEMBERS,
    ROSTER_MEDIA,
    SCORE,
    Services,
    column_scope,
    extended,
    services,
)
from peer_review.clients.lti.transport import ServiceError
from peer_review.domain.lti.keys import signing_key
from peer_review.models.lti import LtiContext, LtiPlatform, Problem


@dataclass(frozen=True)
class Finding:
    """`works` is None for what could not be tried."""

    subject: str
    works: bool | None
    text: str
    detail: str = ""


def try_connection(platform: LtiPlatform, context: LtiContext | None) -> list[Finding]:
    """The roster and the columns are those of `context`, since only a launch tells their addresses."""
    token, roster, columns = _("An access token"), _("The roster"), _("The gradebook's columns")
    findings = [_try(_("The LMS's keys"), lambda: _keys(platform))]
    try:
        key = signing_key()
    except InvalidToken:
        lost = _("This site cannot read its own signing key, since its secret key has changed. Make a new key.")
        return [*findings, Finding(token, False, lost)]
    with services(platform, key) as lms:
        scope = MEMBERS if context and context.roster_url and SCORE not in context.scopes else SCORE
        findings.append(_try(token, lambda: _token(lms, scope)))
        if context is None or not findings[-1].works:
            why = _("This needs a token first.") if context else _("Open the tool from a course in the LMS first.")
            return [*findings, Finding(roster, None, why), Finding(columns, None, why)]
        off = _("The LMS did not offer this when the tool was opened. Switch that service on in its settings there.")
        offers_columns = context.columns_url and column_scope(context.scopes)
        return [
            *findings,
            _try(roster, lambda: _roster(lms, context)) if context.roster_url else Finding(roster, None, off),
            _try(columns, lambda: _columns(lms, context)) if offers_columns else Finding(columns, None, off),
        ]


def _try(subject: str, attempt: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, attempt())
    except ServiceError as error:
        return Finding(subject, False, _cause(error.problem), error.detail or str(error.status or ""))


def _keys(platform: LtiPlatform) -> str:
    if not any(key.get("kid") and key.get("kty") == "RSA" for key in fetch_keys(platform)):
        raise ServiceError(Problem.GARBLED)
    return _("They were fetched, so launches can be checked.")


def _token(lms: Services, scope: str) -> str:
    lms.renew_token(scope)
    return _("The LMS accepts this site's key.")


def _roster(lms: Services, context: LtiContext) -> str:
    page = lms.get(MEMBERS, extended(context.roster_url, limit=10), ROSTER_MEDIA)
    if not isinstance(page, dict) or not isinstance(page.get("members"), list):
        raise ServiceError(Problem.GARBLED)
    return _("The LMS lists the course's people.")


def _columns(lms: Services, context: LtiContext) -> str:
    if not isinstance(lms.get(column_scope(context.scopes), context.columns_url, COLUMNS_MEDIA), list):
        raise ServiceError(Problem.GARBLED)
    return _("The LMS lists this tool's columns.")


def _cause(problem: Problem) -> str:
    """In an operator's terms, where those differ from an instructor's."""
    causes = {
        Problem.CERTIFICATE: _(
            "The LMS's certificate is not trusted. It may have expired, or be for another name. "
            "If your campus issues its own, set REQUESTS_CA_BUNDLE to a file that holds its authority."
        ),
        Problem.PROXY: _("The proxy could not be reached, or refused the address. Check HTTPS_PROXY and NO_PROXY."),
        Problem.UNREACHABLE: _(
            "The LMS did not answer. Check the address and the firewall. If this site needs a proxy, set HTTPS_PROXY."
        ),
        Problem.ADDRESS: _(
            "The address is private or unencrypted. To allow it, name its host in PEER_REVIEW_ALLOWED_PRIVATE_HOSTS."
        ),
        Problem.TOKEN: _(
            "The LMS refused this site's key. Check the client id, the token address and audience, both clocks, "
            "that the tool is switched on there, and that the LMS can fetch this site's public key set."
        ),
        Problem.MISSING: _("The LMS has nothing at that address."),
        Problem.GARBLED: _("The answer was not what an LMS gives here. Check the address."),
    }
    return causes.get(problem, str(problem.label))
