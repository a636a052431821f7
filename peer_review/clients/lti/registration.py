"""Dynamic registration. The library's own sends no bearer token, and lets any site claim any issuer."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from peer_review.clients.lti.claims import address, identifier, listed, part, text
from peer_review.clients.lti.services import COLUMNS, MEMBERS, READ_COLUMNS, RESULTS, SCORE
from peer_review.clients.lti.transport import Transport
from peer_review.errors import Refused
from peer_review.models.lti import LtiPlatform, origin

NAME = "Consensus Grading"
SCOPES = [COLUMNS, READ_COLUMNS, RESULTS, SCORE, MEMBERS]
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
CANVAS_FIELDS = {"canvas_user_id": "$Canvas.user.id"}
# Blackboard registers tools for all its sites at one portal, which is not at its issuer's address.
PORTALS = {"https://blackboard.com": ("https://developer.blackboard.com/", "https://developer.anthology.com/")}


@dataclass(frozen=True)
class ToolUrls:
    login: str
    launch: str
    choose: str
    keys: str


def register(configuration_url: str, token: str, urls: ToolUrls) -> LtiPlatform:
    """Register with the platform, and describe it in an unsaved row."""
    # Canvas wants the token for its configuration too.
    headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    with Transport() as transport:
        offered = transport.json_object("GET", configuration_url, headers=headers)
        issuer = address(offered.get("issuer"))
        homes = (issuer.rstrip("/") + "/", *PORTALS.get(issuer, ()))
        if not issuer or len(issuer) > 200 or not configuration_url.startswith(homes):
            raise Refused(_("The LMS's configuration is not at the address of the issuer that it names."))
        names = ("authorization_endpoint", "token_endpoint", "jwks_uri", "registration_endpoint")
        login_url, token_url, keys_url, registration_url = endpoints = [address(offered.get(name)) for name in names]
        if not all(endpoints):
            raise Refused(_("The LMS's configuration is incomplete."))
        family = text(part(offered, PLATFORM).get("product_family_code")).lower()[:40]
        supported = listed(offered.get("scopes_supported")) or SCOPES
        if family.startswith("blackboard"):
            # It has rosters, but does not list their scope.
            supported = [*supported, MEMBERS]
        request = _description(urls, [scope for scope in SCOPES if scope in supported], family == "canvas")
        granted = transport.json_object("POST", registration_url, json=request, headers=headers)
    if not identifier(granted.get("client_id")):
        raise Refused(_("The LMS's configuration is incomplete."))
    return LtiPlatform(
        issuer=issuer,
        client_id=identifier(granted["client_id"]),
        # Canvas makes a new deployment each time the tool is installed in an account or a course.
        deployment_ids=[] if family == "canvas" else listed(part(granted, TOOL).get("deployment_id")),
        login_url=login_url,
        token_url=token_url,
        # Canvas gives a bare host name here, which is no audience that other platforms would take.
        token_audience=address(offered.get("authorization_server")),
        keys_url=keys_url,
        family=family,
    )


def _description(urls: ToolUrls, scopes: list[str], canvas: bool) -> dict[str, Any]:
    opening: dict[str, Any] = {"type": "LtiResourceLinkRequest", "target_link_uri": urls.launch, "label": NAME}
    choosing: dict[str, Any] = {"type": "LtiDeepLinkingRequest", "target_link_uri": urls.choose, "label": NAME}
    tool: dict[str, Any] = {
        "domain": urlsplit(urls.launch).netloc,
        "target_link_uri": urls.launch,
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "messages": [opening, choosing],
    }
    if canvas:
        opening["placements"] = ["course_navigation"]
        # Otherwise the tool appears in the menu of every course in the account.
        opening["https://canvas.instructure.com/lti/course_navigation/default_enabled"] = False
        choosing["placements"] = ["assignment_selection", "link_selection"]
        # Its default is "anonymous", which would leave instructors with a class of numbers.
        tool |= {"custom_parameters": CANVAS_FIELDS, "https://canvas.instructure.com/lti/privacy_level": "public"}
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["client_credentials", "implicit"],
        "initiate_login_uri": urls.login,
        "redirect_uris": [urls.launch, urls.choose],
        "client_name": NAME,
        "client_uri": origin(urls.launch),
        "jwks_uri": urls.keys,
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join(scopes),
        TOOL: tool,
    }
