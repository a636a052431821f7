import pytest
from playwright.sync_api import expect

from peer_review.domain.grading.evidence import history_of
from peer_review.domain.grading.explanation import explain_to_student
from tests.consensus_grading.comments.classes import INSULT, PRAISE, changed, commented_class
from tests.peer_review.api.calling import Api, address_of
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
    assert html.index(f"<mark>{INSULT}") < html.index("<mark>excellent</mark>") < html.rindex("Says nothing about")
    assert html.count("The score may be a slip.") == 1 and "Has words that may insult" not in html
    assert "scored 0; the others gave" in html
    assert "&lt;script&gt;" in html and "<script>alert" not in html


def test_an_insult_waits_for_staff_and_each_decision_can_be_undone(cast, assignment, decide):
    flag = assignment.flags.get(reason="insulting")

    def student_sees_it():
        return any(INSULT in text for text in comments_read_by(cast.students[1], assignment))

    assert not student_sees_it()
    for choice, seen in [("dismiss", True), ("dismiss", True), ("reopen", False), ("hide", False), ("reopen", False)]:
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
    assert "already dealt with" in decide(flag, "dismiss").text
    decide(flag, "reopen")
    assert PRAISE in comments_read_by(cast.students[7], assignment)
    assert grades.get() == before
    decide(flag, "leave_out")
    assert grades.get()[0] > before[0] + 1
    assert grades.get()[1] == before[1]
    decide(flag, "count_again")
    assert grades.get() == before
    assert flag in assignment.flags.open()


def report(cast, assignment, review):
    student = review.submission.authors.get()
    seen = next(each for each in explain_to_student(assignment, student).reviews if each.review_id == review.pk)
    client = signed_in(student)
    client.post(cast.url("report_review", assignment, seen.handle), {"text": "It is rude."})
    return assignment.flags.get(reason="reported"), lambda: client.get(cast.url("my_grade", assignment)).text


def test_a_report_and_a_flag_on_one_review_always_agree(cast, assignment, decide):
    flag = assignment.flags.get(reason="insulting")
    reported, students_page = report(cast, assignment, flag.review)
    staff = signed_in(cast.instructor)
    others = f"{assignment.flags.open().count() - 1} other flags"
    course, overview = (staff.get(address).text for address in (cast.url("course"), assignment.get_absolute_url()))
    assert "1 reported review" in course and "A student has reported a review" in overview
    assert others in course and others in overview
    assert "It is rude." in staff.get(cast.url("flags", assignment)).text
    assert "Waiting for staff" in students_page() and "until it has been checked" in students_page()
    for on, choice, states, told, is_read in [
        (reported, "hide", ("hidden", "hidden"), "Staff hid a comment", False),
        (reported, "reopen", ("open", "open"), "until it has been checked", False),
        (reported, "hide", ("hidden", "hidden"), "Staff hid a comment", False),
        (reported, "show", ("dismissed", "dismissed"), "let the review stand", True),
        (flag, "hide", ("hidden", "hidden"), "Staff hid what", False),
        (flag, "reopen", ("open", "dismissed"), "until it has been checked", False),
        (reported, "reopen", ("open", "open"), "Waiting for staff", False),
        (reported, "leave_out", ("excluded", "excluded"), "left the review out. Its score stays", False),
        (flag, "count_again", ("open", "open"), "Waiting for staff", False),
        (flag, "dismiss", ("dismissed", "open"), "Waiting for staff", True),
    ]:
        decide(on, choice)
        assert tuple(assignment.flags.with_state().get(pk=each.pk).state for each in (flag, reported)) == states
        assert told in students_page()
        assert (INSULT in students_page()) == is_read


def test_a_student_keeps_the_decision_on_a_review_that_was_left_out_from_any_page(cast, assignment):
    review = assignment.flags.get(reason="insulting").review
    _reported, students_page = report(cast, assignment, review)
    staff = signed_in(cast.instructor)
    staff.post(cast.url("exclude_review", assignment, review))
    run_jobs()
    Api(cast.course).post(
        address_of(assignment) + "release/", {"reason": "A review was left out.", "confirm_lowering": True}
    )
    assert "not part of this grade. Staff left the review out." in students_page()
    assert "reported review" not in staff.get(cast.url("course")).text
    staff.post(cast.url("restore_review", assignment, review))
    run_jobs()
    assert "Waiting for staff" in students_page()
    assert sorted(review.flags.open().values_list("reason", flat=True)) == ["insulting", "reported"]
    assert review.comments.get().visibility == "held"


def test_a_reviewers_pasted_comments_share_one_card(cast):
    table, client = commented_class(8), signed_in(cast.instructor)
    for rater, text in {"s3": "The sources fit the topic of the essay.", "s4": "Each part has its heading."}.items():
        for row in table.with_row_index().filter(rater=rater)["index"]:
            table = changed(table, row, comment=text)
    assignment = cast.graded(table=table)
    html = client.get(cast.url("flags", assignment), {"reason": "pasted"}).text
    assert (html.count("3 pasted comments"), html.count("Each part has"), "6 flags" in html) == (2, 1, True)
    client.post(cast.url("decide_flags", assignment), {"choice": "dismiss", "pasted_by": cast.students[3].pk})
    assert [flag.review.rater for flag in assignment.flags.open().filter(reason="pasted")] == [cast.students[4]] * 3


def test_minor_flags_go_in_bulk_and_insults_do_not(cast, assignment):
    client, address = signed_in(cast.instructor), cast.url("decide_flags", assignment)
    dismissed = assignment.flags.in_state("dismissed")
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
    expect(page.get_by_role("status")).to_contain_text("Hid the comment on the work of Student 001")
    page.goto(cast.url("flags", assignment) + "?show=decided")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("open again")
