"""The live server is `localhost` and the platform `127.0.0.1`, which browsers take for two sites."""

import pytest
from django.test import Client
from playwright.sync_api import expect

from peer_review.lti import cookies
from peer_review.lti.middleware import POLICY
from peer_review.models import Assignment
from peer_review.models.lti import LtiPlatform
from tests.peer_review.browsing import accessibility_faults
from tests.peer_review.cast import signed_in
from tests.peer_review.lti.launching import landed, launch, url
from tests.peer_review.lti.stand_in import DEEP, INSTRUCTOR


def test_only_the_launching_platform_may_frame_and_only_our_pages(lms, cast):
    response = launch(lms, lms.claims("s"))
    assert f"frame-ancestors 'self' {lms.url}" in response[POLICY]
    assert "default-src 'self'" in response[POLICY]
    assert not response.has_header("X-Frame-Options")
    others = [response.client.get("/admin/login/"), signed_in(cast.instructor).get(cast.url("course"))]
    LtiPlatform.objects.update(active=False)
    for other in [*others, response.client.get(landed(response))]:
        assert ("frame-ancestors 'none'" in other[POLICY], other["X-Frame-Options"]) == (True, "DENY")


def test_a_host_without_such_headers_is_protected_too(lms, settings):
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if "csp" not in name and "clickjacking" not in name]
    assert Client().get(url("lti_ended"))[POLICY] == "frame-ancestors 'self'"
    assert launch(lms, lms.claims("s"))[POLICY] == f"frame-ancestors 'self' {lms.url}"


def test_a_refusal_shows_inside_a_registered_platform_alone(lms):
    for referer, allowed in [(lms.url, True), ("https://other.example", False)]:
        refusal = Client().post(url("lti_launch"), headers={"Referer": f"{referer}/"})
        assert (referer in refusal[POLICY]) == allowed


def test_outside_a_frame_a_launch_keeps_ordinary_cookies(lms, cast):
    client = launch(lms, lms.claims("s"), signed_in(cast.instructor)).client
    assert client.cookies["sessionid"]["samesite"] == "Lax"


@pytest.mark.browser
def test_in_a_frame_with_third_party_cookies_blocked(page, live_server, lms):
    controls = {"enableThirdPartyCookieRestriction": True, "disableThirdPartyCookieMetadata": True}
    debugger = page.context.new_cdp_session(page)
    debugger.send("Network.enable")
    debugger.send("Network.setCookieControls", controls | {"disableThirdPartyCookieHeuristics": True})
    login, frame = live_server.url + url("lti_login"), page.frame_locator("iframe")

    page.goto(lms.framing_page(login, lms.deep_linking("t"), target_link_uri=live_server.url + url("lti_deep_link")))
    frame.get_by_label("Title").fill("Essay")
    frame.get_by_role("button", name="Create and choose").click()
    expect(frame.get_by_role("heading", name="Link added")).to_be_visible()

    claims = lms.claims("t", [INSTRUCTOR], column=1, **lms.chosen[DEEP + "content_items"][0]["custom"])
    page.goto(lms.framing_page(login, claims, lti_storage_target="post_message_forwarding"))
    frame.get_by_role("link", name="Settings", exact=True).click()
    frame.get_by_label("Title", exact=True).fill("Renamed")
    frame.get_by_label("Title", exact=True).press("Enter")
    expect(frame.get_by_text("Saved.")).to_be_visible()
    assert Assignment.objects.get().title == "Renamed"
    assert all(cookie.get("partitionKey") for cookie in page.context.cookies())

    frame.get_by_role("button", name="Sign out").click()
    expect(frame.get_by_text("You are no longer signed in here")).to_be_visible()


@pytest.mark.browser
def test_a_frame_that_keeps_no_cookie_offers_a_new_window(page, live_server, lms, monkeypatch):
    # Chromium always keeps partitioned cookies, so their loss is simulated where they would arrive.
    kept = cookies.kept
    monkeypatch.setattr(
        cookies,
        "kept",
        lambda request, nonce: None if request.headers["Sec-Fetch-Dest"] == "iframe" else kept(request, nonce),
    )
    page.goto(lms.framing_page(live_server.url + url("lti_login"), lms.claims("s"), lti_storage_target="_parent"))
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Open in a new window").click()
    expect(opened.value.get_by_role("heading", name="Simulated c1")).to_be_visible()
    page.goto(url("lti_launch"))
    assert not accessibility_faults(page)
