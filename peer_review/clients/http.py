"""The one way out to other servers."""

import io
import os
import socket
import time
from email.utils import parsedate_to_datetime
from http.client import HTTPResponse
from typing import Any, Literal
from urllib.parse import urlsplit

import requests
from requests.adapters import BaseAdapter, HTTPAdapter
from requests.utils import prepend_scheme_if_needed, select_proxy
from requests_hardened import Config, HTTPSession
from requests_hardened.ip_filter import InvalidIPAddress
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from peer_review.conf import options

CONNECT_SECONDS, READ_SECONDS = 5, 30


class _TimedReader(io.RawIOBase):
    """Makes the read timeout cover the whole answer. A socket's own starts afresh with every byte."""

    def __init__(self, source: io.RawIOBase, sock: socket.socket) -> None:
        self._source, self._sock = source, sock
        self._deadline = time.monotonic() + (sock.gettimeout() or READ_SECONDS)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return self._source.readinto(buffer)

    def close(self) -> None:
        self._source.close()
        super().close()


class _TimedResponse(HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **named: Any) -> None:
        super().__init__(sock, *arguments, **named)
        self.fp = io.BufferedReader(_TimedReader(self.fp.detach(), sock))


class _Pool(HTTPConnectionPool):
    class ConnectionCls(HTTPConnection):
        response_class = _TimedResponse


class _SecurePool(HTTPSConnectionPool):
    class ConnectionCls(HTTPSConnection):
        response_class = _TimedResponse


_POOLS = {"http": _Pool, "https": _SecurePool}


class GuardedSession(HTTPSession):
    """Has timeouts, follows no redirect, and refuses private addresses unless the operator allows the host.

    It uses the proxy and the certificate authorities that the environment names. `cause_of` explains its errors.
    """

    def __init__(self) -> None:
        super().__init__(
            Config(
                ip_filter_enable=True,
                ip_filter_allow_loopback_ips=False,
                never_redirect=True,
                default_timeout=(CONNECT_SECONDS, READ_SECONDS),
                user_agent_override="consensus-grading",
            )
        )
        # Without this, the operator's .netrc would sign requests to addresses that users choose.
        self.auth = lambda request: request
        # REQUESTS_CA_BUNDLE comes before it.
        self.verify = os.environ.get("SSL_CERT_FILE") or True
        self.mount("unfiltered:", HTTPAdapter())
        for adapter in self.adapters.values():
            assert isinstance(adapter, HTTPAdapter)
            adapter.poolmanager.pool_classes_by_scheme = _POOLS

    def send(self, request: requests.PreparedRequest, **arguments: Any) -> requests.Response:
        url = request.url or ""
        if proxy := select_proxy(url, arguments.get("proxies") or {}):
            adapter = self.get_adapter(url)
            assert isinstance(adapter, HTTPAdapter)
            address = prepend_scheme_if_needed(proxy, "http")  # type: ignore[no-untyped-call]
            adapter.proxy_manager_for(address).pool_classes_by_scheme = _POOLS
        response: requests.Response = super().send(request, **arguments)
        return response

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Given a target, requests reads a redirect's whole body, even when it is not to follow it."""

    def get_adapter(self, url: str) -> BaseAdapter:
        allowed = urlsplit(url).hostname in {host.lower() for host in options().ALLOWED_PRIVATE_HOSTS}
        return super().get_adapter("unfiltered:" if allowed else url)


def cause_of(error: Exception) -> Literal["private", "proxy", "certificate", "timeout", "unreachable"]:
    """Why a request got no answer. The error's own text is never shown, since it quotes the address."""
    if isinstance(error, InvalidIPAddress):
        return "private"
    if isinstance(error, requests.exceptions.ProxyError):
        return "proxy"
    # A file of authorities that is missing gives a plain OSError.
    if isinstance(error, requests.exceptions.SSLError) or "CA certificate bundle" in str(error):
        return "certificate"
    return "timeout" if isinstance(error, requests.Timeout) else "unreachable"


def retry_after(response: requests.Response, longest: int) -> int:
    """The seconds that the server asks us to wait, which it may give as a date. 0 if it does not ask."""
    asked = response.headers.get("Retry-After", "")[:40]
    try:
        seconds = int(asked) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
    return int(min(max(seconds, 0), longest))
