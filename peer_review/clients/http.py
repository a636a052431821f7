"""The one way out to other servers."""

import io
import socket
import time
from http.client import HTTPResponse
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import BaseAdapter, HTTPAdapter
from requests_hardened import Config, HTTPSession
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


class GuardedSession(HTTPSession):
    """Has timeouts, follows no redirect, and refuses private addresses unless the operator allows the host.

    A refusal raises `requests_hardened.ip_filter.InvalidIPAddress`, which is a `requests.RequestException`.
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
        # The operator's .netrc must not sign requests to addresses that users choose.
        self.trust_env = False
        self.mount("unfiltered:", HTTPAdapter())
        for adapter in self.adapters.values():
            assert isinstance(adapter, HTTPAdapter)
            adapter.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Given a target, requests reads a redirect's whole body, even when it is not to follow it."""

    def get_adapter(self, url: str) -> BaseAdapter:
        allowed = urlsplit(url).hostname in {host.lower() for host in options().ALLOWED_PRIVATE_HOSTS}
        return super().get_adapter("unfiltered:" if allowed else url)
