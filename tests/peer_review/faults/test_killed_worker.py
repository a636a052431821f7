"""A real worker is killed with its transaction open. Nothing half-written shows, and another finishes the work."""

import pytest

from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.long_actions import kinds
from peer_review.models import Assignment, Grade, GradeVersion, Result
from tests.peer_review.cast import make_cast, signed_in
from tests.peer_review.processes import running, wait_until

pytestmark = pytest.mark.processes


def freezing(signal, mark):
    return {
        "DJANGO_SETTINGS_MODULE": "tests.peer_review.faults.freezing",
        "FREEZE_AT": signal,
        "FROZEN_MARK": str(mark),
        "PEER_REVIEW_JOB_LEASE_SECONDS": "2",
    }


@pytest.mark.parametrize("signal", ["run_finished", "grades_changed"], ids=["in a run", "in a release"])
def test_the_work_is_done_once_by_the_next_worker(transactional_db, tmp_path, signal):
    cast, mark = make_cast(), tmp_path / "frozen"
    assignment = cast.rated(auto_release=True)
    with running("run_scheduler"):
        with running("worker", **freezing(signal, mark)):
            close_assignment(assignment, by=cast.by)
            wait_until(mark.exists)
            assert (Result.objects.count(), Grade.objects.count()) == (0, 0)
        assert Assignment.objects.get().state == "grading"
        with running("worker"):
            wait_until(Assignment.objects.filter(state="graded").exists)
    assert (assignment.runs.count(), Result.objects.count(), GradeVersion.objects.count()) == (1, 8, 8)


def test_a_long_action_is_whole_or_not_at_all(transactional_db, tmp_path, monkeypatch):
    monkeypatch.setattr(kinds, "MAX_ROWS_AT_ONCE", 1)
    cast, mark = make_cast(), tmp_path / "frozen"
    assignment, client = cast.rated(), signed_in(cast.instructor)
    with running("run_scheduler"):
        with running("worker", **freezing("authors_changed", mark)):
            address = client.post(cast.url("undo_import", assignment, assignment.imports.get())).url
            wait_until(mark.exists)
            assert "Under way" in client.get(address).text
        assert assignment.reviews.count() == 24
        with running("worker"):
            wait_until(lambda: client.get(address + "progress/").json()["done"])
    assert "The import was undone." in client.get(address).text
    assert (assignment.reviews.count(), assignment.audit_entries.filter(action="undo_import").count()) == (0, 1)
