import pytest

from peer_review.domain.flags import advice
from peer_review.domain.reviewing import writing
from peer_review.models.reviewing import Plan
from tests.consensus_grading.comments.classes import INSULT, PRAISE
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import signed_in
from tests.peer_review.reviewing_cast import reviewing

SPECIFIC = "The second chart needs a unit on its vertical axis."


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(advice, "PATIENCE", 30)


@pytest.fixture
def send(cast):
    """Posts the student's open review as their browser would. Gives the page, or None once it is handed in."""
    plan, client = reviewing(cast), signed_in(cast.students[0])
    pages = {}

    def post(comment, score=7):
        review = writing.open_peer_review(plan, cast.students[0])
        address = cast.url("my_review", plan.assignment, review)
        values = {f"score_{plan.assignment.criteria.get().pk}": score, "comment": comment}
        if 'name="advise"' in (pages.get(review) or client.get(address).text):
            values["advise"] = "yes"
        pages[review] = client.post(address, values).text
        review.refresh_from_db()
        return None if review.state == "submitted" else pages[review]

    return post


def test_a_writer_is_told_once_and_can_send_it_as_it_is(send):
    assert "may hurt" in send(INSULT)
    assert send(INSULT) is None
    assert send(SPECIFIC) is None
    assert "a comment that you wrote before" in send(SPECIFIC.lower())
    assert send("ok") is None


def test_a_failure_never_stops_a_hand_in(send, settings, tmp_path, monkeypatch):
    settings.PEER_REVIEW = getattr(settings, "PEER_REVIEW", {}) | {"ABUSE_MODEL": str(tmp_path)}
    assert send(INSULT) is None
    monkeypatch.setattr(advice, "advise", lambda *arguments: 1 / 0)
    assert send("ok") is None


def test_a_required_comment_has_the_least_length(send):
    Plan.objects.update(min_comment_words=5)
    for _attempt in range(2):
        assert "errorlist" in (page := send("ok . . . .")) and "at least 5 words" in page
    assert send(SPECIFIC) is None


def test_the_same_check_by_api(cast, monkeypatch):
    api, address = Api(cast.course), address_of(cast.empty()) + "comment-check/"
    for body, kinds in [
        ({"comment": INSULT}, ["hurtful"]),
        ({"comment": "Well written"}, ["vague"]),
        ({"comment": SPECIFIC, "earlier": [SPECIFIC]}, ["repeated"]),
        ({"comment": PRAISE, "score": 1}, ["kinder_than_score"]),
        (
            {"comment": "The argument is confusing and incomplete, with weak sources.", "score": 10},
            ["harsher_than_score"],
        ),
        ({"comment": "The sound was a bit choppy.", "score": 10}, []),
    ]:
        answer = api.post(address, body)
        assert ([hint["kind"] for hint in answer["advice"]], answer["complete"]) == (kinds, True)
    api.post(address, {"comment": SPECIFIC, "score": 11}, 400)
    api.post(address, {"comment": SPECIFIC, "criterion": "absent"}, 400)
    monkeypatch.setattr(advice, "PATIENCE", 0)
    assert api.post(address, {"comment": INSULT}) == {"advice": [], "complete": False}
