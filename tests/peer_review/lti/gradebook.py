"""Short ways to move grades, and to say what the gradebook should then hold."""

import pytest

from peer_review.domain.grades.final_grades import final_grades
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.lti import passback
from tests.peer_review.cast import run_jobs, signed_in


def on(*families):
    return pytest.mark.parametrize("unregistered", families, indirect=True)


def release(cast, assignment):
    release_grades(assignment, by=cast.by)
    run_jobs()


def override(cast, assignment, student, value):
    work = assignment.submissions.get(authors=cast.students[student])
    override_grade(work, value, "On appeal", by=cast.by, confirm_lowering=True)


def expected(cast, assignment):
    subjects = {student.pk: f"u{n}" for n, student in enumerate(cast.students)}
    grades = final_grades(assignment).select("rater_id", "value").iter_rows()
    return pytest.approx({subjects[key]: value / 10 for key, value in grades})


def counts(assignment):
    return {state: count for state, count in passback.tally(assignment).items() if count}


def shown(cast, name, *objects):
    return signed_in(cast.instructor).get(cast.url(name, *objects)).text
