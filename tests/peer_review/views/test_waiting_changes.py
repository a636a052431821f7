"""What staff can do and see while a large change waits for a worker."""

import pytest

from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.long_actions import kinds
from peer_review.domain.reviewing_grades.releasing import pending_changes
from peer_review.models import Rating
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.views.test_imports import SCALE, confirm, send

HEADINGS = "author,rater,score\n"


@pytest.fixture
def client(cast):
    return signed_in(cast.instructor)


def as_large(action):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kinds, "MAX_ROWS_AT_ONCE", 0)
        return action()


def test_a_correction_does_not_overtake_the_file_that_it_corrects(cast, client):
    address = cast.url("import_ratings_to", cast.empty("Essay"))
    large, correction = (send(client, address, f"{HEADINGS}a,b,{score}\n") for score in (3, 8))
    as_large(lambda: confirm(client, large, **SCALE))
    assert "Try again when it has finished." in confirm(client, correction, **SCALE).text
    run_jobs()
    confirm(client, correction, **SCALE)
    assert Rating.objects.get().score == 8


def test_a_small_update_releases_no_grade(cast, client):
    released, mistaken = cast.released(), cast.rated("Mistaken")
    update_policy(released, by=cast.by, reviewing_weight=20)
    run_jobs()
    as_large(lambda: client.post(cast.url("delete_assignment", mistaken)))
    values = {"reason": "A new weight", "falling": "lower", "previewed_falls": pending_changes(released)["falling"]}
    refused = client.post(cast.url("update_reviewing_grades", released), values, follow=True)
    assert "Try again when it has finished." in refused.text
    assert not released.student_grades.filter(released_reviewing_weight=20).exists()


def test_pages_name_the_assignment_that_is_changing(cast, client):
    other, mistaken = cast.empty("Other"), cast.rated("Mistaken")
    preview = send(client, cast.url("import_ratings_to", other), f"{HEADINGS}a,b,3\n")
    as_large(lambda: client.post(cast.url("delete_assignment", mistaken)))
    for address in (other.get_absolute_url(), cast.url("import_ratings"), preview.request["PATH_INFO"]):
        assert "Deleting an assignment (Mistaken)" in client.get(address).text
