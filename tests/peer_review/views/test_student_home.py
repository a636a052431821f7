"""A student's pages agree on their grade, or on why they have none."""

import polars as pl

from peer_review import host
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.reviewing.progress import peer_reviews
from tests.peer_review.cast import ratings_table, run_jobs, signed_in
from tests.peer_review.reviewing_cast import all_hand_in, do_reviews, in_days, new_plan, pass_days, reviewing

HELD = "too few scores for a fair grade"


def pages_of(cast, student, assignment):
    urls = cast.url("course"), cast.url("my_assignment", assignment), cast.url("my_grade", assignment)
    client = signed_in(student)
    return [client.get(url, follow=True).text for url in urls]


def close(cast, assignment):
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assignment.refresh_from_db()


def test_a_held_student_is_told_why_once_classmates_have_their_grades(cast):
    plan, student = reviewing(cast, cast.students[:4]), cast.students[0]
    do_reviews(plan, cast.students[:4])
    for review in peer_reviews(plan.assignment).filter(submission__authors=student)[:2]:
        review.state = review.State.EXCLUDED
        review.save()
    close(cast, plan.assignment)
    assert not any(HELD in page for page in pages_of(cast, student, plan.assignment))
    release_grades(plan.assignment, by=cast.by)
    assert all(HELD in page for page in pages_of(cast, student, plan.assignment))
    assert HELD in signed_in(student).get(cast.url("my_gradebook")).text
    assert not any(HELD in page for page in pages_of(cast, cast.students[1], plan.assignment))
    assert HELD not in signed_in(cast.students[1]).get(cast.url("my_gradebook")).text


def test_the_home_page_shows_the_released_grade_and_no_other(cast):
    essay, student = cast.graded(table=ratings_table().with_columns(score=pl.lit(7))), cast.students[0]
    assert "7.00" not in signed_in(student).get(cast.url("course")).text
    release_grades(essay, by=cast.by)
    assert host.released_grades(essay)["s0"] == 7
    assert "<strong>7.00</strong> / 10" in signed_in(student).get(cast.url("course")).text


def test_a_grade_that_changed_after_its_release_says_what_it_was(cast):
    essay, student = cast.graded(table=ratings_table().with_columns(score=pl.lit(7))), cast.students[0]
    release_grades(essay, by=cast.by)
    client, url = signed_in(student), cast.url("my_grade", essay)
    assert "Changed from" not in client.get(url).text
    for before, after in ((7, 9), (9, 8)):
        override_grade(essay.submissions.get(authors=student), after, "Read again.", by=cast.by, confirm_lowering=True)
        assert f"Changed from {before}.00 on" in client.get(url).text


def test_the_latest_grade_comes_before_two_things_to_do(cast):
    cast.released()
    new_plan(cast)
    client = signed_in(cast.students[0])
    assert "Latest grade" not in client.get(cast.url("course")).text
    new_plan(cast, title="Second report")
    home = client.get(cast.url("course")).text
    assert home.index("Latest grade") < home.index("</strong> / 10") < home.index("To do")


def test_past_deadlines_and_late_work_are_called_so(cast):
    plan = reviewing(cast, cast.students[:4])
    plan.assignment.submissions.update(created_at=in_days(-2))
    all_hand_in(plan, cast.students[4:5])
    on_time, late = (signed_in(cast.students[n]).get(cast.url("my_assignment", plan.assignment)).text for n in (0, 4))
    assert "Work was due" in on_time and "Reviews are due" in on_time
    assert "Handed in late" in late and "Handed in late" not in on_time
    close(cast, plan.assignment)
    assert "Reviews are due" not in pages_of(cast, cast.students[0], plan.assignment)[1]


def test_an_excused_student_is_not_told_that_a_grade_is_ready(cast):
    plan, student = new_plan(cast), cast.students[4]
    all_hand_in(plan, cast.students[:4])
    pass_days(plan, 8)
    do_reviews(plan, cast.students[:4])
    close(cast, plan.assignment)
    signed_in(cast.instructor).post(cast.url("decide_grade", plan.assignment, student), {"if_missing": "excused"})
    release_grades(plan.assignment, by=cast.by)
    for page in pages_of(cast, student, plan.assignment):
        assert "excused" in page.lower() and "is ready" not in page


def test_no_review_is_called_not_counted_before_the_first_grading(cast):
    essay, teacher = cast.rated(), signed_in(cast.instructor)
    page = teacher.get(cast.url("submission", essay, essay.submissions.first())).text
    assert "needs evidence" in page and "Not counted" not in page
