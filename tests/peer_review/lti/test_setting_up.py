"""Registration, keys and deep linking."""

from datetime import timedelta
from urllib.parse import parse_qsl, urlencode

import jwt
import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from peer_review.clients.lti import registration
from peer_review.clients.lti.messages import public_jwk
from peer_review.domain.lti.keys import signing_key
from peer_review.domain.lti.platforms import invite
from peer_review.models import Assignment
from peer_review.models.lti import LtiInvitation, LtiKey, LtiLink, LtiPlatform
from tests.peer_review.cast import signed_in
from tests.peer_review.lti.launching import Form, begin, connect, finish, landed, launch, url
from tests.peer_review.lti.stand_in import ASSISTANT, DEEP, INSTRUCTOR, LEARNER

TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"


def invited(lms, link):
    return f"{link}?" + urlencode({"openid_configuration": f"{lms.url}/configuration", "registration_token": "invited"})


def test_an_operator_registers_a_platform_by_hand(unregistered, admin_client):
    lms, address = unregistered, url("lti_add_platform")
    fields = {"name": "Campus", "issuer": lms.issuer, "client_id": "tool", "deployment_ids": "d1, d2", "active": "on"}
    fields |= {"login_url": f"{lms.url}/auth", "token_url": f"{lms.url}/token", "keys_url": f"{lms.url}/keys"}
    assert "must start with https" in admin_client.post(address, fields | {"keys_url": "http://lms.example/"}).text
    assert "not the address" in admin_client.post(address, fields | {"extra_origins": "https://a.example;x"}).text
    admin_client.post(address, fields | {"extra_origins": "https://School.example/courses"})
    assert "registered already" in admin_client.post(address, fields).text
    platform = LtiPlatform.objects.get()
    assert (platform.deployment_ids, platform.origins) == (["d1", "d2"], [lms.url, "https://school.example"])
    assert landed(launch(lms, lms.claims("s")))
    admin_client.post(url("lti_platform", platform.pk), fields | {"issuer": "https://new.example", "name": "Renamed"})
    assert LtiPlatform.objects.values_list("name", "issuer").get() == ("Renamed", lms.issuer)


def test_an_instructor_is_no_operator(lms, cast):
    teacher = signed_in(cast.instructor)
    pages = [
        ("lti_platforms",),
        ("lti_add_platform",),
        ("lti_rotate",),
        ("lti_cancel_invitation", 1),
        ("lti_platform", 1),
    ]
    assert {teacher.post(url(*page), {"name": "Mine"}).status_code for page in pages} == {403}


@pytest.mark.parametrize("unregistered", ["canvas", "moodle"], indirect=True)
def test_a_platform_registers_itself_once(unregistered, admin_client):
    lms, visitor = unregistered, Client(enforce_csrf_checks=True)
    link = invited(lms, admin_client.post(url("lti_platforms"), {"name": "Campus"}).context["link"])
    asking = visitor.get(link, headers={"Referer": "https://school.example/"})
    assert not lms.requests
    assert "data-registered" in visitor.post(link, Form(asking.text).fields).text
    assert "has been used" in visitor.post(link).text
    platform, tool = LtiPlatform.objects.get(), lms.registered[TOOL]
    assert (platform.origins, platform.token_audience) == ([lms.url, "https://school.example"], "")
    assert begin(lms, Client())["redirect_uri"] in lms.registered["redirect_uris"]
    assert landed(launch(lms, lms.claims("s")))
    if lms.family == "canvas":
        assert tool["https://canvas.instructure.com/lti/privacy_level"] == "public"
        assert tool["custom_parameters"] == {"canvas_user_id": "$Canvas.user.id"}
        assert tool["messages"][0]["https://canvas.instructure.com/lti/course_navigation/default_enabled"] is False
    else:
        assert platform.deployment_ids == ["d1"]


@pytest.mark.parametrize("unregistered", ["BlackboardLearn"], indirect=True)
def test_blackboard_registers_from_its_portal_alone_and_is_asked_for_its_roster(unregistered, monkeypatch):
    lms, link = unregistered, invited(unregistered, url("lti_register", invite("Campus")))
    lms.issuer = "https://blackboard.com"
    assert "not at the address of the issuer" in Client().post(link).text
    monkeypatch.setitem(registration.PORTALS, lms.issuer, (f"{lms.url}/",))
    assert "data-registered" in Client().post(link).text
    assert registration.MEMBERS in lms.registered["scope"].split()


def test_a_site_cannot_register_under_another_issuer_or_with_an_old_link(unregistered):
    lms, link = unregistered, invited(unregistered, url("lti_register", invite("Campus")))
    for claimed in ("https://canvas.example", lms.url[:-1]):
        lms.issuer = claimed
        assert "not at the address of the issuer" in Client().post(link).text
    lms.issuer = lms.url
    LtiInvitation.objects.update(expires_at=timezone.now())
    assert "has expired" in Client().post(link).text
    assert not lms.registered


def test_a_new_key_is_published_before_it_signs_and_the_old_one_outlasts_it(db, admin_client):
    def published():
        keys = Client().get("/lti/jwks/").json()["keys"]
        assert all(key.keys() == {"kty", "n", "e", "kid", "alg", "use"} for key in keys)
        return [key["kid"] for key in keys], public_jwk(signing_key().public_pem)["kid"]

    def wait(**time):
        LtiKey.objects.update(created_at=F("created_at") - timedelta(**time))

    [old], _signing = published()
    assert "PRIVATE" not in LtiKey.objects.get().private_pem
    admin_client.post(url("lti_rotate"))
    [new, kept], signing = published()
    assert kept == signing == old != new
    wait(hours=2)
    assert published() == ([new, old], new)
    wait(days=1)
    assert published() == ([new], new)
    admin_client.post(url("lti_rotate"), {"at_once": "on"})
    [newest], signing = published()
    assert signing == newest != new


def test_deep_linking_picks_or_creates_an_assignment(lms, cast):
    connect(lms, cast)
    picked, visitor = cast.empty("<b>Picked</b>"), Client(enforce_csrf_checks=True)
    forward = Form(launch(lms, lms.deep_linking("teacher")).text)
    new = {"create": "", "title": "Made", "low": 0, "high": 20}
    assert "<b>Picked" not in visitor.post(forward.action, forward.fields).text
    assert "above the lowest" in visitor.post(forward.action, forward.fields | new | {"high": 0}).text
    for choice, title, top in [({"pick": picked.pk}, picked.title, 10), (new, "Made", 20)]:
        answer = Form(visitor.post(forward.action, forward.fields | choice).text)
        again = visitor.post(forward.action, forward.fields | choice)
        assert Form(again.text).fields == answer.fields
        assert lms.url in again["Content-Security-Policy"] and "form-action" not in again["Content-Security-Policy"]
        claims = lms.from_tool(answer.fields["JWT"], lms.issuer)
        [item] = claims[DEEP + "content_items"]
        assert (answer.action, claims[DEEP + "data"], claims["iss"]) == (f"{lms.url}/chosen", "keep this", "tool")
        assert (item["title"], item["lineItem"]["scoreMaximum"]) == (title, top)
        assert jwt.get_unverified_header(answer.fields["JWT"])["kid"]
        opened = launch(lms, lms.claims("teacher", [INSTRUCTOR], link=title, **item["custom"]))
        assert landed(opened) == Assignment.objects.get(title=title).get_absolute_url()
    launch(lms, lms.claims("teacher"))
    assert visitor.post(forward.action, forward.fields | new | {"title": "Later"}).status_code == 400


def test_a_round_for_feedback_only_asks_for_no_column(lms, cast):
    connect(lms, cast)
    forward = Form(launch(lms, lms.deep_linking("teacher")).text)
    answer = Form(Client().post(forward.action, forward.fields | {"pick": cast.empty(feedback_only=True).pk}).text)
    [item] = lms.from_tool(answer.fields["JWT"], lms.issuer)[DEEP + "content_items"]
    assert "lineItem" not in item


@pytest.mark.parametrize("roles", [[LEARNER], [INSTRUCTOR, ASSISTANT]])
def test_only_an_instructor_deep_links(lms, roles):
    assert "Only an instructor" in launch(lms, lms.deep_linking("p", roles)).text


def test_a_login_without_cookies_is_good_for_deep_linking_alone(lms):
    client = Client()
    login = {"iss": lms.issuer, "login_hint": "t", "target_link_uri": "http://testserver" + url("lti_deep_link")}
    onward = client.get(Client().get(url("lti_login"), login).url).url
    request = dict(parse_qsl(onward.partition("?")[2]))
    assert "another browser" in finish(client, request, lms.sign(lms.claims("t"), request)).text


def test_an_instructor_says_what_a_plain_link_opens(lms, cast):
    connect(lms, cast)
    first, second, link = cast.empty(), cast.empty("Second"), {"link": "plain", "column": 1}
    assert landed(launch(lms, lms.claims("u0", **link))) == cast.url("course")
    asked = launch(lms, lms.claims("teacher", [INSTRUCTOR], **link))
    assert signed_in(cast.assistant).post(landed(asked), {"pick": first.pk}).status_code == 403
    for assignment in (first, second):
        asked.client.post(landed(asked), {"pick": assignment.pk})
        assert LtiLink.objects.get(external_id="plain").assignment == assignment
    assert (first.lti_columns.count(), second.lti_columns.count()) == (0, 1)
