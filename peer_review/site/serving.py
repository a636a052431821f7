"""Runs the web server, and keeps the workers and the scheduler running beside it."""

import logging
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from waitress.server import create_server

from peer_review.conf import options
from peer_review.site.celery import prepare_embedded_broker
from peer_review.site.command import SUPERVISED

logger = logging.getLogger(__name__)

THREADS = 8
# A browser keeps up to six connections open, so a room of 300 phones holds 1,800. Past the limit, a visitor waits.
MAX_CONNECTIONS, MAX_CONNECTIONS_ON_WINDOWS = 3000, 500
# Room above the upload limit, so that a file just past it gets the page's own message.
FORM_OVERHEAD_BYTES = 16 * 1024 * 1024


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another port with --port.") from error


def _start(command: str) -> "subprocess.Popen[bytes]":
    arguments = [sys.executable, "-m", "peer_review.site.command", command]
    return subprocess.Popen(arguments, stdin=subprocess.PIPE, env=os.environ | {SUPERVISED: "1"})


@contextmanager
def supervising(commands: list[str]) -> Iterator[None]:
    """Restart any that dies. On the way out they are just killed: their jobs are rows, and will be run again."""
    children, stopping = [_start(command) for command in commands], threading.Event()

    def watch() -> None:
        while not stopping.wait(1):
            for place, child in enumerate(children):
                if child.poll() is not None:
                    logger.warning("`%s` ended with status %s, and is started again", commands[place], child.returncode)
                    children[place] = _start(commands[place])

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for child in children:
            child.kill()
            child.wait()


def allow_connections() -> int:
    """Raise this process's limit on open files, and say how many of them can be connections."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS_ON_WINDOWS
    import resource

    wanted = 2 * MAX_CONNECTIONS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = min(wanted, hard) if hard > 0 else wanted
    if 0 < soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return files // 2


def serve_pages(listener: socket.socket) -> None:
    from peer_review.site.wsgi import application

    proxy: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    server = create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        ident="",
        connection_limit=allow_connections(),
        # select() cannot watch more than 1,024.
        asyncore_use_poll=True,
        # Refused from the header alone, before any of it is read.
        max_request_body_size=options().MAX_UPLOAD_BYTES + FORM_OVERHEAD_BYTES,
        **(proxy if settings.BEHIND_PROXY else {}),
    )
    server.run()


def serve(listener: socket.socket, workers: int) -> None:
    prepare_embedded_broker()
    with supervising(["worker"] * workers + ["run_scheduler"]):
        serve_pages(listener)
