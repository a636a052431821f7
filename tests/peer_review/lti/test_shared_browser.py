"""A launch and the other ways of signing in, one after another in one browser."""

from peer_review.domain.people.sign_in import sign_in_path
from tests.peer_review.cast import signed_in
from tests.peer_review.lti.launching import landed, launch


def test_a_launch_replaces_a_link_or_an_account_and_either_replaces_a_launch(lms, cast):
    for person in (cast.students[0], cast.instructor):
        client = signed_in(person)
        launched = landed(launch(lms, lms.claims("someone"), client))
        assert [client.get(url).status_code for url in (launched, cast.url("course"))] == [200, 302]
        if person.user:
            client.force_login(person.user)
        else:
            client.post(sign_in_path(person))
        assert client.get(launched).status_code in (302, 404)
        assert client.get(cast.url("course")).status_code == 200
