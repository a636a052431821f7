"""Real worker and scheduler processes on the tests' own database."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.db import connection


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return outcome


def site_environment(**extra):
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        database = f"sqlite:///{name}"
    else:
        database = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    return {
        **os.environ,
        "DJANGO_SETTINGS_MODULE": "peer_review.site.settings",
        "DATABASE_URL": database,
        "PEER_REVIEW_ALLOWED_PRIVATE_HOSTS": "127.0.0.1,localhost",
        "PEER_REVIEW_SWEEP_SECONDS": "0.5",
        **extra,
    }


@contextmanager
def running(*arguments, **environment):
    """`peer-review` with these arguments, killed when the block ends. The test needs `transactional_db`."""
    command = [sys.executable, "-m", "peer_review.site.command", *map(str, arguments)]
    with subprocess.Popen(command, env=site_environment(**environment)) as process:
        try:
            yield process
        finally:
            process.kill()
