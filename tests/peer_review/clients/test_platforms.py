import pytest

from peer_review.clients import canvas, lms, moodle
from peer_review.clients.lms import LmsError
from tests.peer_review.stand_ins import ALLOW_LOOPBACK, TOKEN, Canvas, Moodle


@pytest.fixture(autouse=True)
def waits(settings, monkeypatch):
    settings.PEER_REVIEW, asked = ALLOW_LOOPBACK, []
    monkeypatch.setattr(lms.time, "sleep", asked.append)
    return asked


@pytest.fixture
def site():
    with Canvas() as stand_in:
        yield stand_in


def test_canvas_gives_this_assignments_latest_reviews_with_their_authors(site):
    site.assessments.insert(0, site.assessment(101, 102, 0, attempt=2))
    site.assessments.append(site.assessment(101, 105, 1, association=71))
    pulled = canvas.pull(site.address + "?module_item_id=8", TOKEN)
    assert [(each.name, each.high) for each in pulled.rubric.criteria] == [("Argument", 10), ("Style", 5)]
    assert (len(pulled.ratings), len(pulled.roster)) == (20, 5)
    assert pulled.ratings.filter(rater="S101", criterion="Argument").sort("author")["author", "score"].rows() == [
        ("S102", 0),
        ("S103", 8),
    ]


def test_canvas_reports_undone_reviews_and_scores_off_the_scale(site):
    site.assessments[:2] = [site.assessment(101, 102, 99)]
    pulled = canvas.pull(site.address, TOKEN)
    assert pulled.ratings["score"].count() == 17
    assert len(pulled.notes) == 2


def test_throttling_is_waited_out(site, waits):
    site.interruptions = [(403, "403 Forbidden (Rate Limit Exceeded)", {}), (429, "", {"Retry-After": "7"})]
    assert canvas.pull(site.address, TOKEN).title == "Essay 1"
    assert waits == [1, 7]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([(403, "Forbidden", {})], "may not see"),
        ([(401, "", {})], "did not accept the token"),
        ([(302, "", {"Location": "/login"})], "moved"),
        ([(200, "<html>Sign in</html>", {})], "not one that this platform gives"),
        ([(200, "[" * 100_000, {})], "not one that this platform gives"),
        ([(200, {"name": "Essay"}, {})], "no rubric"),
        ([(429, "", {})] * lms.ATTEMPTS, "too busy"),
    ],
)
def test_errors_are_explained_without_further_requests(site, answers, message):
    site.interruptions = list(answers)
    with pytest.raises(LmsError, match=message):
        canvas.pull(site.address, TOKEN)
    assert len(site.requests) == len(answers)


def test_the_token_follows_no_link_to_another_site(site):
    with Canvas() as other:
        site.interruptions = [None, None, (200, [], {"Link": f'<{other.url}/next>; rel="next"'})]
        with pytest.raises(LmsError, match="another site"):
            canvas.pull(site.address, TOKEN)
    assert not other.requests


def test_a_private_address_needs_the_operators_consent(site, settings):
    settings.PEER_REVIEW = {}
    for address, message in [(site.address, "https://"), (site.address.replace("http", "https"), "private network")]:
        with pytest.raises(LmsError, match=message):
            canvas.pull(address, TOKEN)
    assert not site.requests


def test_moodle_gives_peers_assessments_on_the_workshops_scale(monkeypatch):
    monkeypatch.setattr(moodle, "PAGE_SIZE", 2)
    with Moodle() as site:
        pulled = moodle.pull(site.address, TOKEN)
    assert (pulled.title, pulled.rubric.scale.high, len(pulled.ratings), len(pulled.roster)) == (
        "Essay & review",
        80,
        10,
        5,
    )
    assert pulled.ratings.row(0) == ("1101", "S104", "S101", "Overall", "Good & clear.\nMore sources.", 50)
    assert "by staff" in pulled.notes[0]
    assert not [path for path in site.requests if "token" in path]


def test_moodle_errors_and_hidden_names():
    with Moodle() as site:
        with pytest.raises(LmsError, match="did not accept the token"):
            moodle.pull(site.address, "wrong")
        site.names_hidden = True
        with pytest.raises(LmsError, match="hides"):
            moodle.pull(site.address, TOKEN)


def test_moodle_users_who_share_an_id_number_stay_apart(monkeypatch):
    listed = Moodle.core_enrol_get_enrolled_users

    def with_a_copied_number(site, form):
        return [user | {"idnumber": "S101"} if user["id"] == 102 else user for user in listed(site, form)]

    monkeypatch.setattr(Moodle, "core_enrol_get_enrolled_users", with_a_copied_number)
    with Moodle() as site:
        pulled = moodle.pull(site.address, TOKEN)
    assert pulled.roster["id"].n_unique() == pulled.ratings["author"].n_unique() == 5


def test_a_canvas_user_id_is_not_taken_for_a_classmates_sis_id(site):
    users = [{"id": user, "sis_user_id": {101: "102", 102: None}.get(user, f"S{user}")} for user in site.users]
    site.interruptions = [None] * 6 + [(200, users, {})]
    pulled = canvas.pull(site.address, TOKEN)
    assert "S101" not in pulled.roster["id"]
    assert pulled.roster["id"].n_unique() == pulled.ratings["author"].n_unique() == 5
