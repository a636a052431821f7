"""Where the model that screens comments cannot be had, the tests that may need it are skipped, and say so."""

from functools import cache

import pytest

from consensus_grading.comments import encoder
from tests.support import ROOT, require

# Screening lies under most of the site's features.
SCREENING = ("peer_review", "manual", "consensus_grading/comments", "consensus_grading/cli")


@cache
def has_model():
    try:
        encoder.model_files()
    except encoder.ModelUnavailable:
        return False
    return True


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if any(item.path.is_relative_to(ROOT / "tests" / folder) for folder in SCREENING):
        require(has_model(), "the model that screens comments is absent: run `consensus-grading fetch-model`")
