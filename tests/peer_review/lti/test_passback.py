import re
import threading
import time
from datetime import timedelta

import polars as pl
import pytest
from django.utils import timezone

from peer_review.domain import jobs
from peer_review.domain.assignments.editing import single_score
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grades.restoring import reissue_grades
from peer_review.domain.lti import passback, posting, sending
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.ratings.batches import store_submissions
from peer_review.models import Job
from peer_review.models.lti import LtiColumn, LtiDelivery, LtiPlatform
from tests.peer_review.cast import ratings_table, run_jobs, signed_in
from tests.peer_review.lti.gradebook import counts, expected, on, override, release
from tests.peer_review.lti.launching import connect, later, launch, register, wordless_cast
from tests.peer_review.lti.stand_in import GRADES, INSTRUCTOR, LOST, SCOPE
from tests.peer_review.processes import running, wait_until

both = on("canvas", "moodle")


@pytest.fixture
def cast(db):
    return wordless_cast(5)


@both
def test_released_grades_arrive_and_then_only_changes(lms, cast, assignment):
    assert not lms.posts
    release(cast, assignment)
    assert (lms.grades[1], counts(assignment)) == (expected(cast, assignment), {"sent": 5})
    post = lms.posts[0]
    assert (post["activityProgress"], post["gradingProgress"], "comment" in post) == ("Completed", "FullyGraded", False)
    assert re.search(r"\.\d{3}\+00:00$", post["timestamp"])
    override(cast, assignment, 2, 0)
    later(lms)
    assert [(post["userId"], post["scoreGiven"]) for post in lms.posts[5:]] == [("u2", 0)]
    assert lms.grades[1]["u2"] == 0


@both
def test_after_a_restore_the_gradebook_is_sent_every_grade_again(lms, cast, assignment):
    release(cast, assignment)
    # The platform holds a grade from after the backup was made.
    lms.grades[1]["u2"] = 0.01
    reissue_grades()
    assert counts(assignment) == {"waiting": 5}
    later(lms)
    assert (lms.grades[1], counts(assignment)) == (expected(cast, assignment), {"sent": 5})


@on("moodle")
def test_a_quick_correction_waits_for_the_next_second(lms, cast, assignment):
    release(cast, assignment)
    override(cast, assignment, 4, 1.5)
    wait_until(lambda: run_jobs() or counts(assignment) == {"sent": 5})
    assert (lms.grades[1]["u4"], len(lms.posts)) == (0.15, 6)


def test_nothing_is_sent_for_held_work_or_for_a_student_who_left(lms, cast):
    table = ratings_table(5).filter((pl.col("author") != "s0") | (pl.int_range(pl.len()).over("author") == 0))
    assignment = cast.graded(table=table, method="mean")
    teacher = connect(lms, cast, assignment)
    lms.members.pop()
    teacher.post(cast.url("lti_sync"))
    release(cast, assignment)
    assert set(lms.grades[1]) == {"u1", "u2", "u3"}


def test_a_scale_below_zero_is_moved_up_to_it(lms, cast):
    table = ratings_table(5).with_columns(score=pl.lit(-1.0))
    assignment = cast.graded(table=table, criteria=single_score(-2, 2), method="mean")
    connect(lms, cast, assignment)
    release(cast, assignment)
    assert set(lms.grades[1].values()) == {0.25}


def test_without_a_roster_a_grade_follows_the_students_first_launch(lms, cast):
    assignment = cast.released(method="mean")
    LtiPlatform.objects.get().contexts.create(course=cast.course, external_id="c1")
    launch(lms, lms.claims("u3", number="s3", link="essay", column=1, assignment=assignment.pk))
    run_jobs()
    launch(lms, lms.claims("u1", number="s1"))
    run_jobs()
    assert [post["userId"] for post in lms.posts] == ["u3", "u1"]


@both
def test_a_column_is_added_once_unless_deep_linking_made_one(lms, cast):
    made, linked = cast.graded(method="mean"), cast.graded("Linked", method="mean")
    teacher = connect(lms, cast)
    lms.column(5, resourceId=f"peer-review-{linked.pk}")
    preview = teacher.get(cast.url("release", made)).text
    assert "in a new column" in preview
    assert "counts twice" in preview
    release(cast, made), release(cast, linked)
    override(cast, made, 0, 3)
    later(lms)
    assert {key: column.get("label") for key, column in lms.columns.items()} == {5: None, 102: "Essay"}
    assert (lms.grades[102], lms.grades[5]) == (expected(cast, made), expected(cast, linked))


def test_a_corrected_attempt_reaches_the_gradebook(lms, cast, assignment):
    store_submissions(assignment, [{"submission": "work-1", "authors": ["s0", "s1"], "attempt": 2}], by=cast.by)
    run_jobs()
    release(cast, assignment)
    store_submissions(assignment, [{"submission": "work-0", "attempt": 3}], by=cast.by)
    release_grades(assignment, by=cast.by, confirm_lowering=True)
    later(lms)
    assert lms.grades[1] == expected(cast, assignment)


def test_without_leave_to_add_a_column_the_instructor_is_told(lms, cast):
    assignment = cast.graded(method="mean")
    connect(lms, cast)
    limited = {GRADES: {"lineitems": lms.service("/items"), "scope": [SCOPE + "lineitem.readonly", SCOPE + "score"]}}
    teacher = launch(lms, lms.claims("t", [INSTRUCTOR]) | limited).client
    release(cast, assignment)
    assert "There is no gradebook column" in teacher.get(assignment.get_absolute_url()).text
    assert not lms.columns


def test_what_may_pass_is_retried(lms, cast, assignment):
    throttled = (403, "403 Forbidden (Rate Limit Exceeded)")
    lms.faults["/scores"] = [None, (429, {}, {"Retry-After": 900}), throttled, (503, {}), LOST, (401, {})]
    release(cast, assignment)
    assert counts(assignment) == {"sent": 1, "waiting": 4}
    pause = timezone.now() + timedelta(seconds=890)
    assert Job.objects.get(name="lti.send").run_after > pause < LtiPlatform.objects.get().busy_until
    for _ in range(4):
        later(lms)
    assert (lms.grades[1], counts(assignment)) == (expected(cast, assignment), {"sent": 5})


def test_one_grade_that_always_fails_holds_up_no_other_and_is_given_up(lms, cast, assignment, monkeypatch):
    monkeypatch.setattr(posting, "MAX_FAILURES", 1)
    lms.faults["/scores"] = [(500, {}), *[None] * 4, (500, {}), (500, {})]
    release(cast, assignment)
    later(lms), later(lms)
    assert counts(assignment) == {"sent": 4, "failed": 1}


@pytest.mark.parametrize(
    ("path", "answer", "problem"),
    [("/scores", (403, {}), "forbidden"), ("/token", (400, {"error": "invalid_client"}), "token")],
)
def test_a_refusal_of_the_whole_column_is_not_repeated_until_asked(lms, cast, assignment, path, answer, problem):
    lms.faults = {path: [answer] * 2, "/results": [answer] * 2}
    release(cast, assignment)
    later(lms)
    assert list(LtiDelivery.objects.values_list("state", "problem").distinct()) == [("failed", problem)]
    action = cast.url("lti_gradebook_action", assignment)
    assert signed_in(cast.assistant).post(action, {"resend": "failed"}).status_code == 403
    signed_in(cast.instructor).post(action, {"resend": "failed"})
    later(lms)
    assert lms.grades[1] == expected(cast, assignment)


@both
def test_one_students_refusal_is_shown_and_can_be_resent(lms, cast, assignment):
    lms.not_students = {"u1"}
    lms.faults["/scores"] = [(302, {}, {"Location": f"{lms.url}/login"})]
    release(cast, assignment)
    teacher = signed_in(cast.instructor)
    shown = teacher.get(cast.url("lti_gradebook", assignment), {"status": "failed"})
    assert [row.rater for row in shown.context["rows"]] == sorted(cast.students[:2], key=lambda one: one.pk)
    assert ("is not a student" if lms.family == "canvas" else "have left its course") in shown.text
    lms.not_students = set()
    teacher.post(
        cast.url("lti_gradebook_action", assignment), {"resend": LtiDelivery.objects.get(rater=cast.students[1]).pk}
    )
    later(lms)
    assert counts(assignment) == {"sent": 4, "failed": 1}


@both
def test_a_post_refused_as_stale_is_read_back_before_it_counts_as_failed(lms, cast, assignment):
    override(cast, assignment, 0, 6)
    lms.grades[1] = {"u0": 0.6, "u1": 0.001}
    lms.stamps = {(1, user): time.time() + 60 for user in ("u0", "u1")}
    release(cast, assignment)
    assert [one.rater for one in LtiDelivery.objects.exclude(state="sent")] == [cast.students[1]]


def test_a_deleted_column_fails_at_once_and_can_be_replaced(lms, cast, assignment):
    del lms.columns[1]
    release(cast, assignment)
    assert (counts(assignment), lms.requests.count("/items/1/scores")) == ({"failed": 5}, 1)
    signed_in(cast.instructor).post(
        cast.url("lti_gradebook_action", assignment), {"forget": LtiColumn.objects.get().pk}
    )
    run_jobs()
    assert lms.grades[101] == expected(cast, assignment)


def test_sending_can_be_switched_off_and_on(lms, cast, assignment):
    teacher, action = signed_in(cast.instructor), cast.url("lti_gradebook_action", assignment)
    teacher.post(action, {"pause": "yes"})
    release(cast, assignment)
    assert not lms.posts
    teacher.post(action, {"pause": "no"})
    run_jobs()
    assert len(lms.posts) == 5


def test_a_grade_that_changes_while_it_is_being_posted_is_posted_again(lms, cast, assignment, monkeypatch):
    post = sending.Services.post_score

    def overtaken(*arguments):
        monkeypatch.undo()
        post(*arguments)
        override(cast, assignment, int(arguments[2][1:]), 0.5)
        passback.plan(assignment.pk, None)

    monkeypatch.setattr(sending.Services, "post_score", overtaken)
    release(cast, assignment)
    later(lms)
    assert lms.grades[1] == expected(cast, assignment)


def test_a_grade_for_work_that_was_someone_elses_is_pointed_out(lms, cast, assignment):
    release(cast, assignment)
    set_authors(assignment.submissions.get(authors=cast.students[0]), [], by=cast.by)
    release_grades(assignment, by=cast.by, confirm_lowering=True)
    later(lms)
    assert "Remove the grade in the LMS" in signed_in(cast.instructor).get(cast.url("lti_gradebook", assignment)).text


def test_each_registration_uses_its_own_token_and_audience(lms, cast, assignment):
    release(cast, assignment)
    lms.audience = "https://audience.example"
    register(lms, "second", token_audience=lms.audience)
    launch(lms, lms.claims("t", [INSTRUCTOR], link="again", column=2, assignment=assignment.pk), client_id="second")
    run_jobs()
    assert [post["client"] for post in lms.posts] == ["tool"] * 5 + ["second"] * 5


def test_a_platform_gets_one_request_at_a_time_in_short_jobs(lms, cast, assignment, monkeypatch):
    monkeypatch.setattr(sending, "CHUNK", 2)
    other_worker = sending._Turn(LtiPlatform.objects.get())
    release(cast, assignment)
    assert not lms.posts
    other_worker.end()
    Job.objects.filter(name="lti.send").update(run_after=timezone.now())
    assert (jobs.run_next(), len(lms.posts)) == (True, 2)
    run_jobs()
    assert len(lms.posts) == 5


@pytest.mark.processes
def test_a_killed_worker_repeats_one_post_and_loses_none(transactional_db, lms, cast, assignment):
    caught, killed = threading.Event(), threading.Event()
    lms.faults["/scores"] = [None, None, lambda: caught.set() or (killed.wait(90) and LOST)]
    with running("worker", PEER_REVIEW_JOB_LEASE_SECONDS="1"):
        release_grades(assignment, by=cast.by)
        assert caught.wait(90)
    killed.set()
    assert counts(assignment) == {"sent": 2, "waiting": 3}
    wait_until(lambda: jobs.work() or counts(assignment) == {"sent": 5})
    assert (lms.grades[1], len(lms.posts)) == (expected(cast, assignment), 6)
