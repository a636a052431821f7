"""Real worker and scheduler processes on the tests' own database."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.db import connection

from tests.servers import free_port as free_port


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return outcome


def fresh_environment(folder, **extra):
    """For a site of its own in `folder`, with none of the tests' settings."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("DJANGO_", "DATABASE_", "CELERY_"))}
    return inherited | {"PEER_REVIEW_DATA_DIR": str(folder), **extra}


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
