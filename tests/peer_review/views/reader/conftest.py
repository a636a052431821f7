import pytest

from peer_review.documents import preparing
from peer_review.documents.anonymising import anonymise
from peer_review.documents.rendering import render


@pytest.fixture
def stored_files(settings, tmp_path):
    """Parses in this process, which is quicker. The browser tests use the limited one."""
    settings.MEDIA_ROOT = tmp_path
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(preparing, "anonymous_copy", anonymise)
        patch.setattr(preparing, "packed_bundle", lambda name, data: render(name, data).packed())
        yield lambda: [path for path in tmp_path.rglob("*") if path.is_file()]
