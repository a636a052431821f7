"""The web server and workers of the scale benchmark, and what each step costs them."""

import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests
from django.db import connection
from django.utils import timezone

from peer_review.domain import jobs
from peer_review.models import Job
from tests.peer_review.processes import wait_until
from tests.servers import free_port

LONGEST_STEP_SECONDS = 3600


@dataclass
class Step:
    seconds: float
    megabytes: dict


def start(*arguments):
    command = [sys.executable, "-m", "peer_review.site.command", *arguments]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def peak_megabytes(pid):
    """A connection's process may have ended since it was listed."""
    with suppress(FileNotFoundError, ProcessLookupError):
        if peak := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(peak[1]) // 1024
    return 0


def wait_for(condition):
    wait_until(condition, LONGEST_STEP_SECONDS)


def wait_for_jobs(course):
    due = Job.objects.filter(course=course)
    wait_for(lambda: not due.filter(run_after__lte=timezone.now()).exists())
    assert not due.filter(attempts__gt=0).exists(), "a job crashed: see the log"


class Site:
    def __init__(self):
        # The embedded broker makes its queue at the first message, and two new workers would race to do so.
        jobs.celery_app().send_task(jobs.WORK_TASK)
        port = free_port()
        self.url, self.workers = f"http://127.0.0.1:{port}", [start("worker"), start("worker")]
        self.web, self.scheduler = start("serve", "--web-only", f"--port={port}"), start("run_scheduler")

    def answers(self):
        assert self.web.poll() is None, "the web server did not start"
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=60).ok

    @contextmanager
    def only(self, workers):
        """Pause the other workers. The scheduler makes up for a message that one of them took."""
        for worker in self.workers[workers:]:
            worker.send_signal(signal.SIGSTOP)
        yield
        for worker in self.workers:
            worker.send_signal(signal.SIGCONT)

    def database_pids(self):
        if connection.vendor == "sqlite":
            return []
        with connection.cursor() as cursor:
            cursor.execute("SELECT pid FROM pg_stat_activity")
            return [pid for (pid,) in cursor.fetchall()]

    @contextmanager
    def timed(self, steps, name):
        """The database's peak is since each connection began, and includes the buffers that they share."""
        ours = {"web": [self.web.pid], "worker": [worker.pid for worker in self.workers]}
        for pid in ours["web"] + ours["worker"]:
            Path(f"/proc/{pid}/clear_refs").write_text("5")
        began = time.perf_counter()
        yield
        seconds, groups = time.perf_counter() - began, ours | {"database": self.database_pids()}
        steps[name] = Step(seconds, {kind: max(map(peak_megabytes, pids), default=0) for kind, pids in groups.items()})
        print(f"{name}: {steps[name]}", file=sys.stderr, flush=True)


@contextmanager
def running_site():
    site = Site()
    try:
        wait_for(site.answers)
        yield site
    finally:
        for process in (site.web, site.scheduler, *site.workers):
            process.kill()
            process.wait()
