from contextlib import closing

import pytest

from peer_review.clients.lti import services
from peer_review.domain.lti import keys
from tests.peer_review.lti.launching import connect, register, wordless_cast
from tests.peer_review.lti.stand_in import StandIn, rsa_key


@pytest.fixture(autouse=True)
def loopback_allowed(settings):
    settings.PEER_REVIEW = settings.PEER_REVIEW | {"ALLOWED_PRIVATE_HOSTS": ["127.0.0.1"]}
    services._tokens.clear()


@pytest.fixture
def unregistered(db, request, monkeypatch):
    """A stand-in for Canvas, unless the test asks for another family."""
    with closing(StandIn(getattr(request, "param", "canvas"))) as stand_in, monkeypatch.context() as patch:
        # Making a key takes longer than most of these tests.
        tool_key = rsa_key("tool")
        patch.setattr(keys.rsa, "generate_private_key", lambda **size: tool_key)
        stand_in.tool_keys = keys.key_set()
        patch.undo()
        yield stand_in


@pytest.fixture
def cast(db):
    return wordless_cast(8)


@pytest.fixture
def lms(unregistered):
    register(unregistered, locked_id_numbers=True)
    return unregistered


@pytest.fixture
def assignment(lms, cast):
    """Graded and linked to column 1, but not released."""
    graded = cast.graded(method="mean")
    connect(lms, cast, graded)
    return graded
