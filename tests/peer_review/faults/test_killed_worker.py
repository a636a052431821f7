"""A real worker is killed with its transaction open. Nothing half-written shows, and another finishes the work."""

import pytest

from peer_review.domain.grading.runs import close_assignment
from peer_review.models import Assignment, Grade, GradeVersion, Result
from tests.peer_review.cast import make_cast
from tests.peer_review.processes import running, wait_until

pytestmark = pytest.mark.processes


@pytest.mark.parametrize("signal", ["run_finished", "grades_changed"], ids=["in a run", "in a release"])
def test_the_work_is_done_once_by_the_next_worker(transactional_db, tmp_path, signal):
    cast, mark = make_cast(), tmp_path / "frozen"
    assignment = cast.rated(auto_release=True)
    freezing = {
        "DJANGO_SETTINGS_MODULE": "tests.peer_review.faults.freezing",
        "FREEZE_AT": signal,
        "FROZEN_MARK": str(mark),
        "PEER_REVIEW_JOB_LEASE_SECONDS": "2",
    }
    with running("run_scheduler"):
        with running("worker", **freezing):
            close_assignment(assignment, by=cast.by)
            wait_until(mark.exists)
            assert (Result.objects.count(), Grade.objects.count()) == (0, 0)
        assert Assignment.objects.get().state == "grading"
        with running("worker"):
            wait_until(Assignment.objects.filter(state="graded").exists)
    assert (assignment.runs.count(), Result.objects.count(), GradeVersion.objects.count()) == (1, 8, 8)
