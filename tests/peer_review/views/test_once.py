"""A second click or a reload does nothing more, and shows the first result."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from datetime import timedelta

import pytest
import requests
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse
from django.utils import timezone

from peer_review import once
from peer_review.domain.people import places
from peer_review.domain.people.sign_in import sign_in_path
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.receipts import Sending
from peer_review.domain.schedule import sweep
from peer_review.models.receipts import Receipt
from peer_review.views.api_tokens import pages as token_pages
from tests.peer_review.audiences import MEMBERS, OPERATORS, STUDENTS
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in
from tests.peer_review.forms import forms_in, page_token
from tests.peer_review.page_data import addresses, make_page_data
from tests.peer_review.page_data.imports import RATINGS

NEW_TOKEN = {"add_token": "", "name": "Website"}


def as_on(client, url):
    return page_token(client.get(url).text)


def filled_in(client, url):
    return next(form.values for form in forms_in(client.get(url).text, url) if form.action == url)


def double_click(client, url, values):
    """The browser drops the first answer, cookies and all."""
    cookies = deepcopy(client.cookies)
    client.post(url, values)
    client.cookies = cookies
    return client.post(url, values, follow=True)


@contextmanager
def undone(client):
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    client.cookies = cookies


def test_every_form_on_every_page_acts_once(cast, admin_client):
    values, instructor, student = make_page_data(cast), signed_in(cast.instructor), signed_in(cast.students[0])
    tried, acted, wrong = set(), set(), []
    for address in addresses():
        if not hasattr(address.view, "rule") and address.name not in OPERATORS:
            continue
        client = student if address.name in STUDENTS | MEMBERS else instructor
        client = admin_client if address.name in OPERATORS else client
        url = address.url(values)
        shown = client.get(url)
        for form in forms_in(shown.text, url) if shown["Content-Type"].startswith("text/html") else []:
            name = resolve(form.action.partition("?")[0].partition("#")[0]).url_name
            assert form.values.keys() & once.PAGE_MARKS, f"a form for {name} has no token"
            for button in form.buttons:
                if name in ("sign_out", "set_language") or (name, *button) in tried:
                    continue
                tried.add((name, *button))
                with undone(client):
                    first = client.post(form.action, form.values | button)
                    said = [str(each) for each in first.wsgi_request._messages]
                    refused = any(each.level_tag == "error" for each in first.wsgi_request._messages)
                    if first.streaming or refused or first.status_code >= 400 or "errorlist" in first.text:
                        continue
                    client.cookies.pop("messages", None)
                    with CaptureQueriesContext(connection) as queries:
                        second = client.post(form.action, form.values | button)
                    acted.add(name)
                    same = (first.content, first.get("Location")) == (second.content, second.get("Location"))
                    told = second.status_code == 200 or [str(each) for each in second.wsgi_request._messages] == said
                    if not same or not told or any(not each["sql"].startswith("SELECT") for each in queries):
                        wrong.append((name, button))
    assert not wrong
    assert len(acted) > 40 and {"api_tokens", "create_assignment", "create_course"} <= acted


def test_a_double_click_on_release_or_import_says_what_was_done(cast):
    client, url = signed_in(cast.instructor), cast.url("release", cast.graded())
    [said] = double_click(client, url, filled_in(client, url)).context["messages"]
    assert said.level_tag == "success" and "8" in str(said)

    url = cast.url("import_ratings")
    token = as_on(client, url)
    first, again, other = (
        client.post(url, token | {"file": SimpleUploadedFile("ratings.csv", content)}).url
        for content in (RATINGS, RATINGS, RATINGS.replace(b",4,", b",5,"))
    )
    assert first == again != other


def test_a_double_click_on_delete_does_not_end_on_a_missing_page(cast):
    client, url = signed_in(cast.instructor), cast.url("delete_assignment", cast.empty())
    assert "The assignment was deleted" in double_click(client, url, filled_in(client, url)).text


def test_a_message_that_did_arrive_is_not_shown_twice(cast):
    client, url = signed_in(cast.instructor), cast.url("release", cast.graded())
    values = filled_in(client, url)
    client.post(url, values)
    assert len(client.post(url, values, follow=True).context["messages"]) == 1


def test_a_reload_shows_the_same_token_to_its_maker_alone_and_it_is_not_stored(cast):
    client, url = signed_in(cast.instructor), cast.url("api_tokens")
    values = as_on(client, url) | NEW_TOKEN
    secret = client.post(url, values).context["secret"]
    client.post(cast.url("join_link"), as_on(client, url))
    reloaded = client.post(url, values)
    assert secret in reloaded.text and "no-store" in reloaded["Cache-Control"]
    assert cast.course.api_tokens.count() == 1
    assert secret not in repr(list(Receipt.objects.values()))
    assert signed_in(cast.assistant).post(url, values).status_code == 403
    assert secret not in client.post(url, as_on(client, url) | NEW_TOKEN).text
    assert cast.course.api_tokens.count() == 2

    Receipt.objects.update(created_at=timezone.now() - timedelta(days=15))
    sweep()
    assert not Receipt.objects.exists()


def test_going_back_to_do_it_again_after_something_else_does_it_again(cast):
    client, assignment = signed_in(cast.instructor), cast.rated()
    token = as_on(client, cast.url("assignment", assignment))
    for action in ("close", "reopen", "close"):
        client.post(cast.url(action, assignment), token)
        run_jobs()
    assignment.refresh_from_db()
    assert assignment.state == "graded"


def test_a_refusal_or_a_crash_can_be_tried_again(cast, monkeypatch):
    client, url = signed_in(cast.instructor), cast.url("add_person")
    values = as_on(client, url) | {"external_id": "s0", "role": "student"}
    assert "already in this course" in client.post(url, values).text
    cast.students[0].delete()
    assert client.post(url, values).status_code == 302

    values = as_on(client, url) | NEW_TOKEN
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(token_pages, "create_token", lambda *_, **__: 1 / 0)
        client.post(cast.url("api_tokens"), values)
    assert client.post(cast.url("api_tokens"), values).context["secret"]


def test_an_action_whose_process_died_is_not_repeated_or_called_done(cast, monkeypatch):
    monkeypatch.setattr(once, "WAIT_SECONDS", 0)
    monkeypatch.setattr(Sending, "keep", lambda *_, **__: None)
    client, url = signed_in(cast.instructor), cast.url("api_tokens")
    assert "has not finished" in double_click(client, url, as_on(client, url) | NEW_TOKEN).text
    assert cast.course.api_tokens.count() == 1


def test_a_double_click_on_signing_up_makes_one_account_and_signs_it_in(cast):
    places.set_join_link(cast.course, active=True, by=cast.by)
    ways = {f"join={cast.course.join_link.code}": Client(), "course=course": signed_in(cast.students[0])}
    for number, (query, client) in enumerate(ways.items()):
        url, email = f"{reverse('sign_up')}?{query}", f"new{number}@example.org"
        values = as_on(client, url) | {"name": "New", "email": email, "password": "a simulated password"}
        landed = double_click(client, url, values)
        assert "Your account is ready" in landed.text
        assert landed.context["access"].rater.user == User.objects.get(email=email)


def test_a_link_signs_in_again_from_the_same_page_after_signing_out(cast):
    client, link = Client(), sign_in_path(cast.students[0])
    values = as_on(client, link)
    for _visit in range(2):
        assert client.post(link, values, follow=True).context["access"].rater == cast.students[0]
        client.post(reverse("peer_review:sign_out"))


@pytest.mark.processes
def test_clicks_that_arrive_together_wait_for_the_first(live_server, monkeypatch):
    cast, clicks = make_cast(students=1), 3
    # The action cannot end until every other click is waiting for it.
    waiting, all_waiting, create, claim = set(), threading.Event(), token_pages.create_token, Sending.claim

    def noting(sending):
        if not (first := claim(sending)):
            waiting.add(sending)
            if len(waiting) == clicks - 1:
                all_waiting.set()
        return first

    monkeypatch.setattr(Sending, "claim", noting)
    monkeypatch.setattr(token_pages, "create_token", lambda *a, **k: all_waiting.wait(20) and create(*a, **k))
    url, cookies = live_server.url + cast.url("api_tokens"), signed_in(cast.instructor).cookies
    with requests.Session() as browser:
        browser.trust_env = False
        browser.cookies.update({name: each.value for name, each in cookies.items()})
        values = page_token(browser.get(url, timeout=60).text) | NEW_TOKEN
        with ThreadPoolExecutor(clicks) as pool:
            pages = set(pool.map(lambda _: browser.post(url, values, timeout=60).text, range(clicks)))
    [shown] = pages
    assert re.search(rf'value="\S{{20,}}{cast.course.api_tokens.get().ending}"', shown)


def test_a_message_that_is_translated_late_reaches_the_next_page(cast):
    assignment, client = cast.released(), signed_in(cast.instructor)
    add_ratings(assignment, ratings_table().with_columns(score=0), by=cast.by)
    run_jobs()
    url = cast.url("release", assignment)
    values = filled_in(client, url) | {"falling": "keep", "reason": "Late ratings"}
    assert "The higher grades were kept." in double_click(client, url, values).text
