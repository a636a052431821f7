"""What every test shares: repeatable examples, and a stated skip where the model that screens comments is absent."""

from functools import cache

import pytest
from hypothesis.internal.conjecture import providers

from consensus_grading.comments import encoder
from tests.support import ROOT, require

# Hypothesis also draws on the constants of whichever modules are loaded, so a seeded test would get other examples
# depending on the tests that ran before it. It has no setting for this.
providers._get_local_constants = lambda: providers._local_constants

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
