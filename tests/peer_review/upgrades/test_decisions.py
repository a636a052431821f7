import json
import subprocess
import sys

import pytest

from tests.peer_review.processes import fresh_environment
from tests.support import ROOT


@pytest.mark.processes
def test_stored_decisions_are_kept_and_those_that_no_longer_held_go_back_to_staff(tmp_path):
    command = [sys.executable, "-m", "tests.peer_review.upgrades.stored_decisions"]
    assert json.loads(subprocess.check_output(command, env=fresh_environment(tmp_path), cwd=ROOT)) == {
        "dismissed": ["shown", "dismissed", "dismissed"],
        "hidden": ["hidden", "hidden", "hidden"],
        "left out": ["held", "excluded", "excluded"],
        "counted again": ["held", "open", "open"],
        "shown by an undo": ["shown", "dismissed", "open"],
        "voided": ["held", "excluded", "excluded"],
        # The voided review still costs its writer nothing.
        "asked and done": [5, 4],
    }
