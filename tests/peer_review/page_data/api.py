from peer_review.domain.api_tokens.issuing import create_token
from peer_review.domain.webhooks.subscriptions import subscribe
from peer_review.models.api_tokens import ApiPlatform
from peer_review.models.webhooks import Event, Problem


def make_rows(cast, assignment, values):
    create_token(cast.course, "Course website", by=cast.by)
    # No event is chosen that later page data could cause, so nothing is ever sent.
    webhook, _secret = subscribe(cast.course, "https://127.0.0.1/hooks", [Event.FAILED], by=cast.by)
    webhook.deliveries.create(assignment=assignment, event=Event.CLOSED, state="delivered", attempts=1, status_code=200)
    delivery = webhook.deliveries.create(
        assignment=assignment, event=Event.RELEASED, attempts=2, status_code=503, problem=Problem.STATUS
    )
    return {
        "webhook": webhook.pk,
        "delivery": delivery.pk,
        "api_platform": ApiPlatform.objects.get_or_create(name="Simulated platform")[0].pk,
        "learner": cast.students[1].external_id,
        "address": "nowhere/",
        "external_id": "a-course",
        "number": 1,
        **{f"api_{name}": {"review": 1} for name in ("review", "review_file", "unreadable")},
        "api_appeal_answer": {"appeal": 1},
        "api_flag_decision": {"flag": 1},
    }
