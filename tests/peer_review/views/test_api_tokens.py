import pytest
from django.contrib.auth import get_user_model
from django.test import Client

from peer_review.domain.api_tokens.issuing import find_token
from peer_review.models.api_tokens import ApiPlatform, ApiToken
from peer_review.models.webhooks import Delivery, Event, Webhook
from tests.peer_review.api.calling import Api
from tests.peer_review.browsing import accessibility_faults, enter_as
from tests.peer_review.cast import make_cast, signed_in
from tests.peer_review.page_data.api import make_rows

HOOK = {"add_webhook": "", "url": "https://127.0.0.1/new", "events": [Event.RELEASED]}


def test_a_token_is_shown_once_and_revoked(cast):
    client, url = signed_in(cast.instructor), cast.url("api_tokens")
    secret = client.post(url, {"add_token": "", "name": "<b>Site</b>", "read_only": "on"}).context["secret"]
    token = find_token(secret)
    assert (token.course, token.read_only) == (cast.course, True)
    later = client.get(url).text
    assert secret not in later
    assert "&lt;b&gt;Site" in later
    client.post(url, {"revoke": token.pk})
    assert find_token(secret) is None


def test_only_the_courses_own_instructor_manages_them(cast):
    theirs, url = find_token(Api(make_cast("other", 1).course).token), cast.url("api_tokens")
    for key in (theirs.pk, "x", 10**30):
        assert signed_in(cast.instructor).post(url, {"revoke": key}).status_code == 404
    assert signed_in(cast.assistant).post(url, {"add_token": "", "name": "Mine"}).status_code == 403
    assert [token.revoked_at for token in ApiToken.objects.all()] == [None]


def test_a_webhook_is_added_resent_and_removed(cast):
    client, url, values = signed_in(cast.instructor), cast.url("api_tokens"), make_rows(cast, cast.empty(), {})
    assert "use https" in client.post(url, HOOK | {"url": "http://127.0.0.1/"}).text
    secret = client.post(url, HOOK).context["secret"]
    assert secret.startswith("whsec_")
    assert secret not in client.post(url, HOOK).text

    log = cast.url("webhook_deliveries", values["webhook"])
    assert "HTTP 503" in client.get(log).text
    assert signed_in(cast.assistant).get(log).status_code == 403
    client.post(log, {"resend": Delivery.objects.get(state="delivered").pk})
    assert not Delivery.objects.filter(state="delivered").exists()
    client.post(log, {"remove": ""})
    assert [webhook.url for webhook in Webhook.objects.all()] == [HOOK["url"]]


def test_operators_alone_manage_platforms(cast):
    operator = Client()
    operator.force_login(get_user_model().objects.create_superuser("operator"))
    url = operator.post("/api-platforms/", {"name": "MOOC"}).url
    secret = operator.post(url, {"add_token": "", "name": "Production"}).context["secret"]
    assert find_token(secret).platform == ApiPlatform.objects.get()
    operator.post(url, HOOK)
    for address in ("/api-platforms/", url, f"{url}webhooks/{Webhook.objects.get().pk}/"):
        codes = [client.get(address).status_code for client in (operator, signed_in(cast.instructor), Client())]
        assert codes == [200, 403, 302]


@pytest.mark.browser
def test_the_reference_and_a_new_token_in_a_browser(page, live_server):
    cast, requested = make_cast(students=1), []
    page.on("request", lambda request: requested.append(request.url))
    enter_as(page, cast.instructor)
    page.goto(cast.url("api_tokens"))
    page.get_by_text("Make a token").click()
    page.get_by_label("What it is for").fill("Course website")
    page.get_by_role("button", name="Make the token").click()
    assert find_token(page.get_by_label("Your new token").input_value())
    assert not accessibility_faults(page)

    page.get_by_role("link", name="API reference").click()
    page.get_by_text("Add or correct ratings and comments.").click()
    page.get_by_role("link", name="NewRating").click()
    assert "0 is a score" in page.locator("#NewRating").inner_text()
    assert all(url.startswith(live_server.url) for url in requested)
