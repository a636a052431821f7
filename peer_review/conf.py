"""The `PEER_REVIEW` settings dict, with its defaults."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings


@dataclass(frozen=True)
class Options:
    # The address that links in emails and LTI registrations start with.
    SITE_URL: str = ""
    BASE_TEMPLATE: str = "peer_review/base.html"
    MAX_UPLOAD_BYTES: int = 50 * 1024 * 1024
    # Outgoing requests refuse private addresses, except to these host names.
    ALLOWED_PRIVATE_HOSTS: Sequence[str] = ()
    SIGN_IN_LINK_DAYS: int = 180
    # How long a job may go without a sign of life from its worker before another takes it.
    JOB_LEASE_SECONDS: float = 40
    SWEEP_SECONDS: float = 5
    # A hub model or a word2vec file. Empty selects the bundled vectors.
    EMBEDDINGS: str = ""
    LEXICON_DIR: str = ""
    # A folder that `consensus-grading fetch-model` filled. Empty selects the hub's copy, which is downloaded once.
    ABUSE_MODEL: str = ""
    ALLOW_ESSAY_EXPORT: bool = False
    API_RATE: str = "3000/minute"


def options() -> Options:
    return Options(**getattr(settings, "PEER_REVIEW", {}))
