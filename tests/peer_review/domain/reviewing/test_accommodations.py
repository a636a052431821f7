from datetime import timedelta

import pytest

from consensus_grading.errors import InputError
from peer_review.domain.grades.decisions import set_late_rule
from peer_review.domain.ratings.batches import store_submissions
from peer_review.domain.reviewing.accommodations import set_accommodations
from peer_review.domain.reviewing.arrangements import extend, set_teams
from peer_review.domain.reviewing.deadlines import deadlines_for
from peer_review.domain.reviewing.plans import default_dates, update_plan
from peer_review.domain.reviewing.progress import behind_on_work
from tests.peer_review.api.calling import Api
from tests.peer_review.cast import signed_in
from tests.peer_review.reviewing_cast import in_days, new_plan, pass_days


def extra(plan, student):
    own = deadlines_for(plan, student)
    return (own.submit_by - plan.submit_by) / timedelta(days=1), (own.review_by - plan.review_by) / timedelta(days=1)


def test_one_step_gives_several_students_more_time_now_and_later(cast):
    present, client = new_plan(cast), signed_in(cast.instructor)
    client.post(cast.url("accommodations"), {"students": "s0\nStudent 001\n\ns2@example.org", "extra_days": 2})
    future = new_plan(cast, title="Next")
    update_plan(present, by=cast.by, submit_by=in_days(9))
    for plan in (present, future):
        assert [extra(plan, student) for student in cast.students[:4]] == [(2, 2)] * 3 + [(0, 0)]
    assert "Has 2 extra days" in client.get(cast.url("person", cast.students[0])).text
    client.post(cast.url("accommodations"), {"remove": cast.students[0].pk})
    assert extra(present, cast.students[0]) == (0, 0)


def test_the_later_of_an_extension_and_an_accommodation_holds(cast):
    plan, student = new_plan(cast), cast.students[0]
    set_accommodations(cast.course, {student.pk: 2}, by=cast.by)
    extend(plan, student, by=cast.by, submit_by=plan.submit_by + timedelta(days=3))
    assert extra(plan, student) == (3, 2)
    extend(plan, student, by=cast.by)
    assert extra(plan, student) == (2, 2)


def test_a_team_shares_the_time_to_hand_in(cast):
    plan = new_plan(cast)
    set_accommodations(cast.course, {cast.students[0].pk: 2}, by=cast.by)
    set_teams(plan, [["s0", "s1"]], by=cast.by)
    assert extra(plan, cast.students[1]) == (2, 0)
    set_teams(plan, [["s0", "s2"]], by=cast.by)
    assert [extra(plan, student) for student in cast.students[1:3]] == [(0, 0), (2, 0)]


def test_days_that_may_be_in_use_are_not_taken_back(cast):
    plan, student = new_plan(cast), cast.students[0]
    set_accommodations(cast.course, {student.pk: 2}, by=cast.by)
    pass_days(plan, 8)
    set_accommodations(cast.course, {student.pk: 0}, by=cast.by)
    assert set(behind_on_work(plan)) == set(cast.students[1:])
    assert extra(new_plan(cast, title="Next"), student) == (0, 0)


def test_the_close_gives_way_to_the_extra_days_and_cannot_be_moved_into_them(cast):
    plan, student = new_plan(cast), cast.students[0]
    assert set_accommodations(cast.course, {student.pk: 5}, by=cast.by) == [plan.assignment]
    update_plan(plan, by=cast.by, review_by=plan.review_by + timedelta(days=1))
    assert extra(plan, student) == (5, 5)
    with pytest.raises(InputError, match="extra days of Student 000"):
        update_plan(plan, by=cast.by, closes_at=plan.review_by + timedelta(days=4))
    review_by = plan.review_by - timedelta(days=3)
    update_plan(plan, by=cast.by, review_by=review_by, closes_at=review_by + timedelta(days=5))
    assert extra(plan, student) == (5, 5) and plan.assignment.closes_at == review_by + timedelta(days=5)
    dates = default_dates(cast.course)
    assert dates["closes_at"] - dates["review_by"] == timedelta(days=5)


def test_extra_days_given_by_api_lessen_the_penalty_on_work_handed_in_elsewhere(cast):
    assignment, api, due = cast.graded(), Api(cast.course), in_days(-9)
    set_late_rule(assignment, by=cast.by, percent_per_day=10, due_at=due)
    late = [{"submission": f"work-{n}", "handed_in_at": due + timedelta(days=3)} for n in (0, 1)]
    store_submissions(assignment, late, by=cast.by)
    api.post("accommodations/", [{"learner": "s0", "extra_days": 2}, {"learner": "nobody", "extra_days": 2}], 400)
    api.post("accommodations/", [{"learner": "s0", "extra_days": 2}])
    assert api.every("accommodations/") == [{"learner": "s0", "extra_days": 2}]
    assert [assignment.student_grades.get(rater=each).days_late for each in cast.students[:2]] == [1, 3]
