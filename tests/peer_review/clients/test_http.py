"""Slow servers, a campus's own certificate and its proxy, on loopback."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from peer_review.clients import canvas, http, webhooks
from peer_review.clients.lms import LmsError
from peer_review.clients.lti.transport import ServiceError, Transport
from tests.peer_review.campus import certify, closed_port, use_proxy
from tests.peer_review.stand_ins import ALLOW_LOOPBACK, TOKEN, Canvas

SECRET = "whsec_c2VjcmV0"


@pytest.fixture(autouse=True)
def impatient(settings, monkeypatch):
    settings.PEER_REVIEW = ALLOW_LOOPBACK
    monkeypatch.setattr(webhooks, "ANSWER_SECONDS", 1)
    monkeypatch.setattr(http, "READ_SECONDS", 1)


@contextmanager
def dripping(start):
    """Sends `start` and then a byte at a time, for ten seconds. The client must leave well before that."""

    def answer():
        with suppress(OSError), listener.accept()[0] as client:
            client.recv(1 << 16)
            client.sendall(start)
            for _ in range(200):
                client.sendall(b"a")
                time.sleep(0.05)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        began = time.monotonic()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert time.monotonic() - began < 8


def test_a_receiver_cannot_hold_a_worker_with_slow_headers():
    with dripping(b"HTTP/1.1 200 OK\r\nSlow: ") as url:
        assert webhooks.post_signed(url, SECRET, "msg_1", b"{}") == (None, "timeout", 0)


def test_the_body_of_a_redirect_is_not_read():
    with dripping(b"HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\n\r\n") as url:
        assert webhooks.post_signed(url, SECRET, "msg_1", b"{}") == (302, "status", 0)


def test_a_platform_cannot_hold_a_worker_with_a_slow_body():
    with dripping(b"HTTP/1.1 200 OK\r\n\r\n") as url, Transport() as transport, pytest.raises(ServiceError) as caught:
        transport.json_object("GET", url)
    assert caught.value.may_pass


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_campus_certificate_is_trusted_once_the_operator_names_its_authority(monkeypatch, tmp_path, variable):
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)
    with Canvas() as site:
        authority = certify(site, tmp_path)
        with pytest.raises(LmsError, match="certificate"):
            canvas.pull(site.address, TOKEN)
        monkeypatch.setenv(variable, str(tmp_path / "missing.pem"))
        assert webhooks.post_signed(site.url, SECRET, "msg_1", b"{}")[1] == "certificate"
        monkeypatch.setenv(variable, str(authority))
        assert canvas.pull(site.address, TOKEN).title == "Essay 1"


def test_requests_go_through_the_proxy_which_opens_no_private_address(monkeypatch, settings):
    with Canvas() as site, Canvas() as proxy:
        use_proxy(monkeypatch, proxy.url)
        webhooks.post_signed(site.address, SECRET, "msg_1", b"{}")
        with dripping(b"HTTP/1.1 200 OK\r\nSlow: ") as slow:
            use_proxy(monkeypatch, slow)
            assert webhooks.post_signed(site.url, SECRET, "msg_1", b"{}")[1] == "timeout"
        use_proxy(monkeypatch, closed_port())
        with pytest.raises(LmsError, match="proxy"):
            canvas.pull(site.address, TOKEN)
        use_proxy(monkeypatch, proxy.url)
        settings.PEER_REVIEW = {}
        assert webhooks.post_signed(site.address, SECRET, "msg_1", b"{}")[1] == "private"
    assert (proxy.requests, site.requests) == ([site.address], [])


def test_the_operators_netrc_signs_nothing(monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login simulated password simulated")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Canvas() as site:
        assert canvas.pull(site.address, TOKEN).title == "Essay 1"
