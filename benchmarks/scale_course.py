"""A simulated course's term, timed step by step. What a platform or an instructor would ask for goes over HTTP."""

import json
import time
from datetime import timedelta
from itertools import count
from random import Random

import polars as pl
import requests
from django.urls import reverse
from django.utils import timezone

from benchmarks.scale_site import wait_for, wait_for_jobs
from consensus_grading import Scale
from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.simulation import simulate_class
from peer_review.api.shapes import MAX_ROWS
from peer_review.db.bulk import write_frame
from peer_review.domain.api_tokens.issuing import create_token
from peer_review.domain.assignments.editing import single_score, update_assignment
from peer_review.domain.flags.analysis import analyse_again
from peer_review.domain.people.members import find_people
from peer_review.domain.ratings.authors import add_authors
from peer_review.domain.ratings.intake import resolve_submissions
from peer_review.domain.reviewing.allocation import request_allocation
from peer_review.domain.reviewing.plans import create_peer_review
from peer_review.models import SYSTEM, GradingRun
from peer_review.models.flags import Analysis, Reading
from peer_review.models.reviewing import HandIn
from tests.peer_review.cast import make_cast, signed_in

REVIEWS, STAFF_GRADES = 5, 10
_numbers = count(1)


def simulated_ratings(students, seed=0, reviews=REVIEWS):
    return simulate_class(students, reviews, scale=Scale(0, 10), seed=seed).ratings.select(
        submission=pl.format("work-{}", "author"),
        author=pl.format("s{}", "author"),
        rater=pl.format("s{}", "rater"),
        score="score",
    )


def with_comments(ratings, seed=0):
    rng = Random(seed)
    return ratings.with_columns(comment=pl.Series([simulate_comment(score / 10, rng) for score in ratings["score"]]))


def commented_ratings(students, seed=0):
    return with_comments(simulated_ratings(students, seed), seed)


def late_ratings(students, seed=1):
    """From new learners, one for every hundred, who review each other."""
    late = commented_ratings(max(students // 100, 2 * REVIEWS), seed)
    return late.with_columns(pl.col("submission", "author", "rater") + f"-late-{seed}")


def further_ratings(students, seed=1):
    """One more for every hundred, by the same class of the same work. These move far more of its figures."""
    more = simulated_ratings(students, reviews=2 * REVIEWS)
    more = more.join(simulated_ratings(students), ["submission", "rater"], "anti", maintain_order="left")
    return with_comments(more.sample(REVIEWS * students // 100, seed=seed))


def handed_in_plan(course, ids):
    """A peer review whose work is all in, and which is due to be allocated."""
    now = timezone.now()
    dates = {"submit_by": now + timedelta(1), "review_by": now + timedelta(7)}
    plan = create_peer_review(course, "Report", single_score(0, 10), by=SYSTEM, reviews_each=REVIEWS, **dates)
    wait_for_jobs(course)
    people, works = find_people(course, ids), resolve_submissions(plan.assignment, ids)
    add_authors(plan.assignment, [(works[id_], people[id_]) for id_ in ids], by=SYSTEM)
    write_frame(HandIn, pl.DataFrame({"submission_id": list(works.values())}))
    wait_for_jobs(course)
    plan.submit_by = now
    plan.save()
    return plan


class Course:
    def __init__(self, site, students):
        self.site, self.students, self.steps = site, students, {}
        self.cast = make_cast(f"class-{next(_numbers)}", students)
        self.assignment = self.cast.empty()
        self.token = create_token(self.cast.course, "Benchmark", by=SYSTEM)
        self.cookies = {"sessionid": signed_in(self.cast.instructor).session.session_key}

    def timed(self, name):
        return self.site.timed(self.steps, name)

    def post(self, name, body="{}", **query):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        address = self.site.url + reverse(f"peer_review:api_{name}", args=[self.assignment.pk])
        response = requests.post(address, body, params=query, headers=headers, timeout=None)
        assert response.ok, response.text
        return response.json()

    def download(self, name):
        address = self.site.url + self.cast.url(name, self.assignment)
        response = requests.get(address, cookies=self.cookies, timeout=None)
        assert "attachment" in response.headers["Content-Disposition"]

    def send_ratings(self, name, table):
        bodies = [json.dumps(part.to_dicts()) for part in table.iter_slices(MAX_ROWS)]
        with self.timed(name):
            for body in bodies:
                self.post("ratings", body, comments_for_authors="true")

    def wait_for_grades(self):
        wait_for(lambda: not self.assignment.runs.filter(state__in=GradingRun.UNFINISHED).exists())
        assert self.assignment.runs.latest().state == GradingRun.State.DONE

    def wait_for_flags(self):
        wait_for_jobs(self.cast.course)
        assert Analysis.objects.get(assignment=self.assignment).state == Analysis.State.DONE

    def time_to_feedback(self):
        """Seconds from the close to the grades, and to the flags."""
        self.post("ratings", json.dumps(commented_ratings(self.students).to_dicts()))
        began = time.perf_counter()
        self.post("close")
        self.wait_for_grades()
        graded = time.perf_counter()
        self.wait_for_flags()
        return graded - began, time.perf_counter() - began

    def go_through_a_term(self, neighbour=lambda: None):
        """Returns what `neighbour` gave, each time that it was called in the middle of a step."""
        beside = {}
        self.send_ratings("intake", commented_ratings(self.students))
        with self.timed("close to graded"):
            self.post("close")
            self.wait_for_grades()
        with self.timed("comment analysis"):
            wait_for(Analysis.objects.filter(assignment=self.assignment, chunks__gt=0).exists)
            beside["while the large course's comments are analysed"] = neighbour()
            self.wait_for_flags()
        with self.timed("release"):
            assert self.post("release")["count"] == self.students
        for label, name in (("export of grades, CSV", "export_csv"), ("export of all, Excel", "export_workbook")):
            with self.timed(label):
                self.download(name)

        checks = [{"submission": f"work-{n}", "score": 3} for n in range(1, STAFF_GRADES + 1)]
        with self.timed("grading again after spot checks"):
            self.post("staff_grades", json.dumps(checks))
            beside["while the large course is graded"] = neighbour()
            self.wait_for_grades()
        with self.timed("comment analysis again"):
            self.wait_for_flags()

        self.plan = handed_in_plan(self.cast.course, [student.external_id for student in self.cast.students])
        with self.timed("allocation"):
            request_allocation(self.plan.assignment)
            wait_for_jobs(self.cast.course)
        assert self.plan.assignment.reviews.count() == REVIEWS * self.students
        return beside

    def roll(self):
        """Late learners, one for every hundred, arrive in an open course that releases grades as they come."""
        self.post("reopen")
        update_assignment(self.assignment, by=SYSTEM, rolling_minutes=15, auto_release=True)
        self.send_ratings("rolling: 1% more ratings", late_ratings(self.students))
        with self.timed("rolling: run and release"):
            self.post("regrade")
            self.wait_for_grades()
        assert not self.assignment.grades.filter(released_value=None).exists()

    def analyse_afresh(self, workers):
        """Seconds to analyse every comment, by workers that have loaded their libraries."""
        wait_for_jobs(self.cast.course)
        Reading.objects.filter(comment__review__assignment=self.assignment).delete()
        with self.site.only(workers):
            began = time.perf_counter()
            analyse_again(self.assignment, by=SYSTEM)
            self.wait_for_flags()
            return time.perf_counter() - began
