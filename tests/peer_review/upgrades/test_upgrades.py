import json
import subprocess
import sys

import pytest

from tests.peer_review.processes import fresh_environment
from tests.peer_review.upgrades import stored_site
from tests.support import ROOT

pytestmark = pytest.mark.processes


@pytest.mark.parametrize("backup", sorted(stored_site.HERE.glob("*.zip")), ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole(tmp_path, backup):
    def run(*arguments):
        return subprocess.check_output([sys.executable, "-m", *arguments], env=fresh_environment(tmp_path), cwd=ROOT)

    run("peer_review.site.command", "restore", backup)
    assert json.loads(run(stored_site.__name__, "read")) == json.loads(backup.with_suffix(".json").read_text())
