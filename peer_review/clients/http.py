"""The one way out to other servers."""

from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import BaseAdapter, HTTPAdapter
from requests_hardened import Config, HTTPSession

from peer_review.conf import options

CONNECT_SECONDS, READ_SECONDS = 5, 30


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

    def get_adapter(self, url: str) -> BaseAdapter:
        allowed = urlsplit(url).hostname in {host.lower() for host in options().ALLOWED_PRIVATE_HOSTS}
        return super().get_adapter("unfiltered:" if allowed else url)


def send(method: str, url: str, **arguments: Any) -> requests.Response:
    with GuardedSession() as session:
        return session.request(method, url, **arguments)
