"""The compose file's own start commands, run natively on PostgreSQL and Redis, and then broken in each way."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg2
import pytest
import requests
import yaml

from tests.peer_review.cast import ratings_table
from tests.peer_review.processes import fresh_environment, wait_until
from tests.servers import PostgreSQL, Redis, free_port
from tests.support import ROOT

pytestmark = pytest.mark.processes

SERVICES = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]
TWO_MINUTES = 120


@dataclass
class Stack:
    database: PostgreSQL
    broker: Redis
    port: int
    environment: dict
    token: str = ""

    def command(self, words):
        """As in the compose file, but on loopback and a free port."""
        words = [word.replace("0.0.0.0", "127.0.0.1").replace("8000", str(self.port)) for word in words]
        return [Path(sys.executable).with_name(words[0]), *words[1:]]

    def run(self, *words):
        return subprocess.run(self.command(words), env=self.environment, capture_output=True, text=True)

    def healthy(self, service):
        return self.run(*SERVICES[service]["healthcheck"]["test"][1:]).returncode == 0

    def call(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "X-Forwarded-Proto": "https"}
        url = f"http://127.0.0.1:{self.port}/api/v1/assignments/{path}"
        answer = requests.request(method, url, json=body, headers=headers, allow_redirects=False, timeout=60)
        assert answer.status_code < 300, answer.text
        return answer.json()

    def rated(self, name, students=30, **settings):
        key = self.call("POST", "", {"external_id": name, "title": name, "low": 0, "high": 10, **settings})["id"]
        self.call("POST", f"{key}/ratings/", ratings_table(students).select("submission", "rater", "score").to_dicts())
        return key

    def wait_until_graded(self, key):
        wait_until(lambda: self.call("GET", f"{key}/")["state"] == "graded", TWO_MINUTES)

    def ask(self, question):
        with closing(psycopg2.connect(self.database.url)) as database, database.cursor() as cursor:
            cursor.execute(question)
            return cursor.fetchone()

    def runs_and_counted_ratings(self, key):
        runs = f"SELECT count(*) FROM peer_review_gradingrun WHERE assignment_id = {key}"
        return self.ask(f"SELECT ({runs}), sum(ratings) FROM peer_review_grade WHERE assignment_id = {key}")


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with PostgreSQL() as database, Redis() as broker, ExitStack() as processes:
        environment = fresh_environment(
            tmp_path_factory.mktemp("stack"),
            DATABASE_URL=database.url,
            CELERY_BROKER_URL=broker.url,
            PEER_REVIEW_URL="https://grades.example.org",
            PEER_REVIEW_SWEEP_SECONDS="0.5",
            PEER_REVIEW_JOB_LEASE_SECONDS="4",
        )
        stack = Stack(database, broker, free_port(), environment)

        def start(service):
            process = subprocess.Popen(stack.command(SERVICES[service]["command"]), env=environment)
            processes.enter_context(process)
            processes.callback(process.kill)

        start("web")
        wait_until(lambda: time.sleep(0.3) or stack.healthy("web"))
        for service in ["worker"] * SERVICES["worker"]["deploy"]["replicas"] + ["scheduler"] * 2:
            start(service)
        stack.run("peer-review", "create_course", "mooc")
        stack.token = stack.run("peer-review", "create_token", "mooc").stdout.strip()
        yield stack


def test_the_compose_file_has_health_checks_and_no_default_secret():
    assert all("healthcheck" in service for service in SERVICES.values())
    secrets = [line for line in (ROOT / "docker" / "example.env").read_text().splitlines() if line[:1] != "#"]
    assert all(line.endswith("=") for line in secrets)
    assert ":-" not in (ROOT / "docker" / "compose.yaml").read_text()
    assert "\nUSER 10001\n" in (ROOT / "docker" / "Dockerfile").read_text()


def test_two_schedulers_close_a_due_assignment_once(stack):
    key = stack.rated("due")
    stack.call("PATCH", f"{key}/", {"closes_at": (datetime.now(UTC) + timedelta(seconds=1)).isoformat()})
    stack.wait_until_graded(key)
    assert stack.runs_and_counted_ratings(key) == (1, 90)
    assert stack.healthy("worker")


def test_closing_many_times_at_once_grades_once(stack):
    key = stack.rated("closed twice")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: stack.call("POST", f"{key}/close/"), range(6)))
    stack.wait_until_graded(key)
    assert stack.runs_and_counted_ratings(key) == (1, 90)


def test_every_rating_sent_during_the_close_is_counted(stack):
    key = stack.rated("busy")

    def send(number):
        if number == 5:
            stack.call("POST", f"{key}/close/")
        stack.call("POST", f"{key}/ratings/", [{"submission": "work-0", "rater": f"late-{number}", "score": 5}])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, range(20)))
    stack.wait_until_graded(key)
    assert stack.runs_and_counted_ratings(key)[1] == 110


def test_work_outlasts_a_broker_that_is_stopped_and_flushed(stack):
    key = stack.rated("no broker")
    stack.broker.stop()
    try:
        stack.call("POST", f"{key}/close/")
    finally:
        stack.broker.start()
    stack.wait_until_graded(key)
    assert stack.runs_and_counted_ratings(key) == (1, 90)


def test_work_outlasts_a_database_crash_in_the_middle_of_a_run(stack):
    key = stack.rated("no database", students=3000)
    stack.call("POST", f"{key}/close/")
    wait_until(lambda: stack.ask(f"SELECT stage FROM peer_review_gradingrun WHERE assignment_id = {key}") > (0,))
    stack.database.stop()
    try:
        assert not stack.healthy("web")
    finally:
        stack.database.start()

    def recovered():
        with suppress(AssertionError):
            return stack.call("GET", f"{key}/")["state"] == "graded"

    wait_until(recovered, TWO_MINUTES)
    assert stack.runs_and_counted_ratings(key) == (1, 9000)
