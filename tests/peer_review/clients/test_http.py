"""Servers that never finish their answer, on loopback."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from peer_review.clients import http, webhooks
from peer_review.clients.lti.transport import ServiceError, Transport
from tests.peer_review.stand_ins import ALLOW_LOOPBACK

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
        assert webhooks.post_signed(url, SECRET, "msg_1", b"{}") == (None, "timeout")


def test_the_body_of_a_redirect_is_not_read():
    with dripping(b"HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\n\r\n") as url:
        assert webhooks.post_signed(url, SECRET, "msg_1", b"{}") == (302, "status")


def test_a_platform_cannot_hold_a_worker_with_a_slow_body():
    with dripping(b"HTTP/1.1 200 OK\r\n\r\n") as url, Transport() as transport, pytest.raises(ServiceError) as caught:
        transport.json_object("GET", url)
    assert caught.value.may_pass
