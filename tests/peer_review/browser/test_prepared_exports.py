import pytest
from playwright.sync_api import expect

from peer_review.domain.exports import prepared
from peer_review.domain.people.sign_in import sign_in_path
from tests.peer_review.cast import run_jobs

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "without"])
def test_a_large_courses_workbook_is_waited_for_and_downloaded(browser, live_server, cast, monkeypatch, scripts):
    monkeypatch.setattr(prepared, "MAX_PEOPLE_AT_ONCE", 1)
    assignment = cast.graded()
    with browser.new_context(base_url=live_server.url, java_script_enabled=scripts) as context:
        page = context.new_page()
        page.goto(sign_in_path(cast.instructor))
        page.locator("main button").first.click()
        page.goto(cast.url("export", assignment))
        page.get_by_role("link", name="Workbook (Excel)").click()
        expect(page.get_by_role("status")).to_have_text("Waiting for its turn")
        run_jobs()
        if not scripts:
            page.get_by_role("link", name="See if it is ready").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download", exact=True).click()
        assert download.value.suggested_filename == "essay-results.xlsx"
        assert download.value.path().read_bytes().startswith(b"PK")
