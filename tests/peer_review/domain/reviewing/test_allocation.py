"""What goes wrong with allocation in other tools."""

from collections import Counter
from functools import partial

import pytest
from django.db import connection

from consensus_grading.allocation import allocate
from consensus_grading.errors import InputError
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.people.members import update_person
from peer_review.domain.ratings.reviews import void_review
from peer_review.domain.reviewing import allocation, arrangements, plans, progress, work, writing
from peer_review.domain.reviewing.allocation import allocate_reviews, request_allocation
from peer_review.domain.reviewing.steps import Agenda
from peer_review.domain.reviewing.work import Content, hand_in, work_of
from peer_review.errors import Refused
from peer_review.models import RaterResult
from tests.peer_review.cast import make_cast, run_jobs
from tests.peer_review.reviewing_cast import all_hand_in, do_reviews, live, new_plan, pass_days, reviewing, verdict


def given(plan, **filters):
    return Counter(live(plan).filter(**filters).values_list("rater", flat=True))


def received(plan, **filters):
    return Counter(live(plan).filter(**filters).values_list("submission", flat=True))


def counts(plan):
    return {key: (asked, done) for key, asked, done in progress.review_counts(plan.assignment).iter_rows()}


def meetings(plan):
    return set(live(plan).values_list("rater", "submission__authors"))


def test_reviews_are_handed_out_at_the_deadline_and_only_once(cast):
    plan = new_plan(cast)
    all_hand_in(plan, cast.students)
    run_jobs()
    assert not live(plan).exists()
    pass_days(plan, 8)
    first = meetings(plan)
    allocate_reviews(plan.assignment_id)
    assert meetings(plan) == first
    assert list(given(plan).values()) == list(received(plan).values()) == [3] * 8
    assert all(rater != author for rater, author in first)


def test_teams_must_not_pairs_and_sections_are_honoured(db):
    cast = make_cast(students=16)
    students, plan = cast.students, new_plan(cast, within_sections=True)
    for number, student in enumerate(students):
        update_person(student, by=cast.by, section="AB"[number // 8])
    arrangements.set_teams(plan, [["s0", "s1@example.org", "student 002"]], by=cast.by)
    arrangements.keep_apart(students[3], students[1], by=cast.by)
    all_hand_in(plan, students[2:])
    pass_days(plan, 8)
    team_work = work_of(plan.assignment, students[0])
    assert set(team_work.authors.all()) == set(students[:3])
    assert not {each.pk for each in students[:4]} & set(team_work.reviews.values_list("rater", flat=True))
    assert (students[1].pk, students[3].pk) not in meetings(plan)
    assert set(live(plan).values_list("rater__section", "submission__authors__section")) == {("A", "A"), ("B", "B")}
    assert list(given(plan).values()) == [3] * 16


def test_a_pair_kept_apart_later_is_separated(cast):
    plan, student = reviewing(cast), cast.students[0]
    author = writing.open_peer_review(plan, student).submission.authors.get()
    arrangements.keep_apart(student, author, by=cast.by)
    run_jobs()
    assert not {(student.pk, author.pk), (author.pk, student.pk)} & meetings(plan)
    assert given(plan)[student.pk] == 3


def test_teams_cannot_split_or_join_work_but_can_gain_a_member(cast):
    plan = new_plan(cast)
    first, _ = all_hand_in(plan, cast.students[:2])
    with pytest.raises(Refused, match="split or join"):
        arrangements.set_teams(plan, [["s0", "s1"]], by=cast.by)
    with pytest.raises(InputError, match="nobody"):
        arrangements.set_teams(plan, [["s4", "nobody"]], by=cast.by)
    with pytest.raises(InputError, match="also in a team above"):
        arrangements.set_teams(plan, [["s4", "s5"], ["s5", "s6"]], by=cast.by)
    arrangements.set_teams(plan, [["s0", "s2"]], by=cast.by)
    assert work_of(plan.assignment, cast.students[2]) == first


def test_earlier_grading_spreads_the_erratic_reviewers(db, monkeypatch):
    cast = make_cast(students=30)
    results = RaterResult.objects.filter(assignment=cast.graded("Earlier"))
    erratic = set(results.order_by("competence").values_list("rater", flat=True)[:10])
    monkeypatch.setattr(allocation, "allocate", partial(allocate, seed=0))
    plan = reviewing(cast, reviews_each=2)
    assert len(set(live(plan).exclude(rater__in=erratic).values_list("submission", flat=True))) == 30


def test_a_late_submitter_gets_reviewers_and_reviews_at_no_cost_to_anyone(cast):
    plan, late = reviewing(cast, cast.students[1:]), cast.students[0]
    begun = [writing.open_peer_review(plan, student) for student in cast.students[1:]]
    hand_in(plan, late, Content("Sorry, late."))
    assert Agenda(plan, late).step == "await_allocation"
    run_jobs()
    assert list(given(plan).values()) == list(received(plan).values()) == [3] * 8
    assert all(live(plan).filter(pk=review.pk, submission=review.submission_id).exists() for review in begun)


def test_a_very_late_submitter_is_reviewed_as_a_favour_and_gets_time_to_review(cast):
    plan, late = reviewing(cast, cast.students[1:]), cast.students[0]
    do_reviews(plan, cast.students[1:])
    pass_days(plan, 7)
    own = hand_in(plan, late, Content("Very late."))
    run_jobs()
    agenda = Agenda(plan, late)
    assert (agenda.step, len(agenda.owed), agenda.is_late) == ("review", 3, False)
    assert own.reviews.filter(optional__isnull=False).count() == 3
    assert Agenda(plan, own.reviews.first().rater).step == "help_out"
    assert {counts(plan)[student.pk] for student in cast.students[1:]} == {(3, 3)}


def test_nobody_is_asked_for_reviews_that_do_not_exist(cast):
    first, second = cast.students[:2]
    plan = reviewing(cast, [first])
    assert Agenda(plan, first).step == "nothing_to_review"
    assert counts(plan) == {}
    assert not progress.behind_on_reviews(plan).exists()
    hand_in(plan, second, Content("Late."))
    run_jobs()
    do_reviews(plan, [first, second])
    assert counts(plan) == {first.pk: (1, 1), second.pk: (1, 1)}


def test_closing_early_counts_no_undone_review_against_anyone(cast):
    plan = reviewing(cast)
    do_reviews(plan, cast.students[:1])
    close_assignment(plan.assignment, by=cast.by)
    assert [counts(plan)[student.pk] for student in cast.students[:2]] == [(3, 3), (0, 0)]


def test_a_dropped_students_reviews_are_handed_on(cast):
    plan, dropped = reviewing(cast), cast.students[0]
    writing.open_peer_review(plan, dropped)
    update_person(dropped, by=cast.by, active=False)
    run_jobs()
    assert given(plan, optional=None) == {student.pk: 3 for student in cast.students[1:]}
    assert received(plan) == {work_of(plan.assignment, student).pk: 3 for student in cast.students[1:]}


def test_abandoned_reviews_are_handed_on_and_can_still_be_finished(cast):
    plan, absent = reviewing(cast), cast.students[0]
    do_reviews(plan, cast.students[1:])
    pass_days(plan, 7)
    assert list(progress.behind_on_reviews(plan)) == [absent]
    assert received(plan, optional__isnull=False) == received(plan, rater=absent)
    assert counts(plan)[absent.pk] == (3, 0)
    do_reviews(plan, [absent])
    assert counts(plan)[absent.pk] == (3, 3)


def test_unreadable_work_is_swapped_then_waits_for_staff_and_comes_back_mended(cast):
    plan, author = reviewing(cast), cast.students[0]
    broken = work_of(plan.assignment, author)
    reporters = list(broken.reviews.all()[:2])
    for review in reporters:
        broken.reviews.filter(pk=review.pk).update(state="draft")
        writing.report_unreadable(plan, review, "The link is dead.")
        run_jobs()
        assert given(plan, optional=None)[review.rater_id] == 3
        assert (review.rater_id, author.pk) not in meetings(plan)
    assert received(plan)[broken.pk] == 0
    assert progress.open_reports(plan.assignment).count() == 2

    work.give_back(plan, broken, by=cast.by)
    assert Agenda(plan, author).step == "hand_in_again"
    hand_in(plan, author, Content("Mended."))
    run_jobs()
    assert received(plan)[broken.pk] == 3
    assert not progress.open_reports(plan.assignment).exists()


def test_staff_can_reopen_a_review_and_void_one(cast):
    plan = reviewing(cast)
    do_reviews(plan, cast.students)
    review = live(plan).first()
    writing.reopen(plan, review, by=cast.by)
    assert Agenda(plan, review.rater).step == "review"
    writing.submit_review(plan, review, verdict(plan, 0.2, "On second thoughts, it is thin."))
    assert (review.ratings.get().score, review.comments.get().text) == (2, "On second thoughts, it is thin.")

    void_review(review, by=cast.by)
    request_allocation(plan.assignment)
    run_jobs()
    assert received(plan)[review.submission_id] == 3
    assert counts(plan)[review.rater_id] == (2, 2)


def test_work_with_too_few_reviews_is_held_for_staff(cast):
    plan = reviewing(cast)
    do_reviews(plan, cast.students[:3])
    short = set(progress.short_of_reviews(plan.assignment).values_list("pk", flat=True))
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    assert short
    assert set(plan.assignment.grades.filter(held=True).values_list("submission", flat=True)) == short


def test_changed_rules_reach_the_reviews_that_nobody_has_opened(cast):
    plan = reviewing(cast)
    for number, student in enumerate(cast.students):
        update_person(student, by=cast.by, section="AB"[number % 2])
    for rules in ({"reviews_each": 2}, {"within_sections": True}):
        plans.update_plan(plan, by=cast.by, **rules)
        run_jobs()
        assert list(given(plan).values()) == list(received(plan).values()) == [2] * 8
    assert set(live(plan).values_list("rater__section", "submission__authors__section")) == {("A", "A"), ("B", "B")}


def test_starting_early_allocates_at_once(cast):
    plan = new_plan(cast)
    all_hand_in(plan, cast.students)
    plans.start_reviewing(plan, by=cast.by)
    run_jobs()
    assert live(plan).count() == 24


def test_students_who_open_reviews_during_an_allocation_get_no_more_than_their_share(cast):
    """An allocation holds no lock against students, and on PostgreSQL each query sees what they have done since."""
    plan = reviewing(cast)
    before, waiting, busy = meetings(plan), list(cast.students), []

    def a_student_comes_first(execute, sql, *rest):
        if waiting and not busy and sql.startswith("SELECT") and 'FROM "peer_review_review"' in sql:
            busy.append(True)
            writing.open_peer_review(plan, waiting.pop())
            busy.clear()
        return execute(sql, *rest)

    with connection.execute_wrapper(a_student_comes_first):
        allocate_reviews(plan.assignment_id)
    assert live(plan).filter(state="draft").exists()
    assert meetings(plan) == before
