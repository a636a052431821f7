"""Live talks on the embedded site: a room of phones rating one talk, and a real course graded as talks.

python -m benchmarks.talks phones [--phones N]
python -m benchmarks.talks course

`phones` starts its own site on loopback. Run it on a quiet machine: the times are by the clock.
"""

import os
import re
import tempfile
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import django
import numpy as np
import polars as pl
import requests
from django.core.management import call_command

from benchmarks.graded_classes import DATA

ARRIVAL_SECONDS, PATIENCE_SECONDS = 30, 60
# A browser fetches a page's files side by side, and keeps those connections open.
EXTRA_CONNECTIONS = 5


class Phone:
    def __init__(self, site, stack):
        self.site, self.session, self.cached, self.waits = site, stack.enter_context(requests.Session()), set(), []
        self.session.trust_env = False
        lines = (HTTPConnection(urlsplit(site).netloc, timeout=PATIENCE_SECONDS) for _ in range(EXTRA_CONNECTIONS))
        self.lines = [stack.enter_context(closing(line)) for line in lines]

    def visit(self, path, **form):
        began = time.perf_counter()
        if form:
            form["csrfmiddlewaretoken"] = self.token
        page = self.session.request("POST" if form else "GET", self.site + path, data=form, timeout=PATIENCE_SECONDS)
        page.raise_for_status()
        if token := re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text):
            self.token = token[1]
        for file in set(re.findall(r'"(/static/[^"]+)"', page.text)) - self.cached:
            line = self.lines[len(self.cached) % EXTRA_CONNECTIONS]
            line.request("GET", file)
            answer = line.getresponse()
            assert answer.read() and answer.status == 200, file
            self.cached.add(file)
        self.waits.append(time.perf_counter() - began)
        return page

    def rate(self, link, door, field, score):
        """From a phone that has never been here: scan, sign in by one's own link, tap Rate, a score and the button."""
        self.visit(door)
        self.visit(link)
        home = self.visit(link, enter="")
        review = urlsplit(self.visit(re.search(r'formaction="([^"]+)"', home.text)[1], rate="").url).path
        self.visit(review, draft="quietly", tab="phone", **{field: score})
        assert "Your rating is in" in self.visit(review, tab="phone", **{field: score}).text


def cpu_seconds(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def room_of_phones(count):
    from benchmarks.scale_site import running_site
    from peer_review.domain.people.sign_in import sign_in_path
    from peer_review.domain.talks.programme import open_talks
    from peer_review.models import Rating
    from peer_review.site.serving import allow_connections
    from tests.peer_review.cast import make_cast
    from tests.peer_review.talks_cast import new_talks

    allow_connections()
    cast = make_cast(students=count + 1)
    plan, _talks = new_talks(cast, ("A simulated talk", cast.students[-1:]))
    open_talks(plan)
    door, field = cast.url("talks_door", plan.assignment), f"score_{plan.assignment.criteria.get().pk}"
    links = [sign_in_path(student) for student in cast.students[:count]]
    with running_site() as site, ExitStack() as stack, ThreadPoolExecutor(count) as pool:
        phones = [Phone(site.url, stack) for _ in links]
        # The instructor has been on the site before the audience comes.
        Phone(site.url, stack).visit(door)

        def arrive(n):
            time.sleep(ARRIVAL_SECONDS * n / count)
            phones[n].rate(links[n], door, field, 1 + n % 5)

        began, cpu = time.perf_counter(), cpu_seconds(site.web.pid)
        failures = [error for each in [pool.submit(arrive, n) for n in range(count)] if (error := each.exception())]
        seconds, cpu = time.perf_counter() - began, cpu_seconds(site.web.pid) - cpu
    stored = dict(Rating.objects.filter(review__state="submitted").values_list("review__rater", "score"))
    right = sum(stored.get(student.pk) == 1 + n % 5 for n, student in enumerate(cast.students))
    median, slow, longest = np.percentile([wait for phone in phones for wait in phone.waits], [50, 95, 100])
    print(f"{count} phones arrive over {ARRIVAL_SECONDS} s. The last is done after {seconds:.1f} s.")
    print(f"Failed: {len(failures)} {failures[:3]}. Ratings stored as they were sent: {right}.")
    print(f"A tap's wait: median {median:.2f} s, 95th percentile {slow:.2f} s, longest {longest:.2f} s.")
    print(f"The web server's CPU time: {cpu:.1f} s. Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


def _hold_meeting(name, ratings):
    """Each rating is given as a phone gives it. The data do not say who spoke, so each talk has a stand-in speaker."""
    from peer_review import host
    from peer_review.domain.grades.release import release_grades
    from peer_review.domain.grading.runs import close_assignment
    from peer_review.domain.reviewing.verdicts import Verdict
    from peer_review.domain.reviewing.writing import submit_review
    from peer_review.domain.talks.audience import begin_rating
    from peer_review.domain.talks.programme import open_talks
    from tests.peer_review.cast import make_cast, run_jobs
    from tests.peer_review.talks_cast import new_talks

    titles, raters = (ratings[column].unique(maintain_order=True).to_list() for column in ("submission", "rater"))
    cast = make_cast(name, students=len(titles) + len(raters))
    people = dict(zip(titles + raters, cast.students, strict=True))
    plan, talks = new_talks(cast, *((title, [people[title]]) for title in titles))
    line = plan.assignment.criteria.get()
    for title, talk in zip(titles, talks, strict=True):
        open_talks(plan, talk, alone=True)
        for rater, score in ratings.filter(submission=title).select("rater", "score").iter_rows():
            submit_review(plan, begin_rating(plan, people[rater], talk), Verdict({line: score}, {}))
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    release_grades(plan.assignment, by=cast.by)
    grades = host.released_grades(plan.assignment)
    return [{"submission": title, "consensus": grades.get(people[title].external_id)} for title in titles]


def real_course():
    """Raters' ids hold within one meeting, so each is a course of its own."""
    folder = DATA / "talks" / "r2r"
    if not folder.exists():
        raise SystemExit("The real course is absent: set CONSENSUS_GRADING_DATA.")
    ratings = pl.read_csv(folder / "ratings.csv")
    meetings = ratings.partition_by("assignment", as_dict=True)
    grades = pl.DataFrame([row for (name,), rows in meetings.items() for row in _hold_meeting(name, rows)])
    print(
        f"{len(meetings)} meetings, {ratings.height} ratings, {grades['consensus'].count()} of {grades.height} graded"
    )
    plain = ratings.group_by("submission").agg(mean=pl.mean("score"), median=pl.median("score"))
    table = pl.read_csv(folder / "instructor.csv").join(grades, on="submission").join(plain, on="submission")
    methods = ("consensus", "mean", "median")
    within = table.group_by("assignment").agg(pl.corr(each, "points_of_100").alias(each) for each in methods)
    within = within.fill_nan(None)
    print(f"Correlation with the instructor's grade, over {table.height} talks in {within.height} meetings")
    for method in methods:
        gain = within[method] - within["mean"]
        print(
            f"{method:10} within a meeting {within[method].mean():.3f}"
            f" ({gain.mean():+.3f} ± {2 * gain.std() / gain.count() ** 0.5:.3f} on the mean),"
            f" over all {table.select(pl.corr(method, 'points_of_100')).item():.3f}"
        )


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["phones", "course"])
    parser.add_argument("--phones", type=int, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        unset = dict.fromkeys(("DATABASE_URL", "CELERY_BROKER_URL", "EMAIL_URL", "PEER_REVIEW_URL"), "")
        os.environ.update(unset, DJANGO_SETTINGS_MODULE="peer_review.site.settings", PEER_REVIEW_DATA_DIR=folder)
        django.setup()
        call_command("migrate", verbosity=0)
        room_of_phones(options.phones) if options.part == "phones" else real_course()


if __name__ == "__main__":
    main()
