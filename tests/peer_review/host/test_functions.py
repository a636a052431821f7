from decimal import Decimal

import pytest

from peer_review import host
from tests.peer_review.cast import run_jobs


@pytest.fixture
def course(db):
    return host.create_course("Simulated course")


def test_a_rubric_is_graded_from_a_hosts_own_kinds_of_value(course):
    assignment = host.create_assignment(course, "Essay", {"Argument": (0, 10), "Style": (1, 5)}, method="mean")
    scores = [(2, "Argument", Decimal("7.5")), (2, "Style", 2), (3, "Argument", 0), (3, "Style", 4.0)]
    host.add_ratings(
        assignment,
        ({"submission": 9, "author": 1, "rater": rater, "criterion": name, "score": x} for rater, name, x in scores),
    )
    with pytest.raises(host.Refused):
        host.release_grades(assignment)
    assert (host.close_assignment(assignment), host.close_assignment(assignment)) == (True, False)
    run_jobs()
    assert host.released_grades(assignment) == {}
    assert (host.release_grades(assignment), host.released_grades(assignment)) == (1, {"1": 6.75})


@pytest.mark.parametrize(
    "fault",
    [{"score": "good"}, {"score": 11}, {"score": float("nan")}, {"score": 5, "autor": "a"}, {"comment": "Fine"}],
)
def test_a_bad_rating_names_its_row_and_stores_nothing(course, fault):
    assignment, pair = host.create_assignment(course, "Essay", (0, 10)), {"submission": "w", "rater": "r"}
    with pytest.raises(host.InputError, match="Row 2"):
        host.add_ratings(assignment, [pair | {"score": 5}, pair | fault])
    assert not assignment.reviews.exists()


def test_enrolling_again_updates_the_same_person(course, admin_user):
    first = host.enrol(course, 7, name="Student 7")
    again = host.enrol(course, 7, user=admin_user, role="assistant")
    assert (again, again.name, again.role, again.user) == (first, "Student 7", "assistant", admin_user)
    with pytest.raises(host.Refused):
        host.enrol(course, 8, user=admin_user)
    with pytest.raises(host.InputError):
        host.enrol(course, 8, role="owner")
    assert course.raters.count() == 1
