import sys

import pytest

from peer_review.domain.grading.runs import close_assignment
from peer_review.models import Job
from peer_review.site import serving
from tests.peer_review.processes import site_environment, wait_until

IMPATIENT = "from peer_review.site import command, memory; memory.QUIET_SECONDS = 0.3; command.main()"


@pytest.mark.processes
def test_a_used_worker_gives_way_to_one_fresh_one(transactional_db, cast, monkeypatch):
    started, start = [], serving.subprocess.Popen

    def impatient(arguments, **options):
        started.append(
            start([sys.executable, "-c", IMPATIENT, *arguments[3:]], **options | {"env": site_environment()})
        )
        return started[-1]

    monkeypatch.setattr(serving.subprocess, "Popen", impatient)
    assignment = cast.rated()
    close_assignment(assignment, by=cast.by)
    with serving.supervising(1):
        wait_until(lambda: len(started) == 2)
        assert started[0].returncode == 0
    assert assignment.grades.count() == 8
    assert not Job.objects.filter(attempts__gt=0).exists()


@pytest.mark.parametrize(("busy", "expected"), [(0, 1), (1, 2), (5, 3)])
def test_one_worker_is_spare_within_the_limit(monkeypatch, busy, expected):
    started, looks = [], []

    def start():
        started.append(serving.subprocess.Popen(["cat"], stdin=serving.subprocess.PIPE))
        return started[-1]

    monkeypatch.setattr(serving, "WATCH_SECONDS", 0.001)
    monkeypatch.setattr(serving, "_start_worker", start)
    monkeypatch.setattr(serving.jobs, "count_running", lambda: looks.append(1) or busy)
    with serving.supervising(3):
        wait_until(lambda: len(looks) > 5 or len(started) == 3)
    assert len(started) == expected


def test_a_worker_that_cannot_start_is_tried_again(monkeypatch):
    tries = []

    def start():
        tries.append(1)
        if len(tries) == 2:
            raise OSError("Too many open files")
        return serving.subprocess.Popen(["true"])

    monkeypatch.setattr(serving, "WATCH_SECONDS", 0.001)
    monkeypatch.setattr(serving, "_start_worker", start)
    monkeypatch.setattr(serving.jobs, "count_running", lambda: 0)
    with serving.supervising(1):
        wait_until(lambda: len(tries) > 2)
