"""What a launch or a roster says, as plain values."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from peer_review.models import Role
from peer_review.models.base import ID_LENGTH
from peer_review.models.lti import URL_LENGTH, LtiPlatform

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
ASSISTANTS = ("Instructor#TeachingAssistant", "Instructor#Grader", "TeachingAssistant")
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
# No class list or file is likely to use an id this long for somebody else.
UNMISTAKABLE_LENGTH = 20

Claims = dict[str, Any]


@dataclass(frozen=True)
class Member:
    """`ids` are the other ids that the platform vouches for, by OutsideId source, the surest first."""

    subject: str
    role: Role | None
    name: str
    email: str
    ids: dict[str, str]


@dataclass(frozen=True)
class Launch:
    member: Member
    deployment_id: str
    context_id: str
    context_title: str
    link_id: str
    link_title: str
    assignment_key: int | None
    # The kind that was chosen for that assignment, if it was made in the picker.
    kind: str
    is_preview: bool
    columns_url: str
    column_url: str
    scopes: list[str]
    roster_url: str
    # The settings of a deep linking request. Empty for an ordinary launch.
    deep_linking: Claims


def text(value: Any) -> str:
    return str(value).replace("\0", "").strip() if isinstance(value, str | int) else ""


def part(claims: Claims, name: str) -> Claims:
    found = claims.get(name)
    return found if isinstance(found, dict) else {}


def listed(value: Any) -> list[str]:
    return [text(each) for each in (value if isinstance(value, list) else [value]) if text(each)]


def identifier(value: Any) -> str:
    """An id is never shortened. A platform leaves a variable that it cannot fill as it is, such as `$User.id`."""
    found = text(value)
    return "" if len(found) > ID_LENGTH or found.startswith("$") else found


def address(value: Any) -> str:
    found = text(value)
    return found if len(found) <= URL_LENGTH and found.startswith(("https://", "http://")) else ""


def role_of(roles: Any) -> Role | None:
    """Only roles in the course count: someone who teaches elsewhere in the institution may be a student here."""
    if TEST_USER in listed(roles):
        # A preview user must not score real students, or be graded among them.
        return None
    held = {role.removeprefix(MEMBERSHIP).lstrip("#/") for role in listed(roles)}
    assists = any(name.startswith(ASSISTANTS) for name in held)
    # Canvas calls its assistants instructors too. Open edX calls learners who moderate a forum assistants too.
    if assists and ("Instructor" in held or "Learner" not in held):
        return Role.ASSISTANT
    if held & {"Instructor", "Administrator"}:
        return Role.INSTRUCTOR
    return Role.STUDENT if "Learner" in held else None


def _member(platform: LtiPlatform, subject: Any, roles: Any, person: Claims, number: Any, custom: Claims) -> Member:
    subject, moodle = identifier(subject), platform.is_moodle
    # Unless the field is locked, a Moodle user can type a classmate's ID number into their own profile.
    number = "" if moodle and not platform.locked_id_numbers else identifier(number)
    ids = {
        "canvas": identifier(custom.get("canvas_user_id")),
        "moodle": subject if moodle else "",
        "": identifier(custom.get("student_id")) or number or (subject if len(subject) >= UNMISTAKABLE_LENGTH else ""),
    }
    name = text(person.get("name")) or f"{text(person.get('given_name'))} {text(person.get('family_name'))}".strip()
    email = text(person.get("email")).lower()
    try:
        validate_email(email)
    except ValidationError:
        email = ""
    known = {source: value for source, value in ids.items() if value}
    return Member(subject, role_of(roles), name[:200], email if len(email) <= 254 else "", known)


def roster_member(platform: LtiPlatform, entry: Claims) -> Member:
    roles = entry.get("roles") if (text(entry.get("status")) or "Active").lower() == "active" else []
    custom = part((entry.get("message") or [{}])[0], LTI + "custom")
    return _member(platform, entry.get("user_id"), roles, entry, entry.get("lis_person_sourcedid"), custom)


def family_of(claims: Claims) -> str:
    return text(part(claims, LTI + "tool_platform").get("product_family_code")).lower()[:40]


def read_launch(platform: LtiPlatform, claims: Claims) -> Launch:
    context, link, custom, lis = (part(claims, LTI + name) for name in ("context", "resource_link", "custom", "lis"))
    grades, key = part(claims, GRADES), text(custom.get("assignment"))
    return Launch(
        member=_member(platform, claims.get("sub"), claims[LTI + "roles"], claims, lis.get("person_sourcedid"), custom),
        deployment_id=text(claims.get(LTI + "deployment_id")),
        context_id=identifier(context.get("id")),
        context_title=(text(context.get("title")) or text(context.get("label")) or text(context.get("id")))[:200],
        link_id=identifier(link.get("id")),
        link_title=text(link.get("title"))[:ID_LENGTH],
        assignment_key=int(key) if key.isdecimal() and len(key) < 18 else None,
        kind=text(custom.get("kind")),
        is_preview=TEST_USER in listed(claims[LTI + "roles"]),
        columns_url=address(grades.get("lineitems")),
        column_url=address(grades.get("lineitem")),
        scopes=listed(grades.get("scope")),
        roster_url=address(part(claims, ROSTER).get("context_memberships_url")),
        deep_linking=part(claims, DEEP_LINKING) if claims[LTI + "message_type"] == "LtiDeepLinkingRequest" else {},
    )
