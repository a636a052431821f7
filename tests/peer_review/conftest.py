import os
import shutil

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from peer_review.db import shared
from tests.peer_review.cast import make_cast
from tests.peer_review.mailing import mail_server
from tests.peer_review.processes import running
from tests.support import require


@pytest.fixture
def cast(db):
    # On SQLite they lie outside the test's transaction.
    shared.forget_all()
    return make_cast()


@pytest.fixture
def inbox(settings):
    with mail_server(settings) as received:
        yield received


@pytest.fixture
def worker(transactional_db):
    with running("worker") as process:
        yield process


@pytest.fixture(scope="session")
def browser():
    found = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    require(found, "Chromium is absent: install it, or set CHROMIUM to its path")
    expect.set_options(timeout=60_000)
    # While Playwright's event loop runs, Django gives this thread other connections. One that stayed open on either
    # side would keep PostgreSQL from dropping the tests' database.
    connections.close_all()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)
        connections.close_all()


@pytest.fixture
def page(browser, live_server):
    """A tab on the live test server. A script error or a breach of the content security policy fails the test."""
    with browser.new_context(base_url=live_server.url, viewport={"width": 1200, "height": 800}) as context:
        tab, faults = context.new_page(), []
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert not faults
