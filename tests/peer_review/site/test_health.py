import resource
import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from peer_review.models import Job
from tests.peer_review.processes import fresh_environment


@contextmanager
def little_room():
    """The kernel refuses to let a file grow, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_is_not_healthy(db, client):
    with little_room():
        answer = client.get("/healthz")
        with pytest.raises(CommandError, match="cannot be written to"):
            call_command("check_health")
    assert (answer.status_code, "cannot be written to" in answer.text) == (503, True)
    assert client.get("/healthz").text == "ok\n"
    call_command("check_health")
    assert not Job.objects.exists()


def test_a_database_that_only_reads_is_not_healthy(db):
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA query_only=ON" if sqlite else "SET TRANSACTION READ ONLY")
        try:
            with pytest.raises(CommandError, match="database cannot be written to"):
                call_command("check_health")
        finally:
            if sqlite:
                cursor.execute("PRAGMA query_only=OFF")


@pytest.mark.processes
def test_the_first_account_can_be_made_before_the_first_serve(tmp_path):
    command = [sys.executable, "-m", "peer_review.site.command", "createsuperuser", "--noinput"]
    command += ["--username", "operator", "--email", "operator@example.org"]
    done = subprocess.run(command, env=fresh_environment(tmp_path), capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "Superuser created successfully.\n", "")
