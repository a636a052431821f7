"""A small host project installs the built wheel, and is completed with the code in docs/django-app.md."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from hatchling.builders.wheel import WheelBuilder

from tests.manual.examples import every_version
from tests.peer_review.processes import wait_until
from tests.support import ROOT

pytestmark = pytest.mark.processes


def follow_the_manual(project, blocks):
    """Append each block of code to the file that its first line names."""
    named = [(code, found[1]) for code in blocks if (found := re.match(r"\{?# (\S+\.(?:py|html))", code))]
    assert len(named) >= 5
    for code, name in named:
        (project / name).parent.mkdir(exist_ok=True)
        with (project / name).open("a") as file:
            file.write(code)


@contextmanager
def started(project, packages, *arguments):
    # The wheel comes first on the path. Its dependencies are those that are installed already.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CELERY_")} | {
        "PYTHONPATH": str(packages),
        "DJANGO_SETTINGS_MODULE": "campus.settings",
        "CELERY_CONFIG_MODULE": "campus.fallback",
    }
    command = [sys.executable, "-m", *arguments]
    with subprocess.Popen(command, cwd=project, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("blocks", every_version("docs/django-app.md"))
def test_a_host_grades_an_assignment_with_its_own_users_templates_and_celery_app(tmp_path, blocks):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    packages, project = tmp_path / "packages", shutil.copytree(Path(__file__).parent / "project", tmp_path / "project")
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", "--target", packages, wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    follow_the_manual(project, blocks)

    with started(project, packages, "campus.serve") as server:
        site, browser = (
            next((line.strip() for line in server.stdout if line.startswith("http")), None),
            requests.Session(),
        )
        assert site, "the host did not start"
        # No scheduler runs, so only a message from the web server's thread can wake the worker.
        page = browser.get(f"{site}/grade/").json()["page"]
        with started(project, packages, "celery", "-A", "campus", "worker", "--pool=solo", "--without-mingle"):
            grades = wait_until(lambda: browser.get(f"{site}/release/").json())
        assert list(grades) == ["s1", "s2", "s3"]
        assert 10 >= grades["s1"] > grades["s2"] > grades["s3"] >= 0

        assert page.startswith("/peer/courses/")
        browser.get(f"{site}/be/t/")
        for address in (page, page + "grades/", page + "gradebook/"):
            shown = browser.get(site + address)
            assert (shown.status_code, "<header>Campus</header>" in shown.text) == (200, True)
            assert not re.findall(r'(?:href|action|src)="/(?!peer/|static/)[^"]*', shown.text)
        browser.get(f"{site}/be/s2/")
        assert browser.get(site + page).status_code == 403
        own = browser.get(site + page.replace("/assignments/", "/my/") + "grade/")
        assert f"{grades['s2']:.2f}" in own.text
        assert browser.get(f"{site}/peer/lti/jwks/").json()["keys"]
        assert browser.get(f"{site}/peer/api/v1/assignments/").status_code == 401

        assert browser.get(f"{site}/globals/").json() == {
            "package": str(packages / "peer_review" / "__init__.py"),
            "changed_rest_settings": [],
            "authentication": ["SessionAuthentication", "BasicAuthentication"],
            "admin": ["Django administration", "Django site admin"],
            "cookies": ["Lax", "Lax"],
            "forms": "django.forms.renderers.DjangoTemplates",
        }
        sign_in = browser.get(f"{site}/admin/login/")
        assert ("peer_review" in sign_in.text, "Content-Security-Policy" in sign_in.headers) == (False, False)
