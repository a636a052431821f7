"""Staff's drafts in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.peer_review.browsing import enter_as
from tests.peer_review.cast import make_cast

pytestmark = pytest.mark.browser


def test_a_reload_loses_no_feedback_of_staffs(page):
    cast = make_cast(students=4)
    work = cast.graded(method="mean").submissions.first()
    enter_as(page, cast.instructor)
    page.goto(cast.url("spot_check", work.assignment, work))
    page.get_by_label("Feedback").fill("Half a thought")
    page.get_by_label("6", exact=True).check()
    expect(page.get_by_text("Draft saved. Only you can see it.")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Feedback")).to_have_value("Half a thought")
    page.get_by_role("button", name="Save the staff grade").click()
    page.wait_for_url(f"**{cast.url('spot_check_effect', work.assignment, work)}")
    assert work.reviews.get(kind="spot_check").ratings.get().score == 6
