"""Changes that a worker makes. Here every change counts as large."""

import pytest
from django.utils import timezone

from peer_review.domain import jobs
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment, regrade
from peer_review.domain.long_actions import kinds
from peer_review.domain.people.members import update_person
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.reviewing_grades.releasing import pending_changes
from peer_review.domain.schedule import sweep
from peer_review.errors import Refused
from peer_review.models import Job, Rating
from peer_review.models.imports import Upload
from peer_review.models.long_actions import LongAction
from peer_review.views.imports.reading import field_name
from tests.peer_review.cast import ratings_table, run_jobs, signed_in
from tests.peer_review.views.test_imports import SCALE, TWO, confirm, send


@pytest.fixture
def client(cast, monkeypatch):
    monkeypatch.setattr(kinds, "MAX_ROWS_AT_ONCE", 1)
    return signed_in(cast.instructor)


def undo(cast, client, assignment):
    return client.post(cast.url("undo_import", assignment, assignment.imports.earliest("pk")), follow=True)


def afterwards(client, waiting):
    assert "Waiting for its turn" in waiting.text
    run_jobs()
    return client.get(waiting.request["PATH_INFO"])


def test_a_file_is_imported_as_it_was_previewed_and_only_once(cast, client):
    preview = send(client, cast.url("import_ratings"), TWO.replace(",7,", ",Fine,"))
    typed = {**SCALE, field_name("high", "Two"): 100, field_name("label", "Fine"): 6}
    waiting, again = (confirm(client, preview, **typed) for _click in range(2))
    assert waiting.redirect_chain == again.redirect_chain
    assert not cast.course.assignments.exists()
    assert "this is under way" in client.get(cast.url("course")).text

    assert "New scores: 3." in afterwards(client, waiting).text
    assert sorted(Rating.objects.values_list("score", "high")) == [(6, 10), (10, 10), (70, 100)]
    assert not Upload.objects.exists()
    assert "Importing a file" not in client.get(cast.url("course")).text


def test_a_files_faults_stay_on_its_preview(cast, client):
    refused = confirm(client, send(client, cast.url("import_ratings"), TWO), **SCALE)
    assert [line[:5] for line in refused.context["problems"]] == ["Row 4"]
    assert not LongAction.objects.exists()


def test_a_file_does_not_go_into_an_assignment_that_was_made_since(cast, client):
    waiting = confirm(client, send(client, cast.url("import_ratings"), TWO), low=0, high=100)
    cast.empty("Two")
    assert "have changed since the preview" in afterwards(client, waiting).text
    assert not Rating.objects.exists()


def test_an_erasure_stops_a_file_that_waits_and_forgets_what_was_said_of_it(cast, client):
    waiting = confirm(client, send(client, cast.url("import_ratings"), TWO), low=0, high=100)
    erase_person(cast.students[3], by=cast.by)
    assert "Upload it again." in afterwards(client, waiting).text
    erase_person(cast.students[4], by=cast.by)
    assert client.get(waiting.request["PATH_INFO"]).status_code == 404


def test_a_refusal_by_the_worker_is_told_to_someone_who_left_the_page(cast, client):
    assignment = cast.rated()
    waiting = undo(cast, client, assignment)
    add_ratings(assignment, ratings_table(seed=1), by=cast.by)
    refused = afterwards(client, waiting).text
    assert "Undo that one first." in refused
    assert "was undone" not in refused
    assert "was not done" in client.get(assignment.get_absolute_url()).text


@pytest.mark.parametrize("change", [{"role": "assistant"}, {"active": False}])
def test_it_is_not_done_for_someone_who_has_lost_the_role(cast, client, change):
    assignment = cast.rated()
    waiting = client.post(cast.url("delete_assignment", assignment), follow=True)
    update_person(cast.assistant, by=cast.by, role="instructor")
    update_person(cast.instructor, by=cast.by, **change)
    assert "no longer has the role" in afterwards(signed_in(cast.assistant), waiting).text
    assert assignment.reviews.count() == 24


@pytest.mark.parametrize("still", [True, False])
def test_an_operator_must_still_be_one(cast, client, admin_client, admin_user, still):
    waiting = admin_client.post(cast.url("delete_assignment", cast.rated()), follow=True)
    admin_user.is_superuser = still
    admin_user.save()
    assert ("was deleted" if still else "no longer has the role") in afterwards(client, waiting).text


def test_another_large_change_is_refused_meanwhile(cast, client):
    first, second = cast.rated(), cast.rated("Second")
    waiting = client.post(cast.url("delete_assignment", first), follow=True)
    assert "Another large change" in undo(cast, client, second).text
    assert "The assignment was deleted." in afterwards(client, waiting).text
    assert (list(cast.course.assignments.all()), second.reviews.count()) == ([second], 24)


def test_reviewing_grades_are_updated(cast, client):
    assignment = cast.released()
    update_policy(assignment, by=cast.by, reviewing_weight=20)
    run_jobs()
    values = {"reason": "A new weight", "falling": "lower", "previewed_falls": pending_changes(assignment)["falling"]}
    waiting = client.post(cast.url("update_reviewing_grades", assignment), values, follow=True)
    assert "Updated 8 grades." in afterwards(client, waiting).text
    assignment.refresh_from_db()
    assert pending_changes(assignment)["all"] == 0


def test_no_grade_of_the_course_is_released_before_the_change(cast, client):
    graded, mistaken = cast.graded(), cast.graded("Mistaken")
    waiting = undo(cast, client, mistaken)
    with pytest.raises(Refused, match="large change"):
        release_grades(graded, by=cast.by)
    assert "Release to students" not in client.get(cast.url("release", graded)).text
    afterwards(client, waiting)
    assert release_grades(graded, by=cast.by) == 8


@pytest.mark.parametrize("attempts", [0, jobs.MAX_ATTEMPTS], ids=["done", "given up"])
def test_automatic_release_waits_and_then_goes_on(cast, client, attempts):
    automatic, other = cast.rated(auto_release=True), cast.rated("Other")
    waiting = undo(cast, client, other)
    close_assignment(automatic, by=cast.by)
    jobs.run_next()
    assert automatic.grades.filter(released_value=None).count() == 8

    Job.objects.filter(name="long_actions.see_through").update(attempts=attempts)
    assert ("stopped several times" if attempts else "was undone") in afterwards(client, waiting).text
    assert other.reviews.count() == (24 if attempts else 0)
    assert automatic.grades.exclude(released_value=None).count() == 8


def test_a_rolling_release_does_not_go_on_with_grades_from_undone_ratings(cast, client):
    rolling = cast.rated()
    update_assignment(rolling, by=cast.by, rolling_minutes=15, auto_release=True)
    rolling.submissions.update(text="Work that outlasts the import.")
    waiting = undo(cast, client, rolling)
    regrade(rolling, by=cast.by)
    jobs.run_next()
    assert rolling.grades.releasable().count() == 8
    afterwards(client, waiting)
    sweep()
    assert not rolling.grades.exclude(released_value=None).exists()


def test_its_page_is_forgotten(cast, client):
    afterwards(client, undo(cast, client, cast.rated()))
    Job.objects.update(run_after=timezone.now())
    run_jobs()
    assert not LongAction.objects.exists()
