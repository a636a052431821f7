import logging
import subprocess
import sys

import pytest
from django.contrib.auth import get_user_model
from django.urls import reverse

from peer_review.domain.people.sign_in import sign_in_path
from peer_review.site.logs import DiscreetFormatter
from peer_review.site.storage import kept_secret
from peer_review.views.people import sign_in
from tests.peer_review.cast import signed_in
from tests.peer_review.processes import fresh_environment


def test_the_secret_key_is_generated_once_and_private(tmp_path):
    assert kept_secret(tmp_path / "key") == kept_secret(tmp_path / "key")
    assert len(kept_secret(tmp_path / "key")) >= 50
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0


@pytest.mark.processes
def test_the_deployment_checks_are_clean_behind_an_https_proxy(tmp_path):
    environment = fresh_environment(tmp_path, PEER_REVIEW_URL="https://grades.example.org")
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_pages_have_a_strict_policy_and_are_not_cached(cast):
    response = signed_in(cast.instructor).get(cast.url("course"))
    policy = response["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
    assert "no-store" in response["Cache-Control"]


def test_guessing_a_password_is_throttled_and_locks_out_nobody_else(db, client):
    for name in ("guessed", "neighbour"):
        get_user_model().objects.create_user(name, password="the right password")

    def attempt(name, password, address="127.0.0.1"):
        return client.post(reverse("login"), {"username": name, "password": password}, REMOTE_ADDR=address).status_code

    assert [attempt(name, "wrong") for name in ("guessed", "GUESSED") * 4][-2:] == [200, 429]
    assert attempt("guessed", "the right password") == 429
    assert attempt("neighbour", "the right password") == 302
    assert attempt("guessed", "the right password", address="127.0.0.2") == 302


def test_a_logged_crash_names_no_person_and_no_link(cast, client, caplog, monkeypatch):
    def crash(token):
        raise ValueError(cast.students[0].email)

    monkeypatch.setattr(sign_in, "pass_in", crash)
    client.raise_request_exception = False
    link = sign_in_path(cast.students[0])
    with caplog.at_level(logging.ERROR):
        assert client.get(link).status_code == 500
    logged = "\n".join(DiscreetFormatter().format(record) for record in caplog.records)
    assert "enter/<str:token>/" in logged
    assert "in crash" in logged
    assert "builtins.ValueError" in logged
    assert link not in logged
    assert "s0@example.org" not in logged
