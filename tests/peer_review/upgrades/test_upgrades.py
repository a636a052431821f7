import json
import subprocess
import sys

import pytest

from peer_review.domain.job_names import PATHS, function_named, name_of
from peer_review.migrations._jobs import NAMES
from tests.peer_review.processes import fresh_environment
from tests.peer_review.upgrades import stored_site
from tests.support import ROOT


@pytest.mark.processes
@pytest.mark.parametrize("backup", sorted(stored_site.HERE.glob("*.zip")), ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole_and_finishes_its_work(tmp_path, backup):
    def run(*arguments):
        return subprocess.check_output([sys.executable, "-m", *arguments], env=fresh_environment(tmp_path), cwd=ROOT)

    run("peer_review.site.command", "restore", backup)
    waiting = backup.stem.endswith(stored_site.WAITING)
    found = json.loads(run(stored_site.__name__, "finish" if waiting else "read"))
    kept = json.loads(backup.with_suffix(".json").read_text())
    # A migration may add tables and rows, and may lose none.
    assert {name: count for name, count in kept.pop("rows").items() if found["rows"].get(name, 0) < count} == {}
    assert {name: found[name] for name in kept} == kept
    if waiting:
        assert found["finished"] == {"states": ["grading", "graded"], "grades": 8, "released": 8}


@pytest.mark.parametrize("name", PATHS)
def test_a_jobs_name_leads_to_its_function_and_back(name):
    assert name_of(function_named(name)) == name


def test_every_job_of_the_first_release_still_has_a_function():
    assert set(NAMES.values()) <= set(PATHS)
