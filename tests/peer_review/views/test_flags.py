import pytest
from playwright.sync_api import expect

from peer_review.domain.grading.evidence import history_of
from tests.consensus_grading.comments.classes import INSULT, PRAISE, commented_class
from tests.peer_review.browsing import accessibility_faults, enter_as
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.flagged import comments_read_by, flagged_table


@pytest.fixture
def assignment(cast):
    return cast.released(table=flagged_table())


@pytest.fixture
def decide(cast, assignment):
    client = signed_in(cast.assistant)

    def post(flag, choice):
        response = client.post(cast.url("decide_flag", assignment, flag), {"choice": choice}, follow=True)
        run_jobs()
        return response

    return post


def test_the_queue_shows_evidence_in_order_with_words_marked(cast, assignment):
    html = signed_in(cast.instructor).get(cast.url("flags", assignment)).text
    assert html.index("<mark>idiot</mark>") < html.index("<mark>excellent</mark>") < html.index("the author could act")
    assert "scored 0; the others gave" in html
    assert "&lt;script&gt;" in html and "<script>alert" not in html


def test_an_insult_waits_for_staff_and_each_decision_can_be_undone(cast, assignment, decide):
    flag = assignment.flags.get(reason="insulting")

    def student_sees_it():
        return any(INSULT in text for text in comments_read_by(cast.students[1], assignment))

    assert not student_sees_it()
    for choice, seen in [("dismiss", True), ("dismiss", True), ("undo", False), ("hide", False), ("undo", False)]:
        decide(flag, choice)
        assert student_sees_it() == seen
    logged = [event.entry.action for event in history_of(flag.review.submission) if event.actor == "The assistant"]
    assert logged == ["dismiss_flag", "show_comment", "undo_flag", "hide_comment", "undo_flag"]


def test_only_excluding_moves_a_grade(cast, assignment, decide):
    flag = assignment.flags.get(comment__text=PRAISE)
    grades = assignment.grades.filter(submission=flag.review.submission).values_list("value", "released_value")
    before = grades.get()
    decide(flag, "hide")
    assert PRAISE not in comments_read_by(cast.students[7], assignment)
    assert "already dealt with" in decide(flag, "exclude").text
    decide(flag, "undo")
    assert PRAISE in comments_read_by(cast.students[7], assignment)
    assert grades.get() == before
    decide(flag, "exclude")
    assert grades.get()[0] > before[0] + 1
    assert grades.get()[1] == before[1]
    decide(flag, "undo")
    assert grades.get() == before
    assert assignment.flags.get(pk=flag.pk).state == "open"


def test_minor_flags_go_in_bulk_and_insults_do_not(cast, assignment):
    client, address = signed_in(cast.instructor), cast.url("decide_flags", assignment)
    dismissed = assignment.flags.filter(state="dismissed")
    client.post(f"{address}?reason=insulting", {"choice": "dismiss"})
    assert not dismissed.exists()
    client.post(f"{address}?reason=empty", {"choice": "dismiss"})
    assert dismissed.count() == 2
    client.post(f"{address}?reason=empty", {"choice": "undo"})
    assert not dismissed.exists()


def test_a_flag_of_another_course_is_out_of_reach(assignment):
    other = make_cast("other")
    address = other.url("decide_flag", other.empty(), assignment.flags.first())
    assert signed_in(other.instructor).post(address, {"choice": "dismiss"}).status_code == 404


def test_the_language_page_takes_the_papers_share(cast, assignment):
    client, address = signed_in(cast.instructor), cast.url("flags_language", assignment)
    client.post(address, {"group_by": "misalignment", "percent": "25"})
    assert client.get(cast.url("flags_progress", assignment)).json()["done"] is False
    run_jobs()
    assert sum("subjectivity" in flag.reasons for flag in assignment.flags.all()) == 6
    assert "Too few comments" in client.get(address).text
    assert "Hedging" in client.get(cast.url("rater_report", assignment, cast.students[2])).text


def test_the_language_page_draws_a_larger_class(cast):
    client = signed_in(cast.instructor)
    address = cast.url("flags_language", cast.graded(table=commented_class(40)))
    client.post(address, {"group_by": "misalignment"})
    run_jobs()
    html = client.get(address).text
    assert html.count("<svg") >= 2 and "Score minus the grade" in html


@pytest.mark.browser
def test_the_queue_works_by_keyboard(page, transactional_db):
    cast = make_cast()
    assignment = cast.released(table=flagged_table())
    enter_as(page, cast.instructor)
    page.goto(cast.url("flags", assignment))
    page.get_by_role("button", name="Keep it hidden").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Hid the comment on work-1")
    page.goto(cast.url("flags", assignment) + "?show=decided")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("open again")
