"""A class goes through a peer review in Chromium, with a real worker."""

import pytest
from django.contrib.auth import get_user_model
from django.urls import reverse
from playwright.sync_api import expect

from peer_review.domain.people.sign_in import sign_in_path
from peer_review.models import Assignment
from peer_review.models.reviewing import Draft
from tests.peer_review.browsing import accessibility_faults, enter_as
from tests.peer_review.cast import make_cast
from tests.peer_review.reviewing_cast import live, reviewing

pytestmark = pytest.mark.browser


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def set_up(page):
    press(page, "New assignment")
    press(page, "Peer review")
    page.get_by_label("Title").fill("Field report")
    page.get_by_label("Reviews per student").fill("2")
    press(page, "Add a criterion")
    added = page.locator("[data-criterion]").last
    added.get_by_label("Name").fill("Evidence")
    added.get_by_label("Scoring").select_option("levels")
    added.get_by_label("Levels", exact=True).fill("2: Well sourced\n0: No sources")
    days = page.get_by_label("Days to appeal")
    page.get_by_text("More settings").click()
    page.get_by_text("How long students can question a grade").click()
    days.clear()
    page.get_by_text("More settings").click()
    press(page, "Create the assignment")
    expect(days).to_be_focused()
    days.fill("7")
    press(page, "Create the assignment")
    expect(page.get_by_text("Students are handing in")).to_be_visible()


def hand_in(page, student):
    enter_as(page, student)
    press(page, "Write or upload")
    page.get_by_label("Text").fill("A simulated field report.")
    page.get_by_label("Files").set_input_files({"name": f"{student}.txt", "mimeType": "text/plain", "buffer": b"Notes"})
    expect(page.get_by_text("Your files are not saved until you hand in.")).to_be_visible()
    press(page, "Hand in")
    expect(page.get_by_text("Your work is handed in.")).to_be_visible()


def write_reviews(page):
    for is_repeat in (False, True):
        press(page, "Start a review")
        expect(page.get_by_text("Notes", exact=True)).to_be_visible()
        page.get_by_label("8", exact=True).check()
        page.get_by_label("Well sourced").check()
        page.get_by_label("Overall comment").fill("Clear and well sourced. The method could say more about the site.")
        press(page, "Hand in the review")
        if is_repeat:
            expect(page.get_by_text("a comment that you wrote before")).to_be_visible()
            press(page, "Hand in the review")
        expect(page.get_by_text("Your review is handed in.")).to_be_visible()


def test_a_class_from_set_up_to_grades(page, worker):
    cast = make_cast(students=4)
    *punctual, late = cast.students
    enter_as(page, cast.instructor)
    set_up(page)
    assignment = Assignment.objects.get()
    for student in punctual:
        hand_in(page, student)
    enter_as(page, cast.instructor)
    page.goto(assignment.get_absolute_url())
    page.get_by_text("Start reviewing early").click()
    press(page, "Start reviewing now")
    expect(page.get_by_text("Students are reviewing")).to_be_visible()

    hand_in(page, late)
    write_reviews(page)
    for student in punctual:
        enter_as(page, student)
        page.goto(cast.url("my_assignment", assignment))
        write_reviews(page)

    enter_as(page, cast.instructor)
    page.goto(assignment.get_absolute_url())
    press(page, "Close and grade")
    press(page, "Release without checking")
    page.get_by_role("button", name="Release").click()
    expect(page.get_by_text("Released", exact=True).first).to_be_visible()
    enter_as(page, late)
    press(page, "Field report")
    expect(page.locator(".result").first).to_contain_text("out of 12")
    assert list(assignment.grades.values_list("ratings", "mean")) == [(2, 10)] * 4


def test_a_lapsed_login_loses_no_text(page):
    cast = make_cast(students=4)
    plan, student = reviewing(cast), cast.students[0]
    enter_as(page, student)
    press(page, "Start a review")
    comment = page.get_by_label("Overall comment")
    comment.fill("Before")
    expect(page.get_by_text("Draft saved.")).to_be_visible()
    page.reload()
    expect(comment).to_have_value("Before")

    address = page.url
    page.context.clear_cookies()
    comment.fill("Before, and after")
    page.get_by_label("6", exact=True).check()
    press(page, "Hand in the review")
    expect(page.get_by_text("You have been signed out.")).to_be_visible()
    assert not accessibility_faults(page)
    assert Draft.objects.get().values == {"comment": "Before"}

    # They leave the page altogether, and the text is there when they return.
    enter_as(page, student)
    page.goto(address)
    expect(comment).to_have_value("Before, and after")

    # They sign in from another tab, which changes the form's token, and carry on in this one.
    page.context.clear_cookies()
    other = page.context.new_page()
    other.goto(sign_in_path(student))
    other.get_by_role("button", name="Continue as").click()
    other.wait_for_url(f"**{cast.url('course')}")
    press(page, "Hand in the review")
    expect(page.get_by_text("Your review is handed in.")).to_be_visible()
    assert live(plan).get(state="submitted").comments.get().text == "Before, and after"
    assert page.evaluate("localStorage.length") == 0


def test_a_new_course_starts_in_the_instructors_time_zone(browser, live_server):
    get_user_model().objects.create_superuser("operator", password="a test password")
    with browser.new_context(base_url=live_server.url, timezone_id="America/Sao_Paulo") as context:
        page = context.new_page()
        page.goto(reverse("peer_review:create_course"))
        page.get_by_label("Email or username").fill("operator")
        page.get_by_label("Password").fill("a test password")
        press(page, "Sign in")
        expect(page.get_by_label("Time zone")).to_have_value("America/Sao_Paulo")
