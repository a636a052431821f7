"""The one shape of every error."""

from typing import Annotated

from django.core.exceptions import PermissionDenied, TooManyFieldsSent
from django.http import Http404
from django.utils.translation import gettext as _
from msgspec import Meta, Struct
from rest_framework.exceptions import APIException

from consensus_grading.errors import GradingError, InputError
from peer_review.errors import NeedsConfirmation

# The status and meaning of each code.
CODES = {
    "invalid": (400, "The request is malformed, or breaks a rule. Nothing was stored."),
    "unauthenticated": (401, "The token is missing, unknown or revoked."),
    "forbidden": (403, "The token may not do this."),
    "not_found": (404, "There is no such thing within the token's reach."),
    "method_not_allowed": (405, "The address does not take this method."),
    "conflict": (409, "The action does not fit the present state."),
    "needs_confirmation": (409, "The action would lower a released grade. Repeat it with `confirm_lowering`."),
    "too_large": (413, "The body is over a limit. Send it in parts."),
    "unsupported_media_type": (415, "The body is not marked as `application/json`."),
    "throttled": (429, "Too many requests. Wait as long as `Retry-After` says."),
    "server_error": (500, "A fault on our side. The request can be repeated."),
}


class Error(Struct):
    code: Annotated[str, Meta(extra_json_schema={"enum": list(CODES)})]
    message: str
    problems: Annotated[list[str], Meta(description="Every cause that was found. Rows count from 1.")]


class TooLarge(APIException):
    status_code = 413


def error_for(cause: Exception) -> Error:
    if isinstance(cause, InputError):
        return Error("invalid", cause.problems[0], cause.problems)
    if isinstance(cause, GradingError):
        code, message = "needs_confirmation" if isinstance(cause, NeedsConfirmation) else "conflict", str(cause)
    elif isinstance(cause, APIException):
        code = next(code for code, (status, _meaning) in CODES.items() if status == cause.status_code)
        message = str(cause.detail)
    elif isinstance(cause, Http404):
        code, message = "not_found", _("There is no such thing within this token's reach.")
    elif isinstance(cause, TooManyFieldsSent):
        code, message = "invalid", _("The query has too many parameters.")
    elif isinstance(cause, PermissionDenied):
        code, message = "forbidden", _("This token may not do that.")
    else:
        code, message = "server_error", _("An unexpected error occurred. The site's log has the details.")
    return Error(code, message, [message])
