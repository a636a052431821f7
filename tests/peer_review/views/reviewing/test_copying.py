"""Markdown and files in the instructions, and copying between the courses that someone teaches."""

from datetime import time, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.core.files.storage import default_storage

from peer_review.domain.assignments.editing import delete_assignment, update_assignment
from peer_review.domain.assignments.handouts import set_handouts
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.courses.editing import create_course
from peer_review.domain.reviewing import arrangements, writing
from peer_review.domain.reviewing.samples import samples_of, save_sample, staff_verdict
from peer_review.domain.reviewing.work import Content
from peer_review.models import Criterion, Rater
from peer_review.models.assignments import Policy
from peer_review.models.reviewing import Plan
from tests.peer_review.cast import Cast, make_cast, signed_in
from tests.peer_review.reviewing_cast import in_days, new_plan, post_changed, reviewing, upload, verdict


@pytest.fixture
def teacher(cast):
    return signed_in(cast.instructor)


@pytest.fixture
def next_term(cast):
    course = create_course("Next term", instructor=cast.instructor.user, time_zone="America/New_York")
    return Cast(course, course.raters.get(), None, [])


def rubric():
    levels = [{"points": 1, "label": "**Proved**"}, {"points": 0, "label": "Not <yet>"}]
    return [
        Criterion(key="proof", title="Proof", description="Is $x^2$ as in ![it](a.png)?", low=0, high=1, levels=levels)
    ]


def test_instructions_show_code_maths_and_their_files_once_the_assignment_is_open(cast, teacher):
    text = "    def f():\r\n        return 1\r\n\r\nShow $x^2$. ![A plot](plot.png)"
    files = [upload("plot.png", b"simulated"), upload("start.html", b"<script>")]
    opens_at = f"{in_days(1):%Y-%m-%dT%H:%M}"
    post_changed(
        teacher, cast.url("create_peer_review"), title="A", instructions=text, uploads=files, opens_at=opens_at
    )
    assignment, student = Plan.objects.get().assignment, signed_in(cast.students[0])
    plot, start = (cast.url("handout", assignment, each) for each in assignment.handouts.all())
    assert (student.get(plot).status_code, teacher.get(plot).status_code) == (404, 200)
    Plan.objects.update(opens_at=None)
    shown = student.get(cast.url("my_assignment", assignment)).text
    for part in ("<code>def f():\n    return 1", "<msup>", f'src="{plot}"', f'href="{start}"'):
        assert part in shown
    assert student.get(plot)["Content-Type"] == "image/png"
    assert student.get(start)["Content-Disposition"].startswith("attachment")


def test_a_second_file_of_one_name_replaces_nothing_unasked(cast, teacher, django_capture_on_commit_callbacks):
    assignment = new_plan(cast).assignment
    set_handouts(assignment, [upload("a.png", b"1")])
    first, url = assignment.handouts.get(), cast.url("assignment_settings", assignment)
    refused = post_changed(teacher, url, uploads=[upload("a.png", b"22")]).text
    assert "Two files are named" in refused
    assert "Choose them again" in refused
    assert (
        "up to 20 files"
        in post_changed(teacher, url, uploads=[upload(f"{n}.txt") for n in range(20)])
        .context["form"]
        .errors["__all__"][0]
    )
    with django_capture_on_commit_callbacks(execute=True):
        post_changed(teacher, url, uploads=[upload("a.png", b"22")], remove=[first.pk])
    assert assignment.handouts.get().file.read() == b"22"
    assert not default_storage.exists(first.file.name)


def test_a_reviewer_reads_the_rubric_formatted(cast):
    plan, me = reviewing(cast, criteria=rubric()), cast.students[0]
    shown = signed_in(me).get(cast.url("my_review", plan.assignment, writing.open_peer_review(plan, me))).text
    for part in ("<msup>", "<strong>Proved</strong>", "Not &lt;yet&gt;"):
        assert part in shown


def test_an_assignment_or_its_rubric_comes_from_any_course_taught_and_no_other(cast, teacher, next_term):
    source = new_plan(cast, rubric(), instructions="Prove it.")
    arrangements.set_teams(source, [["s0", "s1"]], by=cast.by)
    set_handouts(source.assignment, [upload("a.png"), upload("task.pdf")])
    post_changed(teacher, f"{next_term.url('create_peer_review')}?like={source.assignment_id}")
    copy = next_term.course.assignments.get()
    assert (copy.title, copy.instructions, copy.handouts.count(), copy.team_members.count()) == (
        "Report",
        "Prove it.",
        2,
        0,
    )

    other = new_plan(next_term, title="Other").assignment
    post_changed(teacher, f"{next_term.url('assignment_settings', other)}?rubric={source.assignment_id}")
    assert list(other.criteria.values_list("title", "high")) == [("Proof", 1)]
    assert (other.handouts.get().name, other.instructions) == ("a.png", "")

    foreign = make_cast("foreign", students=1)
    secret = new_plan(foreign, rubric(), title="Secret").assignment
    Rater.objects.filter(pk=foreign.assistant.pk).update(user=cast.instructor.user)
    for parameter in ("like", "rubric", "revises"):
        shown = teacher.get(f"{cast.url('create_peer_review')}?{parameter}={secret.pk}").text
        assert ("Secret" in shown, "Proof" in shown) == (False, False)
    assert "valid choice" in teacher.post(cast.url("copy_course"), {"source": foreign.course.pk}).text


def test_a_course_is_copied_once_with_its_dates_moved_and_nobody_in_it(
    cast, teacher, next_term, django_capture_on_commit_callbacks
):
    due = in_days(7).replace(hour=17, minute=0)
    draft = new_plan(cast, rubric(), title="Draft", feedback_only=True, submit_by=due)
    final = new_plan(cast, title="Final", revises=draft.assignment, submit_by=due + timedelta(days=3))
    update_assignment(final.assignment, by=cast.by, weight=3)
    update_policy(final.assignment, by=cast.by, reviewing_weight=15)
    set_handouts(draft.assignment, [upload("a.png", b"simulated")])
    save_sample(final.assignment, Content("A sample.", uploads=[upload("s.bin")]), verdict(final), by=cast.by)
    cast.released()
    url, day = next_term.url("copy_course"), in_days(200).date()
    assert url in teacher.get(next_term.url("new_assignment")).text
    assert "say when the first" in teacher.post(url, {"source": cast.course.pk}).text
    assert "has passed" in teacher.post(url, {"source": cast.course.pk, "first_due": "2020-01-01"}).text
    assert "too far away" in teacher.post(url, {"source": cast.course.pk, "first_due": "9999-12-31"}).text
    sent = {"source": cast.course.pk, "first_due": day}
    assert "3 assignments were copied" in teacher.post(url, sent, follow=True).text
    assert "has them: Draft, Final, Essay" in teacher.post(url, sent, follow=True).text

    first, second, imported = next_term.course.assignments.order_by("pk")
    local = first.plan.submit_by.astimezone(ZoneInfo("America/New_York"))
    assert (local.date(), local.time(), first.plan.phase) == (day, time(17), "upcoming")
    assert (first.feedback_only, second.plan.revises, second.weight) == (True, first, 3)
    assert Policy.of(second).reviewing_weight == 15
    assert (imported.is_open, imported.submissions.count(), next_term.course.raters.count()) == (True, 0, 1)
    sample = samples_of(second).get()
    assert (staff_verdict(sample).total, sample.attachments.get().name) == (7, "s.bin")
    with django_capture_on_commit_callbacks(execute=True):
        delete_assignment(draft.assignment, by=cast.by)
    assert first.handouts.get().file.read() == b"simulated"
