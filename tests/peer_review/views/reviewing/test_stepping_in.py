"""What staff see and can do when one student's case differs from the class's."""

from peer_review.domain.grades.decisions import set_late_rule
from peer_review.domain.grades.lateness import lateness
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.people import places
from peer_review.domain.people.members import update_person
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.reviewing import arrangements, writing
from peer_review.domain.reviewing.work import Content, hand_in, revision_of, work_of
from peer_review.domain.spot_checks.queue import queue
from peer_review.models import Actor
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.reviewing_cast import all_hand_in, do_reviews, in_days, new_plan, pass_days, reviewing, upload


def test_staff_hand_in_after_the_deadline_and_say_when_it_was_sent(cast):
    late, client = cast.students[0], signed_in(cast.assistant)
    plan = reviewing(cast, cast.students[1:], accepts_late_work=False)
    set_late_rule(plan.assignment, by=cast.by, percent_per_day=10)
    url = cast.url("hand_in_for", plan.assignment, late)
    assert url in client.get(cast.url("student_progress", plan.assignment, late)).text
    assert "in the future" in client.post(url, {"text": "A.", "received_at": f"{in_days(1):%Y-%m-%dT%H:%M}"}).text
    client.post(url, {"files": [upload("mailed.bin")], "received_at": f"{in_days(-2):%Y-%m-%dT%H:%M}"})
    run_jobs()
    work = work_of(plan.assignment, late)
    assert (work.attachments.count(), work.reviews.count(), late.reviews.count()) == (1, 3, 3)
    assert lateness(plan.assignment, [late.pk]).is_empty()
    assert "Staff handed in" in client.get(cast.url("submission", plan.assignment, work)).text
    writing.open_peer_review(plan, late)
    assert "Give it back" in client.post(url, {"text": "Other.", "revision": revision_of(work)}).text


def test_work_that_comes_after_the_class_has_finished_is_made_known(cast, inbox):
    plan, late = new_plan(cast), cast.students[0]
    arrangements.extend(plan, late, by=cast.by, submit_by=in_days(14.5), review_by=in_days(15.5))
    all_hand_in(plan, cast.students)
    pass_days(plan, 8)
    do_reviews(plan, cast.students[1:])
    teacher, warning = signed_in(cast.instructor), "1 piece of work is short of reviews"
    assert warning in teacher.get(cast.url("assignment", plan.assignment)).text
    pass_days(plan, 6.6)
    helpers = [review.rater for review in work_of(plan.assignment, late).reviews.all()]
    assert sorted(inbox.recipients) == sorted(each.email for each in helpers)
    overview = teacher.get(cast.url("assignment", plan.assignment)).text
    assert warning in overview
    assert "Optional reviews not done: 3" in overview
    assert warning in teacher.get(cast.url("course")).text
    do_reviews(plan, helpers)
    assert warning not in teacher.get(cast.url("assignment", plan.assignment)).text


def test_a_closed_round_for_feedback_is_announced_to_those_who_have_some(cast, inbox):
    plan = reviewing(cast, feedback_only=True)
    do_reviews(plan, cast.students[:1])
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    assert sorted(inbox.recipients) == sorted(
        cast.students[0].reviews.values_list("submission__authors__email", flat=True)
    )


def test_someone_taken_off_a_teams_work_leaves_the_team(cast):
    plan, (first, second, gone) = new_plan(cast), cast.students[:3]
    arrangements.set_teams(plan, [["s0", "s1", "s2"]], by=cast.by)
    work = hand_in(plan, first, Content("Ours."))
    set_authors(work, [first.pk, second.pk], by=cast.by)
    assert "hands in for all" not in signed_in(gone).get(cast.url("my_assignment", plan.assignment)).text
    assert list(arrangements.team_of(plan.assignment, first)) == [first, second]
    assert hand_in(plan, gone, Content("Mine.")).authors.get() == gone


def test_a_leavers_work_comes_last_in_the_queue_and_says_why(cast):
    plan, leaver = reviewing(cast), cast.students[0]
    update_person(leaver, by=cast.by, active=False)
    run_jobs()
    do_reviews(plan, cast.students[1:])
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    *others, last = queue(plan.assignment)
    assert (len(others), last.submission, last.reason) == (
        7,
        work_of(plan.assignment, leaver),
        "Its authors have left the course",
    )
    teacher = signed_in(cast.instructor)
    assert "Left the course" in teacher.get(cast.url("submission", plan.assignment, last.submission)).text
    assert "too few reviews to grade" not in teacher.get(cast.url("course")).text


def test_an_invitation_keeps_the_name_and_makes_no_second_entry_for_a_joiner(cast, inbox, django_user_model):
    joiner = places.join_course(cast.course, django_user_model.objects.create_user("j", "Joiner@example.org"), "Joiner")
    before, teacher = cast.course.raters.count(), signed_in(cast.instructor)
    typed = {"addresses": 'Simulated Newcomer <new@example.org>\n"Other, Name" <s0@example.org>, joiner@example.org'}
    assert "has not confirmed" in teacher.post(cast.url("invite"), typed, follow=True).text
    run_jobs()
    names = dict(cast.course.raters.values_list("email", "name"))
    assert (names["new@example.org"], names["s0@example.org"]) == ("Simulated Newcomer", "Student 000")
    assert cast.course.raters.count() == before + 1
    assert "/my/address/" in inbox.link_for("joiner@example.org")
    # If it was someone else who typed that address, removing them frees it.
    update_person(joiner, by=Actor.of(cast.instructor), active=False)
    teacher.post(cast.url("invite"), {"addresses": "joiner@example.org"})
    assert cast.course.raters.filter(email="joiner@example.org", user=None).exists()
