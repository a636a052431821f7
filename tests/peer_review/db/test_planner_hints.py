import pytest
from django.db import connection

from peer_review.domain.ratings.authors import without_submission
from peer_review.domain.ratings.intake import resolve_submissions
from peer_review.models import Grade


def test_a_fresh_sqlite_finds_one_persons_rows_without_walking_the_class(cast):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL plans from what is in the tables")
    assignment, person = cast.empty(), cast.students[0]
    for rows in (
        assignment.submissions.filter(authors=person),
        assignment.reviews.filter(rater=person, kind="peer", state="submitted"),
        Grade.objects.filter(assignment=assignment, submission__authors=person),
        without_submission(assignment),
    ):
        assert "(assignment_id=?" not in rows.explain()


def test_postgresql_knows_of_a_new_class_before_the_commit(cast):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has fixed statistics")
    assignment, ids = cast.empty(), [f"new-{n}" for n in range(2500)]
    resolve_submissions(assignment, ids)
    assert "rows=2500 " in assignment.submissions.explain()
