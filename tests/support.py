"""What tests need from outside the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("CONSENSUS_GRADING_DATA", ROOT.parent / "shared" / "data"))


def real_data(relative):
    """A path in the real data sets, which belong to others and so are not in the repository. CI has them."""
    if not (DATA / relative).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{relative} is absent: set CONSENSUS_GRADING_DATA")
    return DATA / relative


def require(available, reason):
    """Skip where a browser or server is absent, except where skipping would hide it: in CI, or when asked for."""
    if not available:
        (pytest.fail if os.environ.get("CI") or os.environ.get("NO_SKIP") else pytest.skip)(reason)
