import threading
from datetime import timedelta

import pytest
from django.utils import timezone, translation

from peer_review.domain.appeals import answer_appeal, make_appeal
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.mail import letters, sending
from peer_review.domain.mail.announcements import announce_release
from peer_review.domain.mail.reminders import remind
from peer_review.domain.people.invitations import invite, not_yet_invited
from peer_review.domain.reviewing.arrangements import extend
from peer_review.models import Job
from peer_review.models.mail import Notice
from tests.peer_review.cast import make_cast, run_jobs
from tests.peer_review.processes import running, wait_until
from tests.peer_review.reviewing_cast import all_hand_in, do_reviews, in_days, new_plan, pass_days, reviewing
from tests.servers import free_port


def addresses(people):
    return sorted(person.email for person in people)


def an_hour_later():
    Notice.objects.update(send_after=timezone.now())
    Job.objects.filter(name__startswith="mail.").update(run_after=timezone.now())
    run_jobs()


def test_a_release_is_announced_once_in_chunks_and_without_the_grade(cast, inbox, monkeypatch):
    monkeypatch.setattr(sending, "CHUNK", 3)
    assignment = cast.released("Essay\nBcc: x@example.org")
    assert not inbox.mails
    run_jobs()
    announce_release(assignment.audit_entries.get(action="release").pk)
    run_jobs()
    assert inbox.recipients == addresses(cast.students)
    student = cast.students[0]
    seen = explain_to_student(assignment, student)
    assert str(seen.value) not in inbox.to(student.email)[0].as_string()

    inbox.mails.clear()
    answer_appeal(make_appeal(seen.grade, student, "Please.", warned_of_lowering=False), 9.87, "Yes.", by=cast.by)
    run_jobs()
    assert [mail["Subject"] for mail in inbox.mails] == ["Simulated course: Your appeal was answered"]
    assert "9.87" not in inbox.mails[0].as_string()


def test_mail_is_in_the_courses_language(cast, inbox, monkeypatch):
    monkeypatch.setattr(letters, "_", lambda text: f"[{translation.get_language()}] {text}")
    cast.course.language, cast.course.title = "pt", "Redação\nI"
    cast.course.save()
    invite(cast.course, not_yet_invited(cast.course), by=cast.by)
    run_jobs()
    assert inbox.mails[0]["Subject"].startswith("Redação I: [pt]")


def test_an_instructor_can_turn_mail_off(cast, inbox):
    assignment = cast.graded()
    update_policy(assignment, by=cast.by, sends_mail=False)
    release_grades(assignment, by=cast.by)
    run_jobs()
    assert not inbox.mails


def test_a_server_that_is_down_blocks_no_release_and_loses_no_mail(cast, inbox, settings):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    assert cast.released().released_at
    run_jobs()
    settings.EMAIL_PORT = port
    inbox.refusals = {"s0@example.org": "550 No such person", "s1@example.org": "451 Try later"}
    an_hour_later()
    assert inbox.recipients == addresses(cast.students[2:])
    inbox.refusals = {}
    an_hour_later()
    assert inbox.recipients == addresses(cast.students[1:])
    assert Notice.objects.get(state="failed").rater == cast.students[0]


def test_reminders_follow_each_students_own_deadline(cast, inbox):
    plan, (done, extended, extended_late, *rest) = new_plan(cast), cast.students
    all_hand_in(plan, [done])
    extend(plan, extended, by=cast.by, submit_by=in_days(9))
    an_hour_later()
    assert not inbox.mails
    pass_days(plan, 6.5)
    remind(plan.assignment_id)
    extend(plan, extended_late, by=cast.by, submit_by=in_days(5))
    an_hour_later()
    an_hour_later()
    assert inbox.recipients == addresses(rest)
    inbox.mails.clear()
    pass_days(plan, 2)
    an_hour_later()
    assert inbox.recipients == [extended.email]
    assert f"{timezone.now() + timedelta(hours=12):%-d %b %Y}" in inbox.mails[0].get_content()


def test_only_those_who_owe_reviews_are_reminded_of_them(cast, inbox):
    plan = reviewing(cast)
    do_reviews(plan, cast.students[2:])
    pass_days(plan, 5.5)
    an_hour_later()
    assert inbox.recipients == addresses(cast.students[:2])


@pytest.mark.processes
def test_a_worker_that_is_killed_in_the_middle_of_a_mail_sends_none_twice(transactional_db, inbox, settings):
    cast, reached, killed = make_cast(), threading.Event(), threading.Event()
    inbox.on_mail = lambda: len(inbox.mails) == 3 and (reached.set(), killed.wait(60))
    invite(cast.course, not_yet_invited(cast.course), by=cast.by)
    with running("worker", EMAIL_URL=f"smtp://127.0.0.1:{settings.EMAIL_PORT}", PEER_REVIEW_URL="http://localhost"):
        wait_until(reached.is_set)
    killed.set()
    Job.objects.update(leased_until=None)
    run_jobs()
    assert inbox.recipients == addresses(cast.students)


@pytest.mark.parametrize(("mailer", "sends"), [("locmem", True), ("dummy", False), (None, False)])
def test_a_host_may_set_mail_up_with_mailers(settings, mailer, sends):
    settings.PEER_REVIEW = {"SITE_URL": "https://campus.example.edu"}
    settings.MAILERS = {"default": {"BACKEND": f"django.core.mail.backends.{mailer}.EmailBackend"}} if mailer else {}
    assert sending.can_send_mail() is sends
