"""Where things stand on the smallest phone, and on paper."""

import pypdfium2
import pytest

from peer_review.domain.grades.release import release_grades
from peer_review.domain.reviewing import writing
from tests.peer_review.browsing import enter_as
from tests.peer_review.cast import make_cast
from tests.peer_review.reviewing_cast import do_reviews, pass_days, reviewing, sweep_up

pytestmark = pytest.mark.browser

SMALL_PHONE = {"width": 320, "height": 568}


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")


def is_on_first_screen(box):
    return box["left"] >= 0 and box["right"] <= SMALL_PHONE["width"] and box["bottom"] <= SMALL_PHONE["height"]


def test_the_scale_and_the_tabs_keep_to_one_line_and_grades_come_on_the_first_screen(page, live_server):
    cast = make_cast(students=4)
    plan, student = reviewing(cast), cast.students[0]
    page.set_viewport_size(SMALL_PHONE)
    enter_as(page, student)
    page.goto(cast.url("my_review", plan.assignment, writing.open_peer_review(plan, student)))
    scale = boxes(page, ".points input")
    assert len(scale) == 11 and len({each["top"] for each in scale}) == 1
    assert min(each["width"] for each in scale) >= 24 and scale[-1]["right"] <= 320
    page.get_by_role("radio", name="7").click()
    page.keyboard.press("ArrowRight")
    assert page.locator(".points :checked").input_value() == "8"

    do_reviews(plan, cast.students)
    pass_days(plan, 9)
    sweep_up()
    plan.assignment.refresh_from_db()
    release_grades(plan.assignment, by=cast.by)
    for url, grade in [
        (cast.url("course"), ".list strong"),
        (cast.url("my_grade", plan.assignment), ".result strong"),
        (cast.url("my_gradebook"), "td.num"),
    ]:
        page.goto(url)
        assert is_on_first_screen(boxes(page, grade)[0]), url

    enter_as(page, cast.instructor)
    for url in (cast.url("grades", plan.assignment), cast.url("gradebook")):
        page.goto(url)
        assert is_on_first_screen(boxes(page, "td.num")[0]), url
    page.goto(cast.url("assignment_settings", plan.assignment))
    assert len({each["top"] for each in boxes(page, ".tabs a")}) == 1
    assert is_on_first_screen(boxes(page, ".tabs [aria-current=page]")[0])


def test_the_record_of_four_assignments_prints_on_three_light_pages_at_most(page, live_server):
    cast = make_cast(students=4)
    for number in range(4):
        cast.released(f"Essay {number}")
    enter_as(page, cast.instructor)
    page.emulate_media(color_scheme="dark")
    page.goto(cast.url("record", cast.students[0]))
    assert page.evaluate("getComputedStyle(document.body).colorScheme") == "dark"
    sheets = pypdfium2.PdfDocument(page.pdf(format="A4", print_background=True))
    text = " ".join(sheet.get_textpage().get_text_range() for sheet in sheets)
    assert len(sheets) <= 3
    assert "Print" not in text and text.count("needs evidence") == 12
    assert sheets[0].render(0.2).to_numpy().mean() > 220
