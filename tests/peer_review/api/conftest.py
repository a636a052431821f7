import pytest

from tests.peer_review.api.calling import Api, Receiver


@pytest.fixture
def api(cast):
    return Api(cast.course)


@pytest.fixture
def receiver(settings):
    settings.PEER_REVIEW = {"ALLOWED_PRIVATE_HOSTS": ["127.0.0.1"]}
    with Receiver() as server:
        yield server
