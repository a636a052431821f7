import pytest

from peer_review.domain.appeals import make_appeal
from peer_review.domain.grading.explanation import explain_to_student
from tests.peer_review.cast import make_cast, signed_in

pytestmark = pytest.mark.browser


def test_a_decimal_comma_or_point_is_kept_whatever_the_languages_of_browser_and_page(browser, live_server, settings):
    cast = make_cast()
    assignment, student = cast.released(), cast.students[0]
    grade = explain_to_student(assignment, student).grade
    appeal = make_appeal(grade, student, "The sources were missed.", warned_of_lowering=False)
    session = signed_in(cast.assistant).session.session_key
    url = live_server.url + cast.url("answer_appeal", assignment, appeal)
    for locale, language, typed, stored, shown in [
        ("en-US", "pt", "6,5", 6.5, "6,5"),
        ("en-US", "en", "7,5", 7.5, "7.5"),
        ("pt-BR", "pt", "8.5", 8.5, "8,5"),
        ("pt-BR", "en", "9,5", 9.5, "9.5"),
    ]:
        with browser.new_context(locale=locale) as context:
            cookies = {"sessionid": session, settings.LANGUAGE_COOKIE_NAME: language}
            context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies.items()])
            page = context.new_page()
            page.goto(url)
            page.locator("[name=answer]").fill("Read again.")
            page.locator("[name=regrade]").clear()
            page.locator("[name=regrade]").press_sequentially(typed)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            appeal.refresh_from_db()
            assert appeal.regrade == stored
            page.goto(url)
            assert page.locator("[name=regrade]").input_value() == shown
