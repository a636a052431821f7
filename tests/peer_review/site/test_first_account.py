"""Only whoever reads the server's output can make the first account, and only once."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse

from peer_review.site.accounts import first_account
from peer_review.site.accounts.first_account import offer_link

OWNER = {"email": "Owner@example.org", "password": "a simulated password"}


@pytest.fixture(autouse=True)
def key_file(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return tmp_path / "first_account_key"


def test_the_link_outlasts_a_restart_and_a_mistake_but_not_its_use(db, client):
    link = offer_link()
    assert offer_link() == link
    assert "no account yet" in client.get(reverse("login")).text
    assert "too short" in client.post(link, OWNER | {"password": "short"}).text
    assert "New course" in client.post(link, OWNER, follow=True).text
    assert User.objects.values_list("username", "is_superuser").get() == ("owner@example.org", True)
    assert "no account yet" not in Client().get(reverse("login")).text
    User.objects.all().delete()
    assert Client().post(link, OWNER).status_code == 404
    assert offer_link() != link


def test_reaching_the_port_is_not_enough(db, client):
    wrong = reverse("first_account", args=["é" * 32])
    assert client.post(wrong, OWNER).status_code == 404
    key = offer_link().split("/")[-2]
    assert client.post(wrong, OWNER).status_code == 404
    assert all(key not in client.get(url, follow=True).text for url in ("/", wrong))
    assert not User.objects.exists()


def test_an_account_made_in_another_way_ends_the_link(db, client, key_file):
    link = offer_link()
    User.objects.create_superuser("by-command")
    assert client.post(link, OWNER).status_code == 404
    assert (offer_link(), key_file.exists()) == (None, False)


def test_a_link_in_an_old_log_is_dead_even_after_a_restart(db, client, key_file):
    link, yesterday = offer_link(), time.time() - 25 * 3600
    os.utime(key_file, (yesterday, yesterday))
    assert client.get(link).status_code == 404
    assert (client.get(offer_link()).status_code, client.get(link).status_code) == (200, 404)


def test_of_two_at_once_one_gets_the_site(transactional_db, monkeypatch):
    link, both_sent = offer_link(), threading.Barrier(2)
    # Each has found the link good before either has used it.
    monkeypatch.setattr(first_account, "opens", lambda key: connection.in_atomic_block or both_sent.wait(20) >= 0)

    def claim(name):
        try:
            return Client().post(link, OWNER | {"email": f"{name}@example.org"}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(claim, "ab")) == [302, 404]
    assert User.objects.count() == 1
