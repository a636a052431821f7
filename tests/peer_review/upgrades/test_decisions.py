import json
import subprocess
import sys
from contextlib import nullcontext

import pytest

from tests.peer_review.processes import fresh_environment
from tests.servers import PostgreSQL
from tests.support import ROOT


@pytest.mark.processes
@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_stored_decisions_are_kept_and_those_that_no_longer_held_go_back_to_staff(tmp_path, vendor):
    command = [sys.executable, "-m", "tests.peer_review.upgrades.stored_decisions"]
    with PostgreSQL("fsync=off") if vendor == "postgresql" else nullcontext() as database:
        environment = fresh_environment(tmp_path, DATABASE_URL=database.url if database else "")
        found = json.loads(subprocess.check_output(command, env=environment, cwd=ROOT))
    assert found == {
        "dismissed": ["shown", "dismissed", "dismissed"],
        "hidden": ["hidden", "hidden", "hidden"],
        "left out": ["held", "excluded", "excluded"],
        "counted again": ["held", "open", "open"],
        "shown by an undo": ["shown", "dismissed", "open"],
        "voided": ["held", "excluded", "excluded"],
        "report": {"gap": -0.25, "erratic": True, "same_score": False, "changed": False, "surprising": 2},
        # The voided review still costs its writer nothing.
        "asked and done": [5, 4],
    }
