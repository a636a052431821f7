import subprocess
import sys
from contextlib import ExitStack

import pytest
from django.core.management import call_command
from django.db import connection

from peer_review.db import shared
from tests.peer_review.processes import site_environment

# A web process, which carries out the orders on its standard input.
WEB_PROCESS = """
import os, sys, django
django.setup()
from django.test import Client
from peer_review.db import shared

client = Client(SERVER_NAME="localhost")
ORDERS = {
    "figure": lambda: shared.get_or_set("figure.first", os.getpid, 60),
    "turns": lambda: sum(shared.take_turn("race", 150, 60) for _ in range(150)),
    "call": lambda: client.get("/api/v1/assignments/", HTTP_AUTHORIZATION=f"Bearer {sys.argv[1]}").status_code,
    "guess": lambda: client.post("/accounts/login/", {"username": "someone", "password": "wrong"}).status_code,
}
for order in sys.stdin:
    print(ORDERS[order.strip()](), flush=True)
"""


@pytest.mark.processes
def test_two_processes_share_figures_and_throttles(transactional_db, cast, capsys):
    call_command("create_token", cast.course.slug)
    command = [sys.executable, "-c", WEB_PROCESS, capsys.readouterr().out.strip()]
    environment = site_environment(
        DJANGO_SETTINGS_MODULE="tests.settings", PEER_REVIEW_SECRET_KEY="the same", PEER_REVIEW_API_RATE="3/minute"
    )
    with ExitStack() as running:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        both = [running.enter_context(subprocess.Popen(command, env=environment, **pipes)) for _ in range(2)]

        def at_once(order, processes=both):
            for process in processes:
                print(order, file=process.stdin, flush=True)
            return [int(process.stdout.readline()) for process in processes]

        def in_turn(order, times):
            return [at_once(order, [process])[0] for process in both * times]

        assert in_turn("figure", 1) == [both[0].pid] * 2
        assert sorted(at_once("call") + at_once("call")) == [200, 200, 200, 429]
        assert sum(at_once("turns")) == 150
        assert in_turn("guess", 4) == [200] * 7 + [429]


def test_turns_and_figures_last_for_their_time(cast, monkeypatch):
    clock = [1000.0]
    monkeypatch.setattr(shared.time, "time", lambda: clock[0])

    def after(seconds, value):
        clock[0] += seconds
        return shared.take_turn("a", 2, 60), shared.seconds_left("a"), shared.get_or_set("b", lambda: value, 60)

    assert [after(0, None), after(20, 2), after(20, 3)] == [(True, 60, None), (True, 40, None), (False, 20, None)]
    assert [after(20, 4), after(1, 5), after(1, 6)] == [(True, 60, 4), (True, 59, 4), (False, 58, 4)]
    shared.forget_expired()
    assert shared.seconds_left("a") == 58


def test_counting_does_not_wait_for_a_long_write(transactional_db, cast):
    writer = connection.copy()
    writer.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    try:
        writer.cursor().execute("UPDATE peer_review_course SET title = 'Busy'")
        assert shared.take_turn("a", 1, 60)
        assert shared.get_or_set("b", lambda: 1, 60) == shared.get_or_set("b", lambda: 2, 60)
    finally:
        writer.close()
