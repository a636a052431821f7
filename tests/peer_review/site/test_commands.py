"""The `peer-review` command as an operator runs it, on the embedded database and broker."""

import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest
import requests

from peer_review.models.exports import FOLDER as EXPORTS
from tests.peer_review.processes import free_port, fresh_environment, wait_until

pytestmark = pytest.mark.processes

COMMAND = Path(sys.executable).with_name("peer-review")


def run(folder, *arguments):
    return subprocess.run([COMMAND, *arguments], env=fresh_environment(folder), capture_output=True, text=True)


@contextmanager
def serving(folder, *arguments):
    port = free_port()
    command, site = [COMMAND, *arguments, "--port", str(port)], f"http://127.0.0.1:{port}"

    def ready():
        assert process.poll() is None
        with suppress(requests.ConnectionError):
            return requests.get(f"{site}/healthz", timeout=90).ok

    with subprocess.Popen(command, env=fresh_environment(folder), stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_until(ready)
            yield site, process
        finally:
            process.send_signal(signal.SIGTERM)


def entered(link):
    session = requests.Session()
    session.get(link)
    session.post(link, {"csrfmiddlewaretoken": session.cookies["csrftoken"]}).raise_for_status()
    return session


def test_the_demo_grades_with_its_own_worker_and_touches_no_real_site(tmp_path):
    with serving(tmp_path / "real", "demo") as (site, process):
        links = []
        while len(links) < 2:
            links += re.findall(r"http\S+/enter/\S+", process.stdout.readline())
        instructor, student = map(entered, links)
        assert "How your grade was worked out" in student.get(f"{site}/courses/demo/my/1/grade/").text
        ready = f"{site}/courses/demo/assignments/2/"
        instructor.post(f"{ready}close/", {"csrfmiddlewaretoken": instructor.cookies["csrftoken"]})
        wait_until(lambda: "ready to release" in instructor.get(ready).text)
        assert instructor.get(f"{site}/static/peer_review/site.css").ok
    assert not (tmp_path / "real").exists()


def test_a_backup_of_a_running_site_restores_elsewhere(tmp_path):
    first, second, backup = tmp_path / "first", tmp_path / "second", tmp_path / "backup.zip"
    assert run(first, "create_course", "biology").returncode == 0
    header = {"Authorization": f"Bearer {run(first, 'create_token', 'biology').stdout.strip()}"}
    (first / "uploads").mkdir()
    (first / "uploads" / "essay").write_text("An essay")
    prepared = Path("uploads", EXPORTS, "token", "file")
    (first / prepared).parent.mkdir(parents=True)
    (first / prepared).write_text("Grades")
    with serving(first, "serve", "--workers", "1") as (site, _process):
        body = {"external_id": "lab", "title": "Lab", "low": 0, "high": 10}
        created = requests.post(f"{site}/api/v1/assignments/", json=body, headers=header).json()
        lab = f"/api/v1/assignments/{created['id']}/"
        ratings = [{"submission": "a", "rater": rater, "score": 10} for rater in "xyz"]
        requests.post(f"{site}{lab}ratings/", json=ratings, headers=header).raise_for_status()
        requests.post(f"{site}{lab}close/", headers=header).raise_for_status()
        wait_until(lambda: requests.get(site + lab, headers=header).json()["state"] == "graded")
        assert run(first, "backup", backup).returncode == 0
        assert "running" in run(first, "restore", backup).stderr

    second.mkdir()
    (second / "site.sqlite3").write_text("a damaged database")
    assert run(second, "restore", backup).returncode == 0
    assert [path.read_text() for path in second.glob("before-restore-*/site.sqlite3")] == ["a damaged database"]
    assert (second / "uploads" / "essay").read_text() == "An essay"
    assert not (second / prepared).exists()
    assert (second / "secret_key").read_text() == (first / "secret_key").read_text()
    with serving(second, "serve", "--web-only") as (site, _process):
        assert requests.get(f"{site}{lab}grades/", headers=header).json()["results"][0]["grade"] == 10
        # The lost site may have handed out the next keys, in sign-in links and to platforms.
        again = requests.post(f"{site}/api/v1/assignments/", json=body | {"external_id": "next"}, headers=header)
        assert again.json()["id"] > created["id"] + 100_000


def test_an_oversized_upload_is_refused_before_any_of_it_is_sent(tmp_path):
    with serving(tmp_path, "serve", "--web-only") as (site, _process):
        with closing(HTTPConnection(site.removeprefix("http://"), timeout=30)) as connection:
            connection.request("POST", "/courses/biology/upload/", headers={"Content-Length": str(5 << 30)})
            assert connection.getresponse().status == 413
        assert requests.get(f"{site}/healthz").ok
