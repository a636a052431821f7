"""The one view behind every address. An operation is a function whose annotations say what it takes and gives."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, get_type_hints

from django.core.signals import got_request_exception
from django.db import transaction
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed, MethodNotAllowed, Throttled
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from consensus_grading.errors import InputError
from peer_review.api import policies
from peer_review.api.errors import CODES, error_for
from peer_review.api.reading import read_body, read_query
from peer_review.api.shapes import CourseQuery, Input
from peer_review.domain.api_tokens.owners import find_course
from peer_review.domain.long_actions.handing_over import finish_import_into
from peer_review.models import Actor, Assignment, Course
from peer_review.models.api_tokens import ApiToken
from peer_review.permissions import courses_reached

logger = logging.getLogger(__name__)

FILE = "application/octet-stream"

Operation = Callable[..., Any]
Function = TypeVar("Function", bound=Operation)
_statuses: dict[Operation, tuple[int, ...]] = {}


def answers(*statuses: int) -> Callable[[Function], Function]:
    """An operation's statuses of success, where they are not just 200. It sets `call.status` for any but the first."""

    def register(function: Function) -> Function:
        _statuses[function] = statuses
        return function

    return register


def statuses_of(operation: Operation) -> tuple[int, ...]:
    return _statuses.get(operation, (200,))


@cache
def shapes_of(operation: Operation) -> dict[str, Any]:
    return {"query": Input} | get_type_hints(operation, include_extras=True)


@dataclass
class Call:
    """A token acts as an instructor of the courses that it reaches."""

    request: Request
    token: ApiToken
    status: int

    @property
    def by(self) -> Actor:
        return Actor("token", self.token.pk)

    def course(self, query: CourseQuery) -> Course:
        if isinstance(query.course, str):
            if course := find_course(self.token, query.course):
                return course
            raise Http404
        if self.token.course is None:
            raise InputError(_("A platform's token must name the course: add ?course=ID to the address."))
        return self.token.course


class Endpoint(APIView):
    """Sets every policy itself, so that a host's defaults neither open nor alter it."""

    authentication_classes = [policies.BearerToken]
    permission_classes = [policies.WritesNeedFullToken]
    throttle_classes = [policies.TokenRate]
    renderer_classes = [policies.JsonRenderer]
    parser_classes = []
    content_negotiation_class = policies.AlwaysJson
    metadata_class = versioning_class = None
    # Keeps these addresses out of a host's own schema.
    schema = None

    operations: Mapping[str, Operation] = {}

    @property
    def allowed_methods(self) -> list[str]:
        return [method.upper() for method in self.operations]

    def get(self, request: Request, **named: Any) -> HttpResponse:
        method = str(request.method)
        operation = self.operations.get("get" if method == "HEAD" else method.lower())
        if operation is None:
            raise MethodNotAllowed(method)
        call = Call(request, policies.token_of(request), statuses_of(operation)[0])
        shapes = shapes_of(operation)
        # PostgreSQL refuses even to look for a NUL.
        if "\0" in request.path:
            raise Http404
        if "assignment" in named:
            reachable = Assignment.objects.filter(course__in=courses_reached(call.token)).select_related("course")
            named["assignment"] = get_object_or_404(reachable, pk=named["assignment"])
        query = read_query(request, shapes["query"])
        if shapes["query"] is not Input:
            named["query"] = query
        if "body" in shapes:
            named["body"] = read_body(request, shapes["body"])
        if "assignment" in named and method not in SAFE_METHODS:
            # Otherwise a file that was confirmed before this call would overwrite what it sends.
            finish_import_into(named["assignment"])
        answer = operation(call, **named)
        if isinstance(answer, bytes):
            return HttpResponse(answer, content_type=FILE)
        return Response(answer, status=call.status)

    post = patch = delete = get

    def handle_exception(self, exc: Exception) -> Response:
        error, headers = error_for(exc), {}
        if error.code == "server_error":
            logger.error("An API call failed", exc_info=exc)
            got_request_exception.send(sender=None, request=self.request._request)
        if isinstance(exc, AuthenticationFailed):
            headers["WWW-Authenticate"] = "Bearer"
        if isinstance(exc, Throttled):
            headers["Retry-After"] = str(getattr(exc, "wait", None) or 1)
        return Response(error, status=CODES[error.code][0], headers=headers)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        final: HttpResponseBase = super().finalize_response(request, response, *args, **kwargs)
        add_never_cache_headers(final)
        return final


def route(address: str, name: str, **operations: Operation) -> URLPattern:
    # Each action holds its own transaction. One around the request would make every poll wait for SQLite's writer.
    return path(address, transaction.non_atomic_requests(Endpoint.as_view(operations=operations)), name=f"api_{name}")
