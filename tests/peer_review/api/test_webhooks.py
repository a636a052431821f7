"""Events, their signatures and retries, against our own loopback server."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook as Verifier

from consensus_grading.errors import FitError
from peer_review.domain.api_tokens.issuing import find_token, revoke_token
from peer_review.domain.grading.run_input import RunInput
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.webhooks import delivery, payloads
from peer_review.models import Job
from peer_review.models.api_tokens import ApiPlatform
from peer_review.models.webhooks import Delivery, Webhook
from tests.peer_review.api.calling import Api, address_of, scores
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in
from tests.peer_review.processes import running, wait_until


def subscribed(api, receiver, *events):
    made = api.post("webhooks/", {"url": receiver.url, "events": events}, 201)
    return f"webhooks/{made['id']}/", made["secret"]


def closed(api, hook):
    api.post(api.assignment() + "close/", status=202)
    run_jobs()
    [entry] = api.every(hook + "deliveries/")
    return entry


def retry_now():
    Job.objects.update(run_after=timezone.now())
    run_jobs()


def test_each_event_is_signed_and_sent(api, receiver):
    hook, secret = subscribed(api, receiver)
    work = api.assignment()
    api.post(work + "ratings/", scores())
    api.post(work + "close/", status=202)
    run_jobs()
    api.post(work + "release/")
    api.post(work + "overrides/", {"submission": "work-2", "grade": 10, "reason": "Appeal"})
    run_jobs()

    assert receiver.events() == ["assignment.closed", "assignment.graded", "grades.released", "grades.changed"]
    for headers, body in receiver.received:
        assert Verifier(secret).verify(body, headers)["data"]["external_id"] == "essay"
    [changed], [released] = receiver.events("grades.changed"), receiver.events("grades.released")
    assert changed["grades"] == [
        {"submission": "work-2", "authors": ["s2"], "released_grade": 10, "version": 2, "gradebook": {"s2": 10}}
    ]
    assert list(api.grades(work, "changed_since=" + changed["changed_since"])) == ["work-2"]
    assert len(api.grades(work, "changed_since=" + released["changed_since"])) == released["count"] == 8
    assert {row["state"] for row in api.every(hook + "deliveries/?page_size=3")} == {"delivered"}
    assert secret[6:] not in f"{api.every('webhooks/')} {Webhook.objects.values().get()}"


def test_a_failed_run_is_announced(api, receiver, monkeypatch):
    def collapse(*arguments):
        raise FitError("The model collapsed.")

    monkeypatch.setattr(RunInput, "fit", collapse)
    closed(api, subscribed(api, receiver, "assignment.failed")[0])
    assert receiver.events("assignment.failed")[0]["error"] == "The model collapsed."


def test_an_event_is_kept_only_with_its_cause(api, cast, receiver):
    subscribed(api, receiver)
    with transaction.atomic():
        close_assignment(cast.empty(), by=cast.by)
        assert Delivery.objects.count() == 1
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()
    assert not Job.objects.exists()


def test_a_platform_hears_of_its_own_courses_only(api, receiver):
    platform = Api(ApiPlatform.objects.create(name="MOOC"))
    subscribed(platform, receiver, "assignment.closed")
    subscribed(Api(make_cast("other", 1).course), receiver)
    platform.post("courses/", {"external_id": "c1", "title": "Writing"}, 201)
    made = platform.post("assignments/?course=c1", {"external_id": "a", "title": "A", "low": 0, "high": 1}, 201)
    platform.post(address_of(made["id"]) + "close/", status=202)
    api.post(api.assignment() + "close/", status=202)
    run_jobs()
    assert receiver.events("assignment.closed") == [{"course": "c1", "assignment": made["id"], "external_id": "a"}]


def test_retries_back_off_end_and_can_be_resent(api, receiver):
    hook, _secret = subscribed(api, receiver, "assignment.closed")
    receiver.statuses = [307] + [500] * len(delivery.PAUSES)
    entry = closed(api, hook)
    assert (entry["state"], entry["status_code"], len(receiver.received)) == ("pending", 307, 1)
    for pause in delivery.PAUSES:
        waiting = Delivery.objects.get()
        assert pause <= (Job.objects.get().run_after - waiting.attempted_at).total_seconds() <= pause * 1.2
        retry_now()
    assert (Delivery.objects.get().state, Job.objects.count()) == ("failed", 0)

    api.post(f"{hook}deliveries/{entry['id']}/resend/", status=202)
    run_jobs()
    assert Delivery.objects.get().state == "delivered"
    assert len({(headers["webhook-id"], body) for headers, body in receiver.received}) == 1


@pytest.mark.processes
def test_a_delivery_outlasts_a_worker_that_is_killed_while_it_waits_for_the_answer(transactional_db, api, receiver):
    subscribed(api, receiver, "assignment.closed")
    receiver.gate.clear()
    with running("run_scheduler"):
        with running("worker", PEER_REVIEW_JOB_LEASE_SECONDS="2"):
            api.post(api.assignment() + "close/", status=202)
            wait_until(lambda: receiver.received)
        assert Delivery.objects.get().state == "pending"
        receiver.gate.set()
        with running("worker"):
            wait_until(Delivery.objects.filter(state="delivered").exists)
    first, second = ((headers["webhook-id"], body) for headers, body in receiver.received)
    assert first == second


def test_gone_pauses_the_webhook_until_it_is_resumed(api, cast, receiver):
    receiver.statuses = [410]
    hook, _secret = subscribed(api, receiver, "assignment.closed", "assignment.failed")
    assert closed(api, hook)["state"] == "failed"
    api.post(api.assignment("second") + "close/", status=202)
    run_jobs()
    assert (len(receiver.received), api.every("webhooks/")[0]["paused"]) == (1, True)
    signed_in(cast.instructor).post(cast.url("webhook_deliveries", Webhook.objects.get()), {"resume": ""})
    api.post(api.assignment("third") + "close/", status=202)
    run_jobs()
    assert len(receiver.received) == 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(api, receiver, as_date):
    asked = timezone.now() + timedelta(hours=1)
    receiver.statuses, receiver.headers = [503], {"Retry-After": http_date(asked.timestamp()) if as_date else "3600"}
    closed(api, subscribed(api, receiver, "assignment.closed")[0])
    assert asked - timedelta(seconds=3) < Delivery.objects.get().next_attempt_at < asked + timedelta(minutes=15)


def test_adding_a_known_address_does_not_overwrite_its_events(api, cast, receiver):
    subscribed(api, receiver, "grades.released")
    teacher, again = signed_in(cast.instructor), {"url": receiver.url, "events": "assignment.closed", "add_webhook": ""}
    assert "has a webhook already" in teacher.post(cast.url("api_tokens"), again).text
    assert api.post("webhooks/", {"url": receiver.url})["events"] == ["grades.released"]
    teacher.post(cast.url("webhook_deliveries", Webhook.objects.get()), {"events": "assignment.closed", "change": ""})
    assert Webhook.objects.get().events == ["assignment.closed"]


def test_a_silent_receiver_times_out(api, receiver, monkeypatch):
    monkeypatch.setattr("peer_review.clients.webhooks.ANSWER_SECONDS", 0.1)
    receiver.gate.clear()
    assert "too long" in closed(api, subscribed(api, receiver, "assignment.closed")[0])["problem"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_unless_allowed(api, receiver, settings, host, caplog):
    settings.PEER_REVIEW = {"ALLOWED_PRIVATE_HOSTS": [host]}
    receiver.url = receiver.url.replace("127.0.0.1", host) + "?key=private-key"
    hook, secret = subscribed(api, receiver, "assignment.closed")
    settings.PEER_REVIEW = {}
    assert "private network" in closed(api, hook)["problem"]
    assert not receiver.received
    assert "private-key" not in caplog.text
    assert secret not in caplog.text
    settings.PEER_REVIEW = {"ALLOWED_PRIVATE_HOSTS": [host]}
    retry_now()
    assert receiver.events() == ["assignment.closed"]


@pytest.mark.parametrize("url", ["", "ftp://localhost/", "http://localhost/", "https://a:b@localhost/", "https://[/"])
def test_an_unfit_address_is_refused_at_once(api, url):
    api.post("webhooks/", {"url": url}, 400)


def test_revoking_a_token_pauses_its_webhooks_until_another_subscribes(api, cast, receiver):
    hook, secret = subscribed(api, receiver, "assignment.closed")
    revoke_token(find_token(api.token), by=cast.by)
    newer = Api(cast.course)
    entry = closed(newer, hook)
    assert (entry["state"], receiver.received) == ("failed", [])
    again = newer.post("webhooks/", {"url": receiver.url})
    assert (again["paused"], again["secret"]) == (False, None)
    newer.post(f"{hook}deliveries/{entry['id']}/resend/", status=202)
    run_jobs()
    [(headers, body)] = receiver.received
    assert Verifier(secret).verify(body, headers)
    newer.call("DELETE", hook, status=204)
    assert not Delivery.objects.exists()


def test_a_large_release_is_one_small_message_that_forgets_erased_people(api, cast, receiver):
    hook, _secret = subscribed(api, receiver, "grades.released")
    cast.released(table=ratings_table(150).drop("comment"))
    run_jobs()
    [entry], [told] = api.every(hook + "deliveries/"), receiver.events("grades.released")
    assert (told["count"], len(told["grades"])) == (150, payloads.LISTED)

    first = told["grades"][0]
    api.call("DELETE", f"people/{first['authors'][0]}/", status=204)
    api.post(f"{hook}deliveries/{entry['id']}/resend/", status=202)
    run_jobs()
    for id_ in (first["submission"], *first["authors"]):
        assert f'"{id_}"'.encode() not in receiver.received[1][1]


def test_old_deliveries_are_forgotten(api, receiver):
    hook, _secret = subscribed(api, receiver, "assignment.closed")
    old = closed(api, hook)
    Delivery.objects.update(created_at=timezone.now() - timedelta(days=31))
    api.post(api.assignment("next") + "close/", status=202)
    run_jobs()
    assert Delivery.objects.get().pk != old["id"]
