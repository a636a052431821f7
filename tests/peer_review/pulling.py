"""Pulling from a stand-in, through the pages."""

from tests.peer_review.cast import run_jobs
from tests.peer_review.stand_ins import TOKEN


def preview(client, start, site, **fields):
    """The page that says what a pull would change. `start` is the address of the form."""
    address = client.post(start, {"address": site.address, "token": TOKEN} | fields).url
    run_jobs()
    return client.get(address)


def confirm(shown):
    done = shown.client.post(shown.request["PATH_INFO"], follow=True)
    run_jobs()
    return done


def pull(client, start, site):
    """Preview and confirm, and return the changes."""
    done = confirm(preview(client, start, site))
    assert done.context["pull"].state == "done", done.context["pull"].outcome
    return done.context["changes"]
