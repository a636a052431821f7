"""From `peer-review serve` on an empty folder to a peer review that a student hands work in to."""

import re

import pytest
from playwright.sync_api import expect

from tests.peer_review.browsing import accessibility_faults
from tests.peer_review.site.test_commands import serving

pytestmark = [pytest.mark.browser, pytest.mark.processes]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).click()


def test_a_peer_review_is_running_within_ten_clicks(browser, tmp_path):
    """The browser counts each click itself. No key moves the focus or sends a form, and only one address is opened."""
    with serving(tmp_path, "serve", "--web-only") as (_site, server), browser.new_context() as context:
        server.stdout.readline()
        clicks = [re.search(r"http\S+", server.stdout.readline())[0]]
        context.expose_function("countClick", lambda what: clicks.append(what))
        context.add_init_script("addEventListener('mousedown', ({ target }) => countClick(target.outerHTML), true)")
        page = context.new_page()

        def type_into(label, text):
            expect(page.get_by_label(label, exact=True)).to_be_focused()
            page.keyboard.type(text)

        page.goto(clicks[0])
        assert not accessibility_faults(page)
        type_into("Email", "teacher@example.org")
        page.get_by_label("Choose a password").click()
        type_into("Choose a password", "a simulated password")
        press(page, "Create the account")
        type_into("Course title", "Biology")
        press(page, "Create the course")
        press(page, "New assignment")
        press(page, "Peer review")
        type_into("Title", "Lab report")
        press(page, "Create the assignment")
        press(page, "Invite students")
        press(page, "Make a join link")
        page.get_by_label("Join link").click()
        link = page.get_by_label("Join link").input_value()
        assert len(clicks) == 10, clicks

        context.clear_cookies()
        page.goto(link)
        press(page, "Create an account")
        for name, text in {"name": "A Student", "email": "student@example.org", "password": "also simulated"}.items():
            page.locator(f"[name={name}]").fill(text)
        press(page, "Create the account")
        page.get_by_role("link", name="Write or upload").first.click()
        page.get_by_label("Text").fill("A simulated report.")
        press(page, "Hand in")
        expect(page.get_by_text("Your work is handed in.")).to_be_visible()
