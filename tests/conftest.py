"""Where the model that screens comments cannot be had, the tests that need it are skipped, and say so. CI has it."""

import os
from functools import cache

import huggingface_hub.constants
import pytest

from consensus_grading.comments import encoder
from tests.support import require

NO_MODEL = "The model that screens comments is absent: run `consensus-grading fetch-model`"
_ASKED = pytest.StashKey[bool]()


@cache
def _has_model():
    try:
        encoder.model_files()
    except encoder.ModelUnavailable:
        # One attempt is enough. Neither this process nor its children wait for the network again.
        os.environ["HF_HUB_OFFLINE"], huggingface_hub.constants.HF_HUB_OFFLINE = "1", True
        return False
    return True


def _skipping_failures(item):
    """Screening lies under many features, so no list names its tests: they are those that fail after asking for it."""
    if _has_model():
        return (yield)
    real, module = encoder.model_files, item.getparent(pytest.Module)

    def model_files(folder=None, **options):
        # By module, since its tests may share a fixture.
        module.stash[_ASKED] = True
        return real(folder, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder, "model_files", model_files)
        try:
            return (yield)
        except Exception:
            require(_ASKED not in module.stash, NO_MODEL)
            raise


@pytest.fixture(autouse=True)
def _no_waiting_for_the_model(request):
    """A browser or another process would wait a minute for comments that never come."""
    if {"browser", "processes", "worker"} & {*request.keywords, *request.fixturenames}:
        require(_has_model(), NO_MODEL)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    return (yield from _skipping_failures(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    return (yield from _skipping_failures(item))
