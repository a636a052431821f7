"""What staff can do and see while a large change waits for a worker."""

import pytest

from peer_review import host
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.long_actions import kinds
from peer_review.domain.reviewing_grades.releasing import pending_changes
from peer_review.models import Rating
from tests.peer_review import pulling
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.stand_ins import ALLOW_LOOPBACK, Canvas
from tests.peer_review.views.test_imports import SCALE, confirm, send
from tests.peer_review.views.test_spot_checks import give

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


@pytest.mark.parametrize("way", ["api", "host"])
def test_a_score_that_is_sent_after_a_file_was_confirmed_stands(cast, client, way):
    """Even one that repeats the stored score, and so leaves no trace."""
    essay, later = cast.empty("Essay"), [{"submission": "a", "rater": "b", "score": 8}]
    host.add_ratings(essay, later)
    large = send(client, cast.url("import_ratings_to", essay), f"{HEADINGS}a,b,3\na,c,5\n")
    as_large(lambda: confirm(client, large, **SCALE))
    host.add_ratings(cast.empty("Other"), later)
    assert essay.reviews.count() == 1
    if way == "api":
        Api(cast.course).post(f"{address_of(essay)}ratings/", later)
    else:
        host.add_ratings(essay, later)
    run_jobs()
    scores = Rating.objects.filter(review__assignment=essay).values_list("review__rater__external_id", "score")
    assert dict(scores) == {"b": 8, "c": 5}


def test_a_staff_grade_is_not_saved_only_for_a_waiting_file_to_replace_it(cast, client):
    essay = cast.rated()
    large = send(client, cast.url("import_ratings_to", essay), "submission,score\nwork-1,7\n", staff="on")
    as_large(lambda: confirm(client, large))
    answer = give(cast, cast.instructor, essay.submissions.get(external_id="work-1"), 4)
    assert "a colleague has assessed this work in the meantime" in answer.text


def test_a_pull_does_not_overtake_a_file(cast, client, settings):
    settings.PEER_REVIEW = settings.PEER_REVIEW | ALLOW_LOOPBACK
    with Canvas() as site:
        shown = pulling.preview(client, cast.url("import_start_pull"), site)
    large = send(client, cast.url("import_ratings_to", cast.empty("Essay")), f"{HEADINGS}a,b,3\n")
    as_large(lambda: confirm(client, large, **SCALE))
    assert "Try again when it has finished." in pulling.confirm(shown).text
    assert pulling.confirm(shown).context["pull"].state == "done"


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
