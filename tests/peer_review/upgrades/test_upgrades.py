import json
import shutil
import subprocess
import sys

import pytest

from peer_review.domain.job_names import PATHS, function_named, name_of
from peer_review.migrations._jobs import NAMES
from tests.peer_review.processes import fresh_environment
from tests.peer_review.upgrades import on_postgresql, stored_site
from tests.servers import PostgreSQL
from tests.support import ROOT

BACKUPS = sorted(stored_site.HERE.glob("*.zip"))


def run(environment, *arguments):
    return subprocess.check_output([sys.executable, "-m", *arguments], env=environment, cwd=ROOT)


def assert_whole(environment, backup):
    waiting = backup.stem.endswith(stored_site.WAITING)
    found = json.loads(run(environment, stored_site.__name__, "finish" if waiting else "read"))
    kept = json.loads(backup.with_suffix(".json").read_text())
    # A migration may add tables and rows, and may lose none.
    assert {name: count for name, count in kept.pop("rows").items() if found["rows"].get(name, 0) < count} == {}
    assert {name: found[name] for name in kept} == kept
    if waiting:
        assert found["finished"] == {"states": ["grading", "graded"], "grades": 8, "released": 8}


@pytest.mark.processes
@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole_and_finishes_its_work(tmp_path, backup):
    run(fresh_environment(tmp_path), "peer_review.site.command", "restore", backup)
    assert_whole(fresh_environment(tmp_path), backup)


@pytest.mark.processes
@pytest.mark.parametrize("name", ["0.1.0", "0.1.0-waiting"])
def test_the_first_release_upgrades_whole_on_postgresql(tmp_path, name):
    backup = stored_site.HERE / f"{name}.zip"
    shutil.unpack_archive(backup, tmp_path)
    with PostgreSQL("fsync=off") as database:
        environment = fresh_environment(tmp_path, DATABASE_URL=database.url)
        run(environment, on_postgresql.__name__)
        (tmp_path / "site.sqlite3").unlink()
        assert_whole(environment, backup)


@pytest.mark.parametrize("name", PATHS)
def test_a_jobs_name_leads_to_its_function_and_back(name):
    assert name_of(function_named(name)) == name


def test_every_job_of_the_first_release_still_has_a_function():
    assert set(NAMES.values()) <= set(PATHS)
