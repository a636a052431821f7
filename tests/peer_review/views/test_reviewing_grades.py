from decimal import Decimal

import polars as pl
import pytest

from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.grades.final_grades import final_grades
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.grading.runs import close_assignment, regrade
from peer_review.domain.ratings.reviews import exclude_review
from peer_review.domain.reviewing_grades.advice import advice_for
from peer_review.domain.reviewing_grades.releasing import pending_changes, update_released
from peer_review.domain.reviewing_grades.votes import rate_review
from peer_review.models import Job
from peer_review.models.reviewing_grades import Helpfulness, Vote
from tests.peer_review.cast import ratings_table, run_jobs, signed_in
from tests.peer_review.reviewing_cast import do_reviews, pass_days, reviewing


def finals(assignment):
    return dict(final_grades(assignment).select("rater_id", "value").iter_rows())


@pytest.fixture
def weighted(cast):
    """Student 0 skipped their reviews."""
    assignment = cast.graded(table=ratings_table().filter(pl.col("rater") != "s0"))
    update_policy(assignment, by=cast.by, reviewing_weight=15, expected_reviews=3)
    return assignment


def test_the_steps_add_up_to_what_the_gradebook_gets(cast, weighted):
    # The release does not wait for the job that works the reviewing grades out.
    release_grades(weighted, by=cast.by)
    table = final_grades(weighted)
    assert table.height == 8
    for student, row in zip(cast.students, table.iter_rows(named=True), strict=True):
        seen = explain_to_student(weighted, student)
        assert sum(step.points for step in seen.steps) == seen.value == Decimal(str(row["value"]))
        assert row["value"] == pytest.approx(0.85 * row["work"] + 0.15 * row["reviewing"], abs=0.0051)
    assert table["reviewing"][0] == 0 < table["reviewing"][1:].min()
    assert "0 / 3" in signed_in(cast.students[0]).get(cast.url("my_grade", weighted)).text


def test_a_release_ahead_of_the_job_gives_the_figures_that_the_job_gives(cast, weighted):
    release_grades(weighted, by=cast.by)
    run_jobs()
    shares = list(weighted.reviewing_grades.values_list("share", "released_share"))
    assert len(shares) == 8
    assert all(newest == released for newest, released in shares)
    assert "Working out" not in signed_in(cast.instructor).get(cast.url("reviewing_grades", weighted)).text


def test_the_instructor_sees_it_before_the_release_and_can_set_it(cast, weighted):
    client, student = signed_in(cast.instructor), cast.students[0]
    assert "Working out" in client.get(cast.url("reviewing_grades", weighted)).text
    run_jobs()
    assert "0 / 3" in client.get(cast.url("reviewing_grades", weighted)).text
    assert "Reviewing grade" not in signed_in(student).get(cast.url("my_grade", weighted)).text
    client.post(cast.url("set_reviewing_grade", weighted, student), {"percent": 100, "reason": "Ill."})
    release_grades(weighted, by=cast.by)
    before = finals(weighted)
    assert final_grades(weighted, [student.pk])["reviewing"][0] == 10
    lower = {"reason": "Not ill after all."}
    assert "This lowers a released grade" in client.post(cast.url("set_reviewing_grade", weighted, student), lower).text
    assert finals(weighted) == before
    client.post(cast.url("set_reviewing_grade", weighted, student), lower | {"confirm_lowering": "on"})
    assert finals(weighted) == before | {student.pk: pytest.approx(before[student.pk] - 1.5)}


def test_once_released_it_moves_only_when_the_instructor_says_so(cast, weighted):
    release_grades(weighted, by=cast.by)
    before = finals(weighted)
    for student in cast.students:
        seen = explain_to_student(weighted, student)
        rate_review(seen, seen.reviews[0], student, Helpfulness.NONE)
    Vote.objects.update(strict=False)
    update_policy(weighted, by=cast.by, reviewing_weight=40)
    regrade(weighted, by=cast.by)
    run_jobs()
    release_grades(weighted, by=cast.by)
    assert finals(weighted) == before
    assert weighted.reviewing_grades.filter(helpfulness__lt=1).exists()

    pending = pending_changes(weighted)
    assert 0 < pending["falling"] < pending["all"] == 8
    assert update_released(weighted, "More weight.", by=cast.by) == 8 - pending["falling"]
    assert all(value >= before[key] for key, value in finals(weighted).items())
    assert weighted.grades.filter(version=2).count() == 8 - pending["falling"]
    update_policy(weighted, by=cast.by, reviewing_weight=0)
    choices, teacher = {"falling": "lower", "reason": "Dropped."}, signed_in(cast.instructor)
    assert "8 released grades still give reviewing its earlier weight" in teacher.get(weighted.get_absolute_url()).text
    address, shown = cast.url("update_reviewing_grades", weighted), finals(weighted)
    falling = teacher.get(address).context["form"]["previewed_falls"].value()
    assert falling > 0
    again = teacher.post(address, choices | {"previewed_falls": falling - 1}, follow=True)
    assert "changed since this preview" in again.text and finals(weighted) == shown
    teacher.post(address, choices | {"previewed_falls": again.context["form"]["previewed_falls"].value()})
    assert "earlier weight" not in teacher.get(weighted.get_absolute_url()).text
    assert final_grades(weighted).select((pl.col("value") == pl.col("work")).all()).item()


def test_an_update_releases_no_change_to_the_work_itself(cast, weighted):
    release_grades(weighted, by=cast.by)
    work = final_grades(weighted)["work"].to_list()
    exclude_review(weighted.reviews.filter(submission__grade__ratings=3).first(), by=cast.by)
    update_policy(weighted, by=cast.by, reviewing_weight=30)
    run_jobs()
    assert weighted.grades.releasable().exists()
    update_released(weighted, "More weight.", by=cast.by, lower=True)
    assert final_grades(weighted)["work"].to_list() == work


def test_nobody_loses_marks_for_having_nothing_to_review(cast):
    plan = reviewing(cast, cast.students[:1])
    update_policy(plan.assignment, by=cast.by, reviewing_weight=20)
    override_grade(plan.assignment.submissions.get(), 5, "Graded by hand.", by=cast.by)
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    release_grades(plan.assignment, by=cast.by)
    assert finals(plan.assignment) == {cast.students[0].pk: 6}


def test_in_a_peer_review_skipped_reviews_count_and_flat_scores_get_advice(cast):
    plan = reviewing(cast)
    update_policy(plan.assignment, by=cast.by, reviewing_weight=20)
    do_reviews(plan, cast.students[1:])
    pass_days(plan, 9)
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    release_grades(plan.assignment, by=cast.by)
    assert final_grades(plan.assignment)["reviewing"].to_list() == [0] + [10] * 7
    assert "same score" in advice_for(plan.assignment, cast.students[1])[0]
    assert not advice_for(plan.assignment, cast.students[0])


def test_without_a_weight_nothing_is_computed(cast):
    assignment = cast.released()
    assert not assignment.reviewing_grades.exists()
    assert not Job.objects.filter(name__startswith="reviewing_grades.").exists()


@pytest.mark.parametrize(("method", "kinds"), [("mean", ["average"]), ("median", ["average", "reviewers"])])
def test_the_steps_follow_the_method(cast, method, kinds):
    seen = explain_to_student(cast.released(method=method), cast.students[0])
    assert [step.kind for step in seen.steps] == kinds
    assert sum(step.points for step in seen.steps) == seen.value


def test_assistants_cannot_change_the_rules_or_the_grades(cast, weighted):
    client = signed_in(cast.assistant)
    for name, *more in (
        ("assignment_settings",),
        ("update_reviewing_grades",),
        ("set_reviewing_grade", cast.students[0]),
    ):
        assert client.post(cast.url(name, weighted, *more)).status_code == 403


def test_students_are_told_the_weight_beforehand(cast):
    assignment, client = reviewing(cast).assignment, signed_in(cast.students[0])
    assert "Your reviewing counts" not in client.get(cast.url("my_assignment", assignment)).text
    update_policy(assignment, by=cast.by, reviewing_weight=15)
    assert "Your reviewing counts for 15%" in client.get(cast.url("my_assignment", assignment)).text


def test_staff_can_tell_the_works_grade_from_the_one_that_the_student_sees(cast, weighted):
    client, student = signed_in(cast.instructor), cast.students[0]
    run_jobs()
    preview = client.get(cast.url("release", weighted)).text
    release_grades(weighted, by=cast.by)
    seen = explain_to_student(weighted, student).value
    for text in (preview, client.get(cast.url("grades", weighted)).text, client.get(cast.url("person", student)).text):
        assert "Reviewing 0.00" in text.partition(f"<strong>{seen}</strong>")[2]
    assert f"<h2>Essay: {seen} / 10" in client.get(cast.url("record", student)).text


def test_a_review_that_staff_left_out_is_not_done(cast, weighted):
    student = cast.students[1]
    exclude_review(weighted.reviews.filter(rater=student).first(), by=cast.by)
    run_jobs()
    row = weighted.reviewing_grades.get(rater=student)
    assert (row.done, row.asked) == (2, 3)
    assert row.share <= 0.67


@pytest.mark.parametrize(("choice", "share"), [("excused", 1), ("missing", 0)])
def test_at_an_early_close_the_instructor_says_what_unwritten_reviews_cost(cast, choice, share):
    plan, client = reviewing(cast), signed_in(cast.instructor)
    assignment = plan.assignment
    update_policy(assignment, by=cast.by, reviewing_weight=20)
    do_reviews(plan, cast.students[1:])
    assert "1 student has reviews left to write" in client.get(assignment.get_absolute_url()).text
    # As from a page that was opened before there was anything to ask.
    assert "Say whether those count as missing" in client.post(cast.url("close", assignment), follow=True).text
    client.post(cast.url("close", assignment), {"unfinished": choice})
    run_jobs()
    assert assignment.reviewing_grades.get(rater=cast.students[0]).share == share
    assert "early close" in client.get(cast.url("assignment_settings", assignment)).text
