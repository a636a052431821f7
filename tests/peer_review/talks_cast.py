"""Short ways to list talks and rate them."""

from peer_review.domain.assignments.editing import single_score
from peer_review.domain.reviewing.plans import create_peer_review
from peer_review.domain.talks.programme import Entry, add_talks
from peer_review.models.reviewing import NO_DEADLINES
from peer_review.models.talks import TALKS


def new_talks(cast, *lines, scale=(1, 5), **rules):
    """Each line is a title and its speakers. Returns the plan and the talks' submissions."""
    rules = {"kind": TALKS, "comment_required": False, **NO_DEADLINES, **rules}
    plan = create_peer_review(cast.course, "Talks", single_score(*scale), by=cast.by, **rules)
    entries = [Entry([each.external_id for each in speakers], title) for title, speakers in lines]
    return plan, [talk.submission for talk in add_talks(plan, entries, by=cast.by)] if entries else []


def rate(client, cast, talk, score, **more):
    """Tap Rate, a score and the button. Returns the last page."""
    form = client.post(cast.url("talks_rate", talk.assignment_id, talk), follow=True)
    if "form" not in form.context:
        return form
    name = f"score_{talk.assignment.criteria.get().pk}"
    return client.post(form.request["PATH_INFO"], {name: score, **more}, follow=True)
