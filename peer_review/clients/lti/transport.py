"""Requests to a platform, whose every failure becomes a `ServiceError`."""

from typing import Any

import requests

from peer_review.clients.http import GuardedSession, cause_of, retry_after
from peer_review.clients.lms import LmsError, check_address
from peer_review.models.lti import Problem

MAX_ANSWER_BYTES = 10 << 20
LONGEST_WAIT_SECONDS = 3600
_REFUSALS = {401: Problem.TOKEN, 403: Problem.FORBIDDEN, 404: Problem.MISSING, 409: Problem.STALE, 410: Problem.MISSING}
_NO_ANSWER = {"private": Problem.ADDRESS, "certificate": Problem.CERTIFICATE, "proxy": Problem.PROXY}


class ServiceError(Exception):
    """`detail` is the platform's own words, and `wait` how many seconds it asked for."""

    def __init__(self, problem: Problem, detail: str = "", wait: int = 0, status: int = 0) -> None:
        super().__init__(problem.value)
        self.problem, self.detail, self.wait, self.status = problem, detail, wait, status

    @property
    def may_pass(self) -> bool:
        return self.problem in (Problem.UNREACHABLE, Problem.BUSY, Problem.CERTIFICATE, Problem.PROXY)

    @property
    def is_throttling(self) -> bool:
        return self.problem == Problem.BUSY and (self.wait > 0 or self.status in (403, 429))


class Transport(GuardedSession):
    """The library sets no timeouts, and would take a redirect to a sign-in page for success."""

    def send(self, request: requests.PreparedRequest, **arguments: Any) -> requests.Response:
        try:
            check_address(request.url or "")
            response: requests.Response = super().send(request, **arguments | {"stream": True})
            with response:
                body = bytearray()
                for chunk in response.iter_content(1 << 16):
                    body += chunk
                    if len(body) > MAX_ANSWER_BYTES:
                        raise ServiceError(Problem.GARBLED)
                response._content = bytes(body)
        except LmsError:
            raise ServiceError(Problem.ADDRESS) from None
        except OSError as error:
            raise ServiceError(_NO_ANSWER.get(cause_of(error), Problem.UNREACHABLE)) from None
        if not 200 <= response.status_code < 300:
            raise _refusal(response)
        return response

    def json_object(self, method: str, url: str, **arguments: Any) -> dict[str, Any]:
        try:
            answer = self.request(method, url, **arguments).json()
        except (ValueError, RecursionError):
            raise ServiceError(Problem.GARBLED) from None
        if not isinstance(answer, dict):
            raise ServiceError(Problem.GARBLED)
        return answer


def _refusal(response: requests.Response) -> ServiceError:
    status, said = response.status_code, response.content[:2000].decode(errors="replace")
    if status in (408, 429) or status >= 500 or (status == 403 and "Rate Limit Exceeded" in said):
        return ServiceError(Problem.BUSY, wait=retry_after(response, LONGEST_WAIT_SECONDS), status=status)
    says_nothing = said.lstrip().startswith("<") or said.strip() in ("[]", "{}")
    words = "" if says_nothing else " ".join(said.replace("\0", "").split())
    return ServiceError(_REFUSALS.get(status, Problem.REJECTED), f"{status} {words}".strip()[:200], status=status)
