"""What every form does in a real browser."""

import time

import pytest
from playwright.sync_api import expect

from peer_review.views.api_tokens import pages as token_pages
from tests.peer_review.browsing import PHONE, enter_as
from tests.peer_review.cast import make_cast

pytestmark = pytest.mark.browser


def test_a_refused_form_brings_its_error_into_view_on_a_phone(page):
    cast = make_cast(students=1)
    page.set_viewport_size(PHONE)
    enter_as(page, cast.instructor)

    page.goto(cast.url("create_peer_review"))
    page.get_by_label("Title").first.fill("Essay")
    page.evaluate("document.querySelector('.settings > form').noValidate = true")
    page.locator("[name=reviews_each]").fill("0")
    page.locator(".settings > form").evaluate("form => form.requestSubmit()")
    expect(page.locator("[aria-invalid=true]").first).to_be_focused()
    expect(page.locator(".errorlist").first).to_be_in_viewport(ratio=1)

    # An error of the whole form, inside a fold at the foot of the page.
    page.goto(cast.url("api_tokens"))
    page.get_by_text("Add a webhook").click()
    page.locator("[name=url]").fill("http://lms.invalid/")
    page.get_by_role("button", name="Add the webhook").click()
    expect(page.locator(".errorlist")).to_be_focused()
    expect(page.locator(".errorlist")).to_be_in_viewport(ratio=1)


def test_a_double_click_and_a_reload_make_one_token_and_show_it(page, monkeypatch):
    cast, create, posts = make_cast(students=1), token_pages.create_token, []
    monkeypatch.setattr(token_pages, "create_token", lambda *a, **k: time.sleep(1) or create(*a, **k))
    enter_as(page, cast.instructor)
    page.goto(cast.url("api_tokens"))
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.get_by_text("Make a token").click()
    page.get_by_label("What it is for").fill("Website")
    page.locator("[name=add_token]").evaluate("button => { button.click(); setTimeout(() => button.click(), 150); }")
    secret = page.locator("[data-select]").first.input_value()
    page.reload()
    assert len(posts) == 3 and page.locator("[data-select]").first.input_value() == secret
    assert secret.endswith(cast.course.api_tokens.get().ending)
