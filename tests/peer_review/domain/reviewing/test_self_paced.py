"""A self-paced peer review, from the first learner to the last."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from peer_review import host
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.courses.copying import copy_course
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.preview import grade_counts
from peer_review.domain.people.members import update_person
from peer_review.domain.ratings.batches import retract_reviews
from peer_review.domain.ratings.reviews import spot_check
from peer_review.domain.reviewing import plans, writing
from peer_review.domain.reviewing.arrangements import keep_apart, set_teams
from peer_review.domain.reviewing.work import Content, give_back, hand_in
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.domain.teams.rating import set_team_rule
from peer_review.errors import InvalidValues, Refused
from peer_review.models.reviewing import Plan
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.forms import forms_in
from tests.peer_review.reviewing_cast import all_hand_in, self_paced, sweep_up, verdict, write_reviews


@pytest.fixture
def wait(monkeypatch):
    def wait(**span):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**span))
        sweep_up()

    return wait


def standing(plan, student):
    return agenda_for(plan, student).queued.standing


def graded(plan):
    sweep_up(plan)
    return host.released_grades(plan.assignment)


def form_values(response):
    values = next(form.values for form in forms_in(response.text, "/") if "title" in form.values)
    return values | {"criterion": "c0", "c0-kind": "points"}


def page_of(plan, student):
    address = reverse("peer_review:my_assignment", args=[student.course.slug, plan.assignment_id])
    return signed_in(student).get(address).text


def test_a_grade_needs_the_learners_own_reviews_and_enough_from_others(cast):
    plan, (a, b, c) = self_paced(cast), cast.students[:3]
    all_hand_in(plan, [a, b, c])
    write_reviews(plan, [a, b])
    # c has two reviews and has written none. a and b have one each.
    assert graded(plan) == {}
    assert [standing(plan, each) for each in (a, b, c)] == ["waiting", "waiting", "reviewing"]
    assert grade_counts(plan.assignment).held == 0
    assert "Write 2 reviews" in page_of(plan, c)
    assert all(word not in page_of(plan, c) for word in ("Late", "9000"))
    write_reviews(plan, [c])
    # Until the next run has read the new reviews, their work is held, but not for staff.
    assert plan.assignment.grades.filter(held=True).exists() and not plan.assignment.grades.held_for_staff().exists()
    assert graded(plan) == {"s0": 7, "s1": 7, "s2": 7}
    assert "Your grade is ready" in page_of(plan, a)


def test_waiting_learners_go_first_then_the_oldest_and_least_reviewed(cast):
    plan, students = self_paced(cast), cast.students[:6]
    works = all_hand_in(plan, students)
    write_reviews(plan, [students[5]])
    assert [review.submission for review in students[5].reviews.order_by("pk")] == works[:2]
    opened = [writing.open_peer_review(plan, each).submission for each in (students[0], students[1], students[4])]
    assert opened == [works[5], works[5], works[2]]
    assert writing.open_peer_review(plan, students[0]).submission == works[5]


def test_a_lease_lapses_and_the_slow_reviewer_loses_nothing(cast, wait):
    plan, students = self_paced(cast, reviews_each=1), cast.students[:4]
    works = all_hand_in(plan, students)
    write_reviews(plan, [students[3]])
    slow = writing.open_peer_review(plan, students[0])
    assert (slow.submission, writing.open_peer_review(plan, students[1]).submission) == (works[3], works[2])
    wait(hours=9)
    assert writing.open_peer_review(plan, students[2]).submission == works[3]
    writing.submit_review(plan, slow, verdict(plan))
    assert graded(plan).keys() == {"s0", "s3"}


@pytest.mark.parametrize("third_comes", [True, False])
def test_scores_that_disagree_get_one_more_review_or_a_short_wait(cast, wait, third_comes):
    plan, students = self_paced(cast), cast.students[:4]
    works = all_hand_in(plan, students)
    write_reviews(plan, [students[3]])
    for student, share in ((students[0], 0.2), (students[1], 0.9)):
        writing.submit_review(plan, writing.open_peer_review(plan, student), verdict(plan, share))
    assert graded(plan) == {}
    if third_comes:
        writing.submit_review(plan, writing.open_peer_review(plan, students[2]), verdict(plan))
    else:
        wait(hours=7)
    assert "s3" in graded(plan)
    assert works[3].grade.ratings == 2 + third_comes


def test_the_only_learner_is_told_what_happens_and_staff_can_end_the_wait(cast, wait):
    plan, first = self_paced(cast), cast.students[0]
    [work] = all_hand_in(plan, [first])
    assert "you are excused" in page_of(plan, first)
    wait(days=3)
    assert "Staff can see that you are waiting" in page_of(plan, first)
    staff, address = signed_in(cast.instructor), plan.assignment.get_absolute_url()
    assert "1 student has waited" in staff.get(address).text
    assert list(staff.get(address + "students/?show=stuck").context["rows"]) == [first]
    spot_check(work, {plan.assignment.criteria.get(): 8}, by=cast.by)
    assert graded(plan) == {"s0": 8}


def test_a_learner_whose_reviewers_vanish_is_graded_on_what_there_is(cast, wait):
    plan, students = self_paced(cast), cast.students[:4]
    all_hand_in(plan, students)
    write_reviews(plan, [students[3]])
    writing.submit_review(plan, writing.open_peer_review(plan, students[0]), verdict(plan))
    writing.open_peer_review(plan, students[1])
    wait(days=3)
    assert (graded(plan), standing(plan, students[3])) == ({}, "stuck")
    assert "graded on the reviews that it has" in page_of(plan, students[3])
    wait(days=5)
    # Those who never finished their own reviews get nothing by waiting.
    assert graded(plan) == {"s3": 7}


@pytest.mark.parametrize(("second", "final"), [(0.8, 8), (0.1, 3)])
def test_a_failed_attempt_is_handed_in_again_and_never_lowers_the_grade(cast, second, final):
    plan, students = self_paced(cast, reviews_each=1, attempts=2), cast.students[:4]
    update_assignment(plan.assignment, by=cast.by, method="mean")
    all_hand_in(plan, students[:2])
    write_reviews(plan, students[:1])
    write_reviews(plan, students[1:2], 0.3)
    assert graded(plan) == {"s0": 3, "s1": 7}
    assert "attempt 2 of 2" in page_of(plan, students[0])
    with pytest.raises(Refused):
        hand_in(plan, students[1], Content("It passed."))
    assert hand_in(plan, students[0], Content("Better.")).attempt == 2
    all_hand_in(plan, students[2:])
    write_reviews(plan, students[:1])
    assert "Your grade is ready" not in page_of(plan, students[0])
    write_reviews(plan, students[2:3], second)
    assert graded(plan)["s0"] == final
    assert ("Your earlier grade stands" in page_of(plan, students[0])) == (final == 3)
    with pytest.raises(Refused):
        hand_in(plan, students[0], Content("A third."))


def test_a_review_that_a_platform_retracts_is_replaced(cast):
    plan, students = self_paced(cast), cast.students[:4]
    works = all_hand_in(plan, students)
    write_reviews(plan, [students[3], *students[:2]])
    retract_reviews(plan.assignment, [(works[3].external_id, "s0")], by=cast.by)
    assert "s3" not in graded(plan)
    write_reviews(plan, [students[2]])
    assert "s3" in graded(plan)


def test_nobody_is_given_work_that_they_must_not_see(cast):
    plan, students = self_paced(cast), cast.students[:5]
    works = all_hand_in(plan, students)
    keep_apart(students[0], students[1], by=cast.by)
    update_person(students[2], by=cast.by, active=False)
    give_back(plan, works[3], by=cast.by)
    run_jobs()
    write_reviews(plan, students[:1])
    assert [review.submission for review in students[0].reviews.all()] == [works[4]]
    with pytest.raises(Refused):
        writing.open_peer_review(plan, cast.students[5])


@pytest.mark.parametrize("counts_unfinished", [True, False])
def test_closing_lets_off_or_holds_those_with_reviews_left(cast, counts_unfinished):
    plan = self_paced(cast)
    all_hand_in(plan, cast.students[:3])
    write_reviews(plan, cast.students[:2])
    assert graded(plan) == {}
    plans.close_now(plan.assignment, by=cast.by, counts_unfinished=counts_unfinished)
    assert graded(plan) == ({} if counts_unfinished else {"s2": 7})


def test_asking_for_work_takes_few_queries(cast):
    plan = self_paced(cast)
    all_hand_in(plan, cast.students[:3])
    with CaptureQueriesContext(connection) as queries:
        writing.open_peer_review(plan, cast.students[0])
    assert len(queries) <= 36


def test_a_copied_course_keeps_the_kind_and_its_settings(cast):
    update_assignment(self_paced(cast, attempts=3).assignment, by=cast.by, auto_release=False)
    other = make_cast("other", 0).course
    copy_course(cast.course, other, None, by=cast.by)
    copy = Plan.objects.get(assignment__course=other)
    assert (copy.kind, copy.attempts, copy.has_deadlines, copy.assignment.auto_release) == (
        "self_paced",
        3,
        False,
        False,
    )


def test_an_instructor_sets_one_up_without_dates(cast):
    client, address = signed_in(cast.instructor), reverse("peer_review:create_self_paced", args=[cast.course.slug])
    assert "Work is due" not in client.get(address).text
    form = form_values(client.get(address)) | {"title": "Any time", "attempts": 3}
    assert client.post(address, form).status_code == 302
    plan = Plan.objects.get()
    assert (plan.kind, plan.attempts, plan.has_deadlines, plan.assignment.auto_release) == (
        "self_paced",
        3,
        False,
        True,
    )
    edit = plan.assignment.get_absolute_url() + "settings/"
    assert client.post(edit, form_values(client.get(edit)) | {"pass_percent": 70}).status_code == 302
    assert Plan.objects.get().pass_percent == 70
    with pytest.raises(InvalidValues):
        update_assignment(plan.assignment, by=cast.by, rolling_minutes=None)


def test_a_team_is_told_that_its_grade_waits_for_its_ratings(cast, wait):
    plan, (a, b, c, mate) = self_paced(cast), cast.students[:4]
    set_teams(plan, [[a.external_id, mate.external_id]], by=cast.by)
    set_team_rule(plan.assignment, by=cast.by, rates_teammates=True)
    all_hand_in(plan, [a, b, c])
    write_reviews(plan, [a, b, c, mate])
    assert graded(plan).keys() == {"s1", "s2"}
    assert "ratings of each other" in page_of(plan, a)
    wait(days=7)
    assert graded(plan).keys() == {"s0", "s1", "s2", "s3"}


def test_staff_see_how_many_reviews_a_learner_owes(cast):
    plan = self_paced(cast)
    all_hand_in(plan, cast.students[:2])
    write_reviews(plan, cast.students[:1])
    address = plan.assignment.get_absolute_url() + "students/"
    page = signed_in(cast.instructor).get(address).text
    assert ("1 / 2" in page, "0 / 2" in page, "give an extension" in page) == (True, True, False)


def with_idle_mate(cast, share=0.7, **rules):
    """s0 and s3 are a team, and all but s3 have written their reviews."""
    plan = self_paced(cast, **rules)
    update_assignment(plan.assignment, by=cast.by, method="mean")
    set_teams(plan, [["s0", "s3"]], by=cast.by)
    work, *_others = all_hand_in(plan, cast.students[:3])
    write_reviews(plan, cast.students[:3], share)
    assert graded(plan).keys() == {"s0", "s1", "s2"}
    return plan, work, cast.students[3]


def test_each_member_of_a_team_gets_its_grade_after_their_own_reviews(cast, wait):
    plan, work, mate = with_idle_mate(cast)
    override_grade(work, 9, "On appeal.", by=cast.by)
    wait(days=8)
    assert "s3" not in graded(plan) and "Write 2 reviews" in page_of(plan, mate)
    owing = signed_in(cast.instructor).get(plan.assignment.get_absolute_url() + "students/?show=owing")
    assert list(owing.context["rows"]) == [mate] and "0 / 2" in owing.text
    write_reviews(plan, [mate])
    assert graded(plan)["s3"] == 9


@pytest.mark.parametrize("counts_unfinished", [True, False])
def test_closing_lets_off_or_holds_a_member_with_reviews_left(cast, counts_unfinished):
    plan, work, _mate = with_idle_mate(cast)
    plans.close_now(plan.assignment, by=cast.by, counts_unfinished=counts_unfinished)
    assert ("s3" in graded(plan)) != counts_unfinished
    override_grade(work, 9, "For all.", by=cast.by)
    assert work.assignment.student_grades.get(rater__external_id="s3").value == 9


def test_a_member_with_nothing_left_to_review_is_let_off(cast, wait):
    plan, _work, mate = with_idle_mate(cast)
    keep_apart(mate, cast.students[1], by=cast.by)
    write_reviews(plan, [mate])
    assert "s3" not in graded(plan) and "you are excused" in page_of(plan, mate)
    wait(days=3)
    assert "s3" in host.released_grades(plan.assignment)


def test_each_member_reviews_again_for_a_teams_new_attempt(cast):
    plan, _work, mate = with_idle_mate(cast, 0.3, attempts=2)
    write_reviews(plan, [mate], 0.3)
    assert graded(plan)["s3"] == 3
    hand_in(plan, cast.students[0], Content("Better."))
    all_hand_in(plan, cast.students[4:6])
    write_reviews(plan, [cast.students[0], *cast.students[4:6]], 0.8)
    assert (graded(plan)["s0"], graded(plan)["s3"]) == (8, 3)
    write_reviews(plan, [mate], 0.8)
    assert graded(plan)["s3"] == 8


def test_a_learner_with_nothing_to_review_gets_one_mail_when_there_is_work(cast, inbox):
    plan, (a, b, c, d) = self_paced(cast, reviews_each=3), cast.students[:4]
    all_hand_in(plan, [a, b, c])
    run_jobs()
    assert inbox.recipients == [a.email] and "work for you to review" in inbox.mails[0]["Subject"]
    write_reviews(plan, [b])
    all_hand_in(plan, [d])
    hand_in(plan, d, Content("Corrected."))
    run_jobs()
    assert inbox.recipients == [a.email, b.email]
