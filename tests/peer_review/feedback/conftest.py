import pytest

from tests.peer_review.mailing import mail_server


@pytest.fixture
def inbox(settings):
    with mail_server(settings) as received:
        yield received
