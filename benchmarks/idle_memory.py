"""What the site keeps in memory once it is idle after use, and how long a class then waits for its grades.

python -m benchmarks.idle_memory [serve|demo] [--source FOLDER]

A simulated class of 300 is uploaded, graded, screened, released and exported, a PDF is handed in, and the instructor's
pages are read. After a quiet minute, the sizes of all the site's processes are added up. RSS counts a shared library in
each process that uses it, and PSS divides it among all on the machine. `--source` runs another checkout. Linux only.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from base64 import b64encode
from contextlib import contextmanager, suppress
from pathlib import Path

import django
import requests

from tests.peer_review.processes import free_port, fresh_environment, wait_until

STUDENTS, QUIET_SECONDS, PAGES = 300, 60, 250
COMMAND = [sys.executable, "-m", "peer_review.site.command"]
INSTRUCTORS_LINK = """
from peer_review.domain.people.members import add_person
from peer_review.domain.people.sign_in import sign_in_path
from peer_review.models import SYSTEM, Course
course = Course.objects.get(slug="demo")
print(sign_in_path(add_person(course, name="Simulated", email="staff@example.org", role="instructor", by=SYSTEM)))
"""


def family(pid):
    listed = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    return [pid, *(each for child in " ".join(listed).split() for each in family(child))]


def megabytes(pid):
    sizes = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return [int(re.search(rf"^{name}:\s+(\d+)", sizes, re.MULTILINE)[1]) / 1024 for name in ("Rss", "Pss")]


class Site:
    def __init__(self, url, pid, link, token):
        self.url, self.pid, self.token, self.browser = url, pid, token, requests.Session()
        self.browser.get(url + link)
        self.browser.post(url + link, {"csrfmiddlewaretoken": self.browser.cookies["csrftoken"]}).raise_for_status()

    def call(self, method, path, **body):
        headers = {"Authorization": f"Bearer {self.token}"}
        response = requests.request(method, f"{self.url}/api/v1/assignments/{path}", headers=headers, **body)
        assert response.ok, response.text
        return response

    def new_assignment(self, title):
        made = self.call("POST", "", json={"external_id": title, "title": title, "low": 0, "high": 10})
        return f"{made.json()['id']}/"

    def rated_assignment(self, title):
        from benchmarks.scale_course import commented_ratings

        work = self.new_assignment(title)
        self.call("POST", work + "ratings/file/", data=commented_ratings(STUDENTS).write_csv().encode())
        return work

    def seconds_to_grades(self, work):
        began = time.perf_counter()
        self.call("POST", work + "close/")
        wait_until(lambda: self.call("GET", work).json()["state"] == "graded")
        return time.perf_counter() - began

    def hand_in_a_pdf(self):
        from peer_review.site.demo.reader import _pdf

        work, files = self.new_assignment("Report"), [{"name": "report.pdf", "content": b64encode(_pdf()).decode()}]
        self.call("POST", work + "plan/", json={"kind": "self_paced", "accepts_files": True})
        self.call("POST", work + "work/", json={"learner": "s1", "files": files})

    def read_pages(self, first):
        """One page of each kind that links lead to, with its charts and downloads."""
        waiting, seen = [first], set()
        while waiting and len(seen) < PAGES:
            path = waiting.pop(0)
            if (kind := re.sub(r"\d+", "", path)) not in seen:
                seen.add(kind)
                response = self.browser.get(self.url + path)
                if "html" in response.headers["Content-Type"]:
                    waiting += re.findall(r'(?:href|src)="(/courses/[^"?#]*)', response.text)
        return len(seen)


@contextmanager
def running(command, source):
    with tempfile.TemporaryDirectory() as scratch:
        port, environment = free_port(), fresh_environment(scratch, TMPDIR=scratch)
        url = f"http://127.0.0.1:{port}"

        def run(*arguments):
            folder = next(Path(scratch).rglob("secret_key"), Path(scratch, "none")).parent
            options = {"env": fresh_environment(folder), "cwd": source, "text": True}
            return subprocess.check_output([*COMMAND, *arguments], **options).strip()

        def answers():
            with suppress(requests.ConnectionError):
                return requests.get(f"{url}/healthz").ok

        if command == "serve":
            run("create_course", "demo")
        start = [*COMMAND, command, f"--port={port}"]
        with subprocess.Popen(start, env=environment, cwd=source, stdout=subprocess.DEVNULL) as process:
            try:
                wait_until(answers, 300)
                yield Site(url, process.pid, run("shell", "-v0", "-c", INSTRUCTORS_LINK), run("create_token", "demo"))
            finally:
                process.terminate()


def measure(site):
    work = site.rated_assignment("Essay")
    site.seconds_to_grades(work)
    wait_until(lambda: site.call("GET", work + "flags/").json()["results"], 300)
    site.call("POST", work + "release/", json={})
    site.call("POST", work + "comment-check/", json={"comment": "The second part needs evidence."})
    site.call("GET", work + "workbook/")
    site.hand_in_a_pdf()
    pages = site.read_pages(f"/courses/demo/assignments/{work}")
    later = site.rated_assignment("Second essay")
    time.sleep(QUIET_SECONDS)

    print(f"After {pages} pages and {QUIET_SECONDS} quiet seconds\n{'MB':16}{'RSS':>6}{'PSS':>6}")
    sizes = {pid: megabytes(pid) for pid in family(site.pid)}
    for pid, (rss, pss) in sizes.items():
        print(f"{Path(f'/proc/{pid}/cmdline').read_text().split(chr(0))[3]:16}{rss:6.0f}{pss:6.0f}")
    print(f"{'all':16}" + "".join(f"{sum(column):6.0f}" for column in zip(*sizes.values(), strict=True)))
    print(f"From the next close to its grades: {site.seconds_to_grades(later):.2f} s")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="?", choices=["serve", "demo"], default="serve")
    parser.add_argument("--source", type=Path, default=Path.cwd())
    given = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    with running(given.command, given.source) as site:
        measure(site)


if __name__ == "__main__":
    main()
