"""Ratings from a file, for work that may have a column of the LMS's own."""

from peer_review.domain.grading.runs import close_assignment
from peer_review.models.lti import LtiPassback
from tests.peer_review.cast import ratings_table, run_jobs, signed_in
from tests.peer_review.lti.gradebook import counts, release, shown
from tests.peer_review.lti.launching import connect
from tests.peer_review.views.test_imports import SCALE, confirm, send


def upload(cast, seed=0):
    client, table = signed_in(cast.instructor), ratings_table(8, seed=seed).drop("comment")
    preview = send(client, cast.url("import_ratings"), table.write_csv(), name="Essay.csv")
    confirm(client, preview, **SCALE, title="Essay")
    return cast.course.assignments.get()


def test_no_column_is_added_until_an_instructor_says_so_and_they_are_asked_once(lms, cast):
    connect(lms, cast)
    assignment = upload(cast)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert "These ratings came from a file" in shown(cast, "release", assignment)
    release(cast, assignment)
    assert not lms.posts and not assignment.lti_columns.exists()
    overview = shown(cast, "assignment", assignment)
    assert "not going to the LMS yet" in overview
    assert overview.count("Send them, in a new column") == 1

    signed_in(cast.instructor).post(cast.url("lti_gradebook_action", assignment), {"pause": "no"})
    assert "about to be sent" in shown(cast, "lti_gradebook", assignment)
    run_jobs()
    assert "about to be sent" not in shown(cast, "lti_gradebook", assignment)
    assert counts(assignment) == {"sent": 8}
    assert "not going to the LMS yet" not in shown(cast, "assignment", assignment)
    assert LtiPassback.of(upload(cast, seed=1)).sends
    assert "in the LMS stay there" in shown(cast, "erase_person", cast.students[0])


def test_a_link_in_the_lms_answers_the_question(lms, cast):
    assignment = upload(cast)
    connect(lms, cast, assignment)
    assert LtiPassback.of(assignment).sends
