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
    assert [(each.title, each.high) for each in pulled.aspects] == [("Argument", 10), ("Style", 5)]
    assert (len(pulled.reviews), len(pulled.people)) == (10, 5)
    given = {pulled.authors[one.submission][0]: one.scores["_1"] for one in pulled.reviews if one.user == "101"}
    assert given == {"102": 0, "103": 8}


def test_canvas_reports_undone_reviews_and_scores_off_the_scale(site):
    site.assessments[:2] = [site.assessment(101, 102, 99)]
    pulled = canvas.pull(site.address, TOKEN)
    assert sum(len(one.scores) for one in pulled.reviews) == 17
    assert len(pulled.notes) == 2


def test_canvas_gives_a_reviewers_own_comments_on_the_submission(site):
    for user, text in [(101, "Clear."), (102, "The author's reply"), (2, "A teacher's note"), (101, "Add a title.")]:
        site.comment(user, 102, text)
    overall = {(one.user, one.submission): one.comments.get("") for one in canvas.pull(site.address, TOKEN).reviews}
    assert {pair: text for pair, text in overall.items() if text} == {("101", "1102"): "Clear.\n\nAdd a title."}


def test_canvas_copies_of_a_groups_review_count_once():
    with Canvas(12) as site:
        site.form_groups(3)
        pulled = canvas.pull(site.address, TOKEN)
        assert (len(site.assessments), len(pulled.reviews)) == (72, 24)
        assert [len(authors) for authors in pulled.authors.values()] == [3] * 4
        site.dropped = {101}
        assert len(canvas.pull(site.address, TOKEN).reviews) == 24
        site.groups = {}
        with pytest.raises(LmsError, match="count twice"):
            canvas.pull(site.address, TOKEN)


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
        ([(200, "<html>Sign in</html>", {})], "not one that this LMS gives"),
        ([(200, "[" * 100_000, {})], "not one that this LMS gives"),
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


@pytest.fixture
def workshop():
    with Moodle() as stand_in:
        yield stand_in


@pytest.mark.parametrize(
    ("strategy", "titles"),
    [("accumulative", ["Argument", "Style"]), ("rubric", ["Argument", "Style", "Remarks"]), ("numerrors", ["Overall"])],
)
def test_moodles_aspects_add_up_to_its_own_grade(workshop, monkeypatch, strategy, titles):
    monkeypatch.setattr(moodle, "PAGE_SIZE", 2)
    workshop.strategy = strategy
    pulled = moodle.pull(workshop.address, TOKEN)
    assert (pulled.title, len(pulled.reviews), len(pulled.people)) == ("Essay & review", 10, 5)
    assert [aspect.title for aspect in pulled.aspects] == titles
    for review in pulled.reviews:
        total = sum(aspect.weight * review.scores[aspect.id] for aspect in pulled.aspects)
        assert total == pytest.approx(0.8 * workshop.percentage(int(review.user), int(review.submission) - 1000))
    by_aspect = {} if strategy == "rubric" else {"11": "Why < 3?"}
    assert pulled.reviews[0].comments == by_aspect | {"": "Good & clear.\nMore sources."}
    assert pulled.notes == ["Assessments that are by staff or have the weight 0, and so are left out: 1."]
    assert not [path for path in workshop.requests if "token" in path]


def test_a_moodle_pull_that_would_be_partial_or_meaningless_is_refused(workshop):
    workshop.own_group = {101, 102}
    with pytest.raises(LmsError, match="only a part of the class"):
        moodle.pull(workshop.address, TOKEN)
    workshop.own_group = set(workshop.users)
    assert len(moodle.pull(workshop.address, TOKEN).reviews) == 10
    workshop.strategy = "comments"
    with pytest.raises(LmsError, match="give no scores"):
        moodle.pull(workshop.address, TOKEN)


def test_a_suspended_students_work_and_reviews_are_a_students(workshop):
    workshop.pairs = [pair for pair in workshop.pairs if pair[1] != 105]
    workshop.suspended = {102, 105}
    pulled = moodle.pull(workshop.address, TOKEN)
    assert (len(pulled.reviews), len(pulled.authors), len(pulled.people)) == (8, 4, 5)


def test_moodle_errors_and_hidden_names():
    with Moodle() as site:
        with pytest.raises(LmsError, match="did not accept the token"):
            moodle.pull(site.address, "wrong")
        site.names_hidden = True
        with pytest.raises(LmsError, match="hides"):
            moodle.pull(site.address, TOKEN)
