import io
from random import Random

import polars as pl
import pytest
from django.utils import timezone
from playwright.sync_api import expect

from consensus_grading.essays.simulate import simulate_essay
from peer_review.domain.essays import learning
from peer_review.domain.essays.opinions import disagreements, opinion_on, switch_off, switch_on
from peer_review.domain.grading.runs import regrade
from peer_review.domain.ratings.reviews import spot_check
from peer_review.models import Job, Rater, Submission
from peer_review.models.essays import EssayPrediction
from tests.peer_review.browsing import accessibility_faults, enter_as
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in


@pytest.fixture
def cast(db):
    return make_cast(students=50)


def with_essays(cast, telling=True):
    """A released assignment whose texts fit their grades, but for the best-graded one, which is returned too."""
    table = ratings_table(len(cast.students)).with_columns(score=pl.col("author").rank("dense") % 9 + 1.0)
    assignment, chance = cast.released(table=table), Random(0)
    essays = list(assignment.submissions.select_related("grade").order_by("grade__value", "external_id"))
    for essay in essays:
        share = 0.2 if essay is essays[-1] else essay.grade.value / 10
        essay.text = simulate_essay(share if telling else chance.random(), chance)
    Submission.objects.bulk_update(essays, ["text"])
    return assignment, essays[-1]


def start(cast, assignment):
    client = signed_in(cast.instructor)
    client.post(cast.url("start_essays", assignment))
    run_jobs()
    return client


def test_a_large_disagreement_waits_in_the_queue_until_staff_grade_it(cast, monkeypatch):
    assignment, odd = with_essays(cast)
    grades = list(assignment.grades.order_by("pk").values())
    assert not disagreements(assignment)
    client = start(cast, assignment)
    assert list(assignment.grades.order_by("pk").values()) == grades
    assert disagreements(assignment)[0].submission == odd
    assert disagreements(assignment).count() <= 4
    assert odd.authors.get().name in client.get(cast.url("essays", assignment)).text
    assert cast.url("spot_check", assignment, odd) in client.get(cast.url("spot_checks", assignment)).text
    assert "the text suggests" in client.get(cast.url("submission", assignment, odd)).text
    assert "a sample" not in client.get(cast.url("essays", assignment)).text
    monkeypatch.setattr("peer_review.views.essays.pages.MAX_POINTS", 20)
    assert "a sample: 20 of the 50 essays" in client.get(cast.url("essays", assignment)).text

    student = signed_in(odd.authors.get())
    assert student.get(cast.url("essays", assignment)).status_code == 403
    assert "Second opinion" not in student.get(cast.url("my_grade", assignment), follow=True).text

    spot_check(odd, {assignment.criteria.get(): 9}, by=cast.by)
    run_jobs()
    assert not disagreements(assignment).filter(submission=odd)
    assert Job.objects.get(name="essays.learn").run_after > timezone.now()

    client.post(cast.url("stop_essays", assignment))
    assert not EssayPrediction.objects.exists()


def test_texts_that_tell_nothing_add_nothing(cast):
    assignment, odd = with_essays(cast, telling=False)
    client = start(cast, assignment)
    assert "too little to learn from" in client.get(cast.url("essays", assignment)).text
    assert "the text suggests" not in client.get(cast.url("submission", assignment, odd)).text
    assert not disagreements(assignment)


def test_it_runs_only_when_switched_on_and_says_why_it_cannot(cast):
    assignment = cast.graded()
    assert opinion_on(assignment) is None
    client = start(cast, assignment)
    assert "This assignment has 0" in client.get(cast.url("essays", assignment)).text
    cast.course.language = "fr"
    cast.course.save()
    regrade(assignment, by=cast.by)
    run_jobs()
    assert "English and Portuguese" in client.get(cast.url("essays", assignment)).text


def test_a_result_is_dropped_if_the_scorer_was_switched_off_meanwhile(cast, monkeypatch):
    assignment, _odd = with_essays(cast)
    read = learning._essays
    monkeypatch.setattr(learning, "_essays", lambda each: switch_off(each, by=cast.by) or read(each))
    switch_on(assignment, by=cast.by)
    run_jobs()
    assert opinion_on(assignment) is None
    assert not EssayPrediction.objects.exists()


def test_the_export_needs_the_operators_leave_and_names_nobody(cast, settings):
    assignment, odd = with_essays(cast)
    author = odd.authors.get()
    Rater.objects.filter(pk=author.pk).update(name="Will Conceição", external_id="2024-117")
    Rater.objects.filter(pk=cast.assistant.pk).update(name="Al Li")
    odd.text = f"=WILL CONCEIÇÃO 2024-117 {odd.external_id} w@example.org. Al Li and Will will like social life."
    odd.save()
    client, address = start(cast, assignment), cast.url("essays_training_set", assignment)
    assert "Training set" not in client.get(cast.url("essays", assignment)).text
    assert "has not allowed" in client.post(address, {"percent": 0}, follow=True).text

    settings.PEER_REVIEW = {**settings.PEER_REVIEW, "ALLOW_ESSAY_EXPORT": True}
    assert "Training set" in client.get(cast.url("essays", assignment)).text
    everything, most = (pl.read_csv(io.BytesIO(client.post(address, {"percent": n}).getvalue())) for n in (0, 20))
    assert (everything.columns, len(everything), len(most)) == (["score", "text"], 50, 40)
    assert "'=# # # #. # and # will like social life.".replace("#", "[removed]") in everything["text"]
    assert client.post(address, {"percent": 100}).status_code == 302
    assistant = signed_in(cast.assistant)
    for name in ("essays_training_set", "start_essays", "stop_essays"):
        assert assistant.post(cast.url(name, assignment), {"percent": 0}).status_code == 403


@pytest.mark.browser
@pytest.mark.processes
def test_an_instructor_switches_it_on_and_a_worker_answers(page, transactional_db, request):
    cast = make_cast(students=50)
    assignment, odd = with_essays(cast)
    request.getfixturevalue("worker")
    enter_as(page, cast.instructor)
    page.goto(cast.url("research", assignment))
    page.get_by_role("link", name="Second opinion").click()
    page.get_by_role("button", name="Switch it on").click()
    expect(page.get_by_role("link", name=odd.authors.get().name, exact=True)).to_be_visible()
    assert not accessibility_faults(page)
