"""A student joins, reads their grade, responds and appeals, and the instructor answers."""

import pytest
from playwright.sync_api import expect

from peer_review.models.appeals import Appeal
from tests.peer_review.browsing import PHONE, accessibility_faults, enter_as
from tests.peer_review.cast import make_cast, run_jobs
from tests.peer_review.mailing import mail_server

pytestmark = pytest.mark.browser

ADDRESS, PASSWORD = "s0@example.org", "a simulated password"


def test_joining_responding_and_appealing(page, live_server, settings):
    def press(name, role="button"):
        page.get_by_role(role, name=name).first.click()

    def check(text):
        expect(page.get_by_text(text).first).to_be_visible()
        assert not accessibility_faults(page)

    cast = make_cast()
    assignment = cast.graded()
    with mail_server(settings, live_server.url) as inbox:
        enter_as(page, cast.instructor)
        page.goto(cast.url("assignment_settings", assignment))
        page.locator("summary", has_text="Reviewing grade").click()
        page.get_by_label("Weight of the reviewing grade").fill("20")
        press("Save")
        expect(page.get_by_text("Working out the reviewing grades")).to_be_visible()
        run_jobs()
        check("Reviews finished")
        page.goto(cast.url("release", assignment))
        press("Release to students")
        expect(page.get_by_text("Released 8 grades")).to_be_visible()
        run_jobs()
        page.goto(cast.url("people"))
        press("Invite students", "link")
        press("Make a join link")
        link = page.get_by_label("Join link").input_value()

        page.context.clear_cookies()
        page.set_viewport_size(PHONE)
        page.goto(link)
        check("You need an account")
        press("Create an account", "link")
        page.get_by_label("Your full name").fill("A simulated student")
        page.get_by_label("Email").fill(ADDRESS)
        page.get_by_label("Choose a password").fill(PASSWORD)
        check("At least 8 characters")
        press("Create the account")
        check("Open the link that we sent")
        run_jobs()
        page.goto(inbox.link_for(ADDRESS))
        press("Confirm")
        press("Essay", "link")
        press("Very helpful")
        expect(page.get_by_role("button", name="Very helpful").first).to_have_attribute("aria-pressed", "true")
        press("Report this review", "link")
        page.get_by_label("What is wrong").fill("It is about another essay.")
        press("Send the report")
        press("Appeal this grade", "link")
        page.get_by_label("Why should your work").fill("My sources were missed.")
        press("Send the appeal")
        check("Your appeal is waiting")

        enter_as(page, cast.instructor)
        check("Needs your attention")
        press("1 reported review", "link")
        press("Hide the comment")
        check("Hid the comment")
        page.goto(cast.url("course"))
        press("1 appeal to answer", "link")
        press("Student 000", "link")
        page.get_by_label("Your grade for the work").fill("9.5")
        page.get_by_label("Your answer").fill("The sources are there.")
        check("as the student was promised")
        press("Send the answer")
        expect(page.get_by_text("can now read your answer")).to_be_visible()
        run_jobs()

        page.context.clear_cookies()
        page.goto(inbox.link_for(ADDRESS))
        page.get_by_label("Email or username").fill(ADDRESS)
        page.get_by_label("Password").fill(PASSWORD)
        press("Sign in")
        check("Staff graded the work 9.50")


def test_an_appeal_outlasts_a_lapsed_sign_in(page):
    cast = make_cast()
    assignment, student = cast.released(), cast.students[0]
    enter_as(page, student)
    page.goto(cast.url("appeal", assignment))
    page.get_by_label("Why should your work").fill("My sources were missed.")
    page.context.clear_cookies()
    page.get_by_role("button", name="Send the appeal").click()
    expect(page.get_by_text("You have been signed out")).to_be_visible()

    enter_as(page.context.new_page(), student)
    page.get_by_role("button", name="Send the appeal").click()
    expect(page.get_by_text("Your appeal was sent")).to_be_visible()
    assert Appeal.objects.get().text == "My sources were missed."
