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
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import DatabaseError, InterfaceError, connection
from waitress.server import create_server

from peer_review.conf import options
from peer_review.domain import jobs
from peer_review.site.celery import prepare_embedded_broker
from peer_review.site.command import SUPERVISED
from peer_review.site.memory import keep_trimming

logger = logging.getLogger(__name__)

THREADS = 8
WATCH_SECONDS = 0.5
# A browser keeps up to six connections open, so a room of 300 phones holds 1,800. Past the limit, a visitor waits.
MAX_CONNECTIONS, MAX_CONNECTIONS_ON_WINDOWS = 3000, 500
# Room above the upload limit, so that a file just past it gets the page's own message.
FORM_OVERHEAD_BYTES = 16 * 1024 * 1024


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another port with --port.") from error


def _start_worker() -> "subprocess.Popen[bytes]":
    arguments = [sys.executable, "-m", "peer_review.site.command", "worker", "--end-after-use"]
    return subprocess.Popen(arguments, stdin=subprocess.PIPE, env=os.environ | {SUPERVISED: "1"})


def _busy_workers() -> int:
    try:
        return jobs.count_running()
    except (DatabaseError, InterfaceError):  # It may be restarting, which the scheduler reports.
        connection.close()
        return 0


@contextmanager
def supervising(most: int) -> Iterator[None]:
    """Keep one worker more than are busy, up to `most`. On the way out they are killed; their jobs run again."""
    workers, stopping = [_start_worker()] if most > 0 else [], threading.Event()

    def watch() -> None:
        while not stopping.wait(WATCH_SECONDS):
            for ended in [each for each in workers if each.poll() is not None]:
                workers.remove(ended)
                ended.communicate()  # Closes its pipe.
                if ended.returncode:
                    logger.warning("A worker ended with status %s, and is replaced", ended.returncode)
            if len(workers) < most and len(workers) <= _busy_workers():
                try:
                    workers.append(_start_worker())
                except OSError as error:  # Memory or open files may be short for a moment.
                    logger.warning("A worker could not be started: %s", error)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for worker in workers:
            worker.kill()
            worker.wait()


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
    keep_trimming()
    server.run()


def serve(listener: socket.socket, workers: int) -> None:
    prepare_embedded_broker()
    # A process of its own would load the whole site once more.
    threading.Thread(target=call_command, args=["run_scheduler"], daemon=True).start()
    with supervising(workers):
        serve_pages(listener)
