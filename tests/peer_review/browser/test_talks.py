import pytest
from playwright.sync_api import expect

from peer_review.domain.talks.programme import open_talks
from tests.peer_review.browsing import PHONE, enter_as
from tests.peer_review.cast import make_cast, signed_in
from tests.peer_review.talks_cast import new_talks, rate

pytestmark = pytest.mark.browser


def test_a_talk_is_rated_in_three_taps_and_the_count_rises_on_the_wall(page):
    cast = make_cast()
    plan, (talk, _next) = new_talks(cast, ("Urban bees", cast.students[:2]), ("", cast.students[2:3]))
    open_talks(plan, talk)
    wall = page.viewport_size
    page.set_viewport_size(PHONE)
    enter_as(page, cast.students[2])
    page.goto(cast.url("talks_door", plan.assignment))
    page.get_by_role("button", name="Rate").click()
    expect(page.get_by_role("heading", name="Urban bees")).to_be_visible()
    page.get_by_label("4", exact=True).check()
    page.get_by_role("button", name="Send my rating").click()
    expect(page.get_by_text("Rated", exact=True)).to_be_visible()

    page.set_viewport_size(wall)
    enter_as(page, cast.instructor)
    page.goto(cast.url("talks_code", plan.assignment))
    expect(page.locator("[data-talk]")).to_have_text("1")
    rate(signed_in(cast.students[3]), cast, talk, 5)
    expect(page.locator("[data-talk]")).to_have_text("2")
    page.get_by_role("button", name="Go on to “Student 002”").click()
    expect(page.locator("[data-talk]")).to_have_text("0")
