"""Whose failed sign-ins are counted together."""

from collections.abc import Mapping

from django.http import HttpRequest
from django.utils.crypto import salted_hmac


def attempted_name(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """One count for every spelling of a name. It is kept as a digest, since people type passwords there too."""
    name = (credentials or request.POST).get("username") or ""
    return salted_hmac("peer_review.sign_in_attempt", name.strip().casefold(), algorithm="sha256").hexdigest()
