import time
from datetime import timedelta

import jwt
import pytest
from django.contrib.auth import get_user_model
from django.test import Client
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from peer_review.clients.lti.claims import read_launch, role_of
from peer_review.domain.lti import handshake
from peer_review.models import Course, Rater
from peer_review.models.lti import LtiPlatform
from tests.peer_review.lti.launching import begin, connect, finish, landed, launch, register, url
from tests.peer_review.lti.stand_in import ASSISTANT, INSTRUCTOR, LEARNER, LTI, MEMBERSHIP, StandIn

INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#"


def refused(response, words):
    assert response.status_code == 400
    assert words in response.text
    assert "peer_review_passes" not in response.client.session
    return True


def test_a_launch_makes_the_course_and_gives_a_pass_but_no_account(lms):
    response = launch(lms, lms.claims("t", [INSTRUCTOR]))
    course = Course.objects.get()
    assert (landed(response), course.title) == (course.get_absolute_url(), "Simulated c1")
    assert list(course.raters.values_list("name", "role", "enrolled")) == [("Person t", "instructor", True)]
    assert not get_user_model().objects.exists()
    launch(lms, lms.claims("t", [INSTRUCTOR]))
    assert (Course.objects.count(), Rater.objects.count()) == (1, 1)


def test_the_login_repeats_the_hints_and_names_the_exact_redirect_address(lms):
    request = begin(lms, Client(), lti_message_hint='{"a": "b&c"}', target_link_uri="http://testserver/elsewhere/")
    assert request["redirect_uri"] == "http://testserver/lti/launch/"
    assert (request["lti_message_hint"], request["response_mode"]) == ('{"a": "b&c"}', "form_post")


def test_each_role_lands_on_its_own_page(lms, cast):
    assignment = cast.released()
    connect(lms, cast, assignment)
    link = {"link": "essay", "column": 1}
    assert landed(launch(lms, lms.claims("t", [INSTRUCTOR], **link))) == assignment.get_absolute_url()
    assert landed(launch(lms, lms.claims("u0", **link))) == cast.url("my_grade", assignment)
    assert landed(launch(lms, lms.claims("u0", link="new", assignment=cast.empty("Next").pk))) == cast.url("course")


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([INSTRUCTOR], "instructor"),
        (["Instructor"], "instructor"),
        ([INSTRUCTOR, ASSISTANT], "assistant"),
        ([ASSISTANT], "assistant"),
        ([LEARNER, ASSISTANT], "student"),
        ([LEARNER, INSTITUTION + "Instructor", INSTITUTION + "Administrator"], "student"),
        ([INSTITUTION + "Instructor"], None),
        ([f"{MEMBERSHIP}#Mentor"], None),
        ([f"{MEMBERSHIP}#ContentDeveloper"], None),
        ([f"{MEMBERSHIP}/Learner#Instructor"], None),
        (["https://other.example/roles#Instructor"], None),
        ([], None),
    ],
)
def test_roles(roles, role):
    assert role_of(roles) == role


def test_roles_follow_the_latest_launch_and_last_for_one_course(lms):
    first = launch(lms, lms.claims("p", [INSTRUCTOR])).client
    launch(lms, lms.claims("p", course="c2"), first)
    one, two = (url("people", course.slug) for course in Course.objects.order_by("pk"))
    assert (first.get(one).status_code, first.get(two).status_code) == (200, 403)
    launch(lms, lms.claims("p"))
    assert first.get(one).status_code == 403
    assert refused(launch(lms, lms.claims("p", [f"{MEMBERSHIP}#Mentor"])), "instructors, assistants and students")
    assert first.get(one).status_code == 302


def test_the_next_person_at_a_computer_inherits_no_course(lms):
    shared = launch(lms, lms.claims("t", [INSTRUCTOR])).client
    launch(lms, lms.claims("s", course="c2"), shared)
    assert shared.get(Course.objects.order_by("pk")[0].get_absolute_url()).status_code == 302


def test_a_launch_cannot_name_another_courses_assignment(lms, cast):
    response = launch(lms, lms.claims("t", [INSTRUCTOR], link="copied", column=1, assignment=cast.empty("Theirs").pk))
    assert "Choose an assignment" in response.text
    assert "Theirs" not in response.text


def test_registrations_share_a_course_only_if_one_site_holds_their_keys(lms):
    impostor = StandIn("canvas")
    impostor.issuer = lms.issuer
    register(lms, "second"), register(impostor, "third")
    launch(lms, lms.claims("t", [INSTRUCTOR]))
    launch(lms, lms.claims("t", [INSTRUCTOR]), client_id="second")
    assert (Course.objects.count(), Rater.objects.count()) == (1, 1)
    launch(impostor, impostor.claims("t", [INSTRUCTOR]), client_id="third")
    impostor.close()
    assert Course.objects.count() == 2
    assert refused(Client().get(url("lti_login"), {"iss": lms.issuer, "login_hint": "t"}), "not registered")


@pytest.mark.parametrize("claims", [{"aud": ["tool"]}, {"aud": ["other", "tool"], "azp": "tool"}, {"iat": 30}])
def test_what_platforms_may_vary_is_accepted(lms, claims):
    ahead = {"iat": int(time.time()) + claims["iat"]} if "iat" in claims else {}
    assert landed(launch(lms, lms.claims("s") | claims | ahead)).startswith("/courses/")


def test_bad_launches_are_refused_with_their_cause(lms):
    LtiPlatform.objects.update(deployment_ids=["d1"])
    now = int(time.time())
    for claims, words in [
        ({"exp": now - 120}, "has expired"),
        ({"exp": None}, "has expired"),
        ({"iat": now + 600}, "clock is wrong"),
        ({"aud": "other"}, "another tool"),
        ({"aud": ["tool", "other"]}, "another tool"),
        ({"aud": ["tool", "other"], "azp": "other"}, "another tool"),
        ({"iss": "https://other.example"}, "another tool"),
        ({LTI + "target_link_uri": "https://other.example/launch"}, "another tool"),
        ({LTI + "deployment_id": "d2"}, "“d2” is not registered"),
        ({"nonce": "another"}, "did not start from the LMS"),
        ({LTI + "version": "1.1"}, "left something out"),
        ({LTI + "resource_link": "text"}, "left something out"),
        ({"sub": None}, "left something out"),
        ({LTI + "message_type": "DataPrivacyLaunchRequest"}, "that kind of launch"),
        ({LTI + "context": None}, "inside a course"),
    ]:
        assert refused(launch(lms, lms.claims("s") | claims), words)
    assert not Course.objects.exists()


def test_a_wrong_signature_is_refused(lms):
    client = Client()
    request, claims = begin(lms, client), lms.claims("s")
    for token in (
        lms.sign(claims, request, key="tool"),
        jwt.encode(claims, None, "none", {"kid": lms.kid}),
        jwt.encode(claims, jwt.Key.load("a shared secret of thirty-two bytes", "HS256"), "HS256", {"kid": lms.kid}),
        jwt.encode(claims, None, "none").replace(".", "é"),
        "",
    ):
        assert refused(finish(client, request, token), "was not signed")
    assert refused(finish(client, {"state": "made up"}, lms.sign(claims, request)), "did not start")


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(lms):
    client = Client()
    request = begin(lms, client)
    token = lms.sign(lms.claims("s"), request)
    arrival = client.post(url("lti_launch"), {"state": request["state"], "id_token": token}).url
    assert refused(finish(client, request, token), "used already")
    assert refused(Client().get(arrival), "another browser")
    assert landed(client.get(arrival, follow=True)).startswith("/courses/")
    assert client.get(arrival).status_code == 400


def test_a_login_expires_and_a_platform_can_be_switched_off(lms, monkeypatch):
    client = Client()
    request = begin(lms, client)
    token = lms.sign(lms.claims("s"), request)
    LtiPlatform.objects.update(active=False)
    assert refused(finish(client, request, token), "switched off")
    monkeypatch.setattr(handshake, "LIFETIME", timedelta(seconds=-1))
    assert refused(finish(client, request, token), "has expired")


def test_the_platforms_keys_are_kept_and_fetched_again_when_it_rotates(lms):
    launch(lms, lms.claims("s")), launch(lms, lms.claims("s"))
    assert lms.requests.count("/keys") == 1
    lms.kid = "second"
    LtiPlatform.objects.update(keys_fetched_at=timezone.now() - timedelta(minutes=1))
    assert landed(launch(lms, lms.claims("s")))
    lms.faults["/keys"] = [(503, {})] * 2
    LtiPlatform.objects.update(keys_fetched_at=timezone.now() - timedelta(hours=2))
    assert landed(launch(lms, lms.claims("s")))
    LtiPlatform.objects.update(keys_fetched_at=timezone.now() - timedelta(days=2))
    assert refused(launch(lms, lms.claims("s")), "keys could not be fetched")


def test_a_silent_platform_does_not_hang_a_launch(lms, monkeypatch):
    monkeypatch.setattr("peer_review.clients.http.READ_SECONDS", 0.05)
    lms.faults["/keys"] = [lambda: time.sleep(0.5)]
    assert refused(launch(lms, lms.claims("s")), "could not be reached")


def test_a_private_address_needs_the_operators_leave(lms, settings):
    settings.PEER_REVIEW = settings.PEER_REVIEW | {"ALLOWED_PRIVATE_HOSTS": []}
    assert refused(launch(lms, lms.claims("s")), "operator must allow")
    assert not lms.requests


VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "title", "assignment"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.fixed_dictionaries(
        dict.fromkeys(["sub", "name", "email", *(LTI + n for n in ("roles", "context", "custom"))], VALUES)
    )
)
def test_claims_of_any_shape_are_read_as_short_clean_text(claims):
    found = read_launch(LtiPlatform(), claims | {LTI + "message_type": "LtiResourceLinkRequest"})
    for text in (found.member.subject, found.member.name, found.context_id, found.context_title):
        assert len(text) <= 255
        assert "\0" not in text
