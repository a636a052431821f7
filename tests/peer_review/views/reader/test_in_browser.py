"""Reading and commenting in Chromium. Files are prepared by the real limited process."""

import pytest
from playwright.sync_api import expect

from peer_review.documents.archives import zipped
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.reviewing import writing
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.models import Comment
from tests.peer_review.browsing import PHONE, accessibility_faults, enter_as
from tests.peer_review.cast import make_cast, run_jobs
from tests.peer_review.documents.samples import made, photo, silence
from tests.peer_review.reviewing_cast import all_hand_in, do_reviews, in_days, new_plan, pass_days, upload

pytestmark = pytest.mark.browser
DESK = {"width": 1200, "height": 800}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def write(page, comment):
    page.get_by_label("Your comment on it").fill(comment)
    press(page, "Done")
    expect(page.locator("[data-written]")).to_contain_text(comment)


def finish_review(page):
    page.get_by_label("8", exact=True).check()
    page.get_by_label("Overall comment").fill("Clear and well argued, though the cost of planting needs a source.")
    # The first press may only ask for advice.
    page.evaluate("document.querySelector('[name=advise]')?.remove()")
    press(page, "Hand in the review")
    expect(page.get_by_text("Your review is handed in.")).to_be_visible()


def choose_pdf(page, name):
    page.get_by_label("Files").set_input_files({"name": name, "mimeType": "application/pdf", "buffer": made(name)})
    press(page, "Hand in")
    expect(page.get_by_text("Your work is handed in.")).to_be_visible()


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_a_pdf_is_handed_in_commented_on_read_and_revised(page, transactional_db, size):
    page.set_viewport_size(size)
    cast = make_cast(students=2)
    author, classmate = cast.students
    plan = new_plan(cast, reviews_each=1)
    dates = {"submit_by": in_days(20), "review_by": in_days(25), "closes_at": in_days(27)}
    revision = new_plan(cast, title="Second draft", revises=plan.assignment, **dates)
    enter_as(page, author)
    page.goto(cast.url("my_work", plan.assignment))
    choose_pdf(page, "essay.pdf")
    expect(page.get_by_text("We are checking")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("We are checking")).to_be_hidden()

    all_hand_in(plan, [classmate])
    pass_days(plan, 8)
    enter_as(page, classmate)
    page.goto(cast.url("my_review", plan.assignment, writing.open_peer_review(plan, classmate)))
    first, last = (page.locator("[data-width]", has_text=word) for word in ("Stallholders", "noon"))
    last.scroll_into_view_if_needed()
    if size == PHONE:
        last.click()
        quote = "Stallholders close at noon because their customers stay at home."
    else:
        start, end = first.bounding_box(), last.bounding_box()
        page.mouse.move(start["x"] + 1, start["y"] + start["height"] / 2)
        page.mouse.down()
        page.mouse.move(end["x"] + end["width"] - 1, end["y"] + end["height"] / 2)
        page.mouse.up()
        quote = "Stallholders close at noon"
    press(page, "Comment here")
    write(page, "How do you know why they close?")
    expect(page.get_by_text("Draft saved.")).to_be_visible()
    page.reload()
    expect(page.locator("[data-written]")).to_contain_text(f"Page 1 · “{quote}”")
    assert not accessibility_faults(page)
    finish_review(page)

    do_reviews(plan, [author])
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    plan.assignment.refresh_from_db()
    release_grades(plan.assignment, by=cast.by)
    enter_as(page, author)
    page.goto(cast.url("my_grade", plan.assignment))
    marks = page.locator(".pages mark")
    assert "".join(marks.all_text_contents()) == quote
    marks.first.click()
    comment = page.locator("[popover] li" if size == PHONE else ".margin li")
    expect(comment).to_contain_text("How do you know why they close?")
    expect(comment).to_be_in_viewport()
    if size == DESK:
        assert comment.bounding_box()["y"] == pytest.approx(marks.first.bounding_box()["y"], abs=3)
    assert not accessibility_faults(page)

    page.goto(cast.url("my_work", revision.assignment))
    page.get_by_text("The earlier version and its feedback").click()
    expect(page.locator(".pages mark").first).to_be_visible()
    page.locator("[name=changes]").fill("I asked the stallholders.")
    choose_pdf(page, "report.pdf")
    assert revision.assignment.submissions.get(authors=author).attachments.get().name == "report.pdf"


def test_comments_on_a_line_by_keyboard_on_a_spot_and_on_a_moment(page, transactional_db):
    cast = make_cast(students=2)
    plan, (author, classmate) = new_plan(cast, reviews_each=1), cast.students
    code = zipped(
        [("main.py", b"total = 0\nfor x in range(9):\n    total = 0\n"), ("plot.jpg", photo(size=(400, 200)))]
    )
    hand_in(plan, author, Content(uploads=[upload("code.zip", code), upload("talk.wav", silence(90))]))
    all_hand_in(plan, [classmate])
    pass_days(plan, 8)
    enter_as(page, classmate)
    page.goto(cast.url("my_review", plan.assignment, writing.open_peer_review(plan, classmate)))

    page.get_by_role("button", name="Comment on a passage").focus()
    page.keyboard.press("Enter")
    page.keyboard.type("total")
    for key in ("Tab", "ArrowDown", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("This resets it.")
    page.keyboard.press("Escape")
    expect(page.locator("[data-line='3'] mark").first).to_be_visible()

    page.get_by_text("plot.jpg").first.click()
    page.locator(".picture img").click(position={"x": 100, "y": 100})
    press(page, "Comment here")
    write(page, "Label this axis.")
    page.locator("audio").evaluate("(tape) => new Promise((on) => { tape.onseeked = on; tape.currentTime = 75; })")
    press(page, "Comment on this moment")
    write(page, "A long pause.")
    finish_review(page)
    places = {each.text: each.where for each in Comment.objects.filter(place__isnull=False)}
    assert str(places["This resets it."]) == "Line 3: “total = 0”"
    assert (places["Label this axis."].x, places["Label this axis."].y) == pytest.approx((25, 50), abs=1)
    assert str(places["A long pause."]) == "At 1:15"
