"""A platform that fails is seen, and one student's failure is theirs alone."""

import pytest

from peer_review.clients.lti import services
from peer_review.models.lti import LtiDelivery, LtiPlatform
from tests.peer_review.campus import certify, closed_port, use_proxy
from tests.peer_review.cast import run_jobs
from tests.peer_review.lti.gradebook import counts, expected, on, override, release, shown
from tests.peer_review.lti.launching import connect, later, register, url, wordless_cast


@pytest.fixture
def cast(db):
    return wordless_cast(5)


def save(operator, **changes):
    platform = LtiPlatform.objects.get()
    names = ("name", "issuer", "client_id", "login_url", "token_url", "keys_url")
    operator.post(url("lti_platform", platform.pk), {name: getattr(platform, name) for name in names} | changes)
    run_jobs()


@on("moodle")
def test_moodles_feedback_survives_and_its_override_is_not_called_sent(lms, cast, assignment):
    lms.grades[1], lms.overrides = {"u0": 0.1, "u1": 0.1}, {"u2": 0.001}
    lms.feedback = {"u0": "Well argued, as 2 < 3.", "u1": "<p>See me &amp; bring it.</p>"}
    release(cast, assignment)
    assert [lms.feedback[user] for user in ("u0", "u1", "u3")] == ["Well argued, as 2 < 3.", "See me & bring it.", None]
    assert counts(assignment) == {"sent": 4, "failed": 1}
    assert "probably set by hand" in shown(cast, "assignment", assignment)


@on("moodle")
def test_locked_grades_and_a_student_who_left_delay_nobody(lms, cast, assignment):
    lms.locked, lms.not_students = {"u0", "u1"}, {"u2"}
    release(cast, assignment)
    assert (set(lms.grades[1]), counts(assignment)) == ({"u3", "u4"}, {"sent": 2, "waiting": 2, "failed": 1})
    page = shown(cast, "lti_gradebook", assignment)
    assert ("may be locked" in page, "have left its course" in page, "[]" in page) == (True, True, False)
    assert "3 grades have not reached the LMS" in shown(cast, "course")
    lms.locked = set()
    later(lms)
    assert counts(assignment) == {"sent": 4, "failed": 1}


def test_an_outage_is_shown_until_it_ends_and_is_not_hammered(lms, cast, assignment):
    lms.faults = {"/scores": [(503, {})], "/results": [(503, {})]}
    release(cast, assignment)
    assert lms.requests.count("/items/1/scores") == 1
    assert "5 grades have not arrived. The LMS is busy" in shown(cast, "assignment", assignment)
    assert "5 grades have not reached the LMS" in shown(cast, "course")
    later(lms)
    assert lms.grades[1] == expected(cast, assignment)
    assert "the LMS</a>" not in shown(cast, "course")


def test_a_refused_key_needs_attention_and_mending_the_registration_resends(lms, cast, assignment, admin_client):
    lms.audience = "https://audience.example"
    services._tokens.clear()
    release(cast, assignment)
    assert "5 grades have not reached the LMS" in shown(cast, "course")
    save(admin_client, token_audience=lms.audience, active="on")
    later(lms)
    assert lms.grades[1] == expected(cast, assignment)


def test_grades_wait_while_a_platform_is_switched_off(lms, cast, assignment, admin_client, client):
    unlinked = cast.graded("Unlinked", method="mean")
    save(admin_client)
    assert "switched the LMS off" in shown(cast, "release", assignment)
    release(cast, assignment), release(cast, unlinked)
    for each in (assignment, unlinked):
        assert "switched the LMS off" in shown(cast, "assignment", each)
    assert "cannot be sent to the LMS" in shown(cast, "course")
    assert "switched off" in client.post(url("lti_login"), {"iss": lms.issuer, "login_hint": "user"}).text
    save(admin_client, active="on")
    assert list(lms.grades.values()) == [expected(cast, assignment), expected(cast, unlinked)]


def test_nothing_is_sent_to_a_canvas_assignment_worth_no_points(lms, cast, assignment):
    lms.columns[1]["scoreMaximum"] = 0
    release(cast, assignment)
    assert (lms.posts, counts(assignment)) == ([], {"failed": 5})
    assert "has 0 points" in shown(cast, "assignment", assignment)


@on("sakai")
@pytest.mark.parametrize("status", [403, 400])
def test_sakais_answer_to_a_lapsed_token_earns_a_new_one(lms, cast, assignment, status):
    release(cast, assignment)
    lms.tokens, lms.bad_token = {}, status
    override(cast, assignment, 0, 1)
    later(lms)
    assert (lms.grades[1]["u0"], set(LtiDelivery.objects.values_list("state", flat=True))) == (0.1, {"sent"})


def findings(operator):
    found = operator.post(url("lti_test", LtiPlatform.objects.get().pk)).context["findings"]
    return [finding.works for finding in found], " ".join(f"{finding.text} {finding.detail}" for finding in found)


def test_the_connection_test_tries_each_service_and_changes_nothing(lms, cast, admin_client):
    assert findings(admin_client)[0] == [True, True, None, None]
    connect(lms, cast)
    assert findings(admin_client)[0] == [True] * 4
    lms.faults = {"/keys": [(200, "<p>Sign in</p>")], "/members": [(403, {"error": "not allowed"})] * 2}
    works, words = findings(admin_client)
    assert (works, "not allowed" in words) == ([False, True, False, True], True)
    lms.audience = "https://audience.example"
    works, words = findings(admin_client)
    assert (works, "invalid_client" in words) == ([True, False, None, None], True)
    assert (lms.posts, lms.columns) == ([], {})


def test_the_connection_test_names_a_certificate_a_proxy_or_a_private_address(
    unregistered, admin_client, monkeypatch, tmp_path, settings
):
    authority = certify(unregistered, tmp_path)
    unregistered.audience = f"{unregistered.url}/token"
    register(unregistered)
    assert "certificate is not trusted" in findings(admin_client)[1]
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(authority))
    assert findings(admin_client)[0][:2] == [True, True]
    use_proxy(monkeypatch, closed_port())
    assert "The proxy could not be reached" in findings(admin_client)[1]
    settings.PEER_REVIEW = settings.PEER_REVIEW | {"ALLOWED_PRIVATE_HOSTS": []}
    assert "ALLOWED_PRIVATE_HOSTS" in findings(admin_client)[1]
