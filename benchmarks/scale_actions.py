"""What each action, API call and command takes, with the jobs that it causes, in a course that has had its term.

Requests and jobs run in this process, one after another. Processor time is this process's, its children's and its
database connection's, so PostgreSQL must be on this machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from benchmarks.scale_course import further_ratings, late_ratings, simulated_ratings
from peer_review.domain import jobs
from peer_review.domain.api_tokens.issuing import create_token
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.people.members import merge_people
from peer_review.domain.rater_reports.comparisons import request_comparison
from peer_review.domain.schedule import sweep
from peer_review.models import SYSTEM, Assignment, Course, Job, Role
from peer_review.views.reviewing.writing_forms import score_name
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.forms import forms_in

GROUPS = ("rolling", "one_grade", "one_person", "whole_class", "files", "commands", "deletions")
COMMANDS = ("grade", "grade --out report", "raters", "evaluate --staff staff.csv", "gradebook --for moodle", "models")


def processor_seconds():
    own = sum(os.times()[:4])
    if connection.vendor == "sqlite":
        return own
    return own + int(Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text().split()[0]) / 1e9


def now():
    return time.perf_counter(), processor_seconds()


@contextmanager
def timed(name):
    """The analysis of comments, which follows each run, is left out: scale.py times it."""
    moments = [now()]
    yield
    moments.append(now())
    with patch("peer_review.domain.flags.analysis.request_analysis"):
        while Job.objects.filter(name="grading.run", attempts=0).update(run_after=timezone.now()):
            jobs.run_next()
        moments.append(now())
        run_jobs()
    moments.append(now())
    spans = (f"{end[0] - start[0]:9.2f} /{end[1] - start[1]:6.2f}" for start, end in pairwise(moments))
    print(f"{name:48}{''.join(spans)}", flush=True)


class Actions:
    def __init__(self, course):
        self.course, self.students = course, course.raters.filter(role=Role.STUDENT).count()
        self.graded, self.reviewing = course.assignments.order_by("pk")
        self.platform = Client(headers={"Authorization": f"Bearer {create_token(course, 'Actions', by=SYSTEM)}"})
        self.teacher = signed_in(course.raters.get(role=Role.INSTRUCTOR))

    def api(self, label, name, *keys, method="post", body=None):
        address = reverse(f"peer_review:api_{name}", args=[getattr(key, "pk", key) for key in keys])
        given = {} if method == "get" else {"data": body or {}, "content_type": "application/json"}
        with timed(f"API: {label}"):
            response = getattr(self.platform, method)(address, **given)
        assert response.status_code < 300, response.content
        return response.json() if response.get("Content-Type") == "application/json" else None

    def page(self, name, *keys):
        return reverse(f"peer_review:{name}", args=[self.course.slug, *keys])

    def post(self, label, address, **values):
        with timed(f"page: {label}"):
            response = self.teacher.post(address, values)
        assert response.status_code == 302, response.content.decode()
        return response["Location"]

    def roll(self, assignment, label):
        for kind, ratings in (("new learners", late_ratings), ("the same class", further_ratings)):
            self.api(f"1% more ratings from {kind}", "ratings", assignment, body=ratings(self.students).to_dicts())
            self.api(f"their rolling run, {label}", "regrade", assignment)
            assert assignment.runs.latest().state == "done"

    def rolling(self):
        graded = self.graded
        self.api("grade again, with nothing new", "regrade", graded)
        self.api("release the grades that changed", "release", graded, body={"confirm_lowering": True})
        self.api("reopen", "reopen", graded)
        update_assignment(graded, by=SYSTEM, rolling_minutes=15, auto_release=True)
        self.roll(graded, "grades released")
        assert not graded.grades.filter(released_value=None).exists()
        update_assignment(graded, by=SYSTEM, rolling_minutes=None, auto_release=False)
        self.api("close", "close", graded)
        self.api("preview a release", "release", graded, method="get")
        self.api("release, keeping higher grades", "release", graded, body={"keep_higher": True})

    def one_grade(self):
        graded = self.graded
        self.api("override", "overrides", graded, body={"submission": "work-20", "grade": 10, "reason": "Reread"})
        appeal = self.api("appeal", "appeals", graded, body={"learner": "s21", "text": "Please look again."})
        self.api("answer it", "appeal_answer", graded, appeal["id"], body={"grade": 10, "answer": "Agreed."})
        self.api("waive a penalty", "waivers", graded, body={"learner": "s22"})
        self.api("add an author", "submissions", graded, body=[{"submission": "work-23", "authors": ["s23", "s24"]}])
        self.api(
            "choose the work that counts", "counted_work", graded, body={"learner": "s24", "submission": "work-24"}
        )
        self.api("check a comment", "comment_check", graded, body={"comment": "The method is unclear.", "score": 4})
        flag = self.api("list flags", "flags", graded, method="get")["results"][0]
        self.api("hide a comment", "flag_decision", graded, flag["id"], body={"action": "hide_comment"})
        self.post("dismiss all flags", self.page("decide_flags", graded.pk) + "?reason=mismatch", choice="dismiss")
        stray = [{"submission": "stray", "rater": "s25", "score": 5}]
        self.api("a late rating", "ratings", graded, body=stray)
        self.api("remove its work", "removals", graded, body=[{"submission": "stray"}])
        work, line = graded.submissions.get(external_id="work-26"), graded.criteria.get()
        self.post("spot check", self.page("spot_check", graded.pk, work.pk), **{score_name(line): 4})

    def one_person(self):
        reviewing = self.reviewing
        task = self.api("next review", "next_review", reviewing, body={"learner": "s30"})["review"]
        verdict = {"learner": "s30", "score": 7, "comment": "The second part needs a source for its main claim."}
        self.api("hand it in", "review", reviewing, task["id"], body=verdict)
        later = (reviewing.plan.review_by + timedelta(1)).isoformat()
        self.api("extension", "extensions", reviewing, body={"learner": "s31", "review_by": later})
        self.api("accommodation", "accommodations", body=[{"learner": "s32", "extra_days": 2}])
        self.api("enrol a student", "people", body=[{"id": "new", "name": "A Newcomer"}])
        self.api("a person's data", "person", "s33", method="get")
        self.api("erase a person", "person", "s33", method="delete")
        with timed("merge two people"):
            merge_people(*self.course.raters.filter(external_id__in=["s34", "s35"]))

    def whole_class(self):
        graded = self.graded
        rule = {"percent_per_day": 10, "due_at": timezone.now().isoformat()}
        self.api("late rule", "late_rule", graded, method="patch", body=rule)
        self.api("zero for missing work", "missing_work", graded, body={"learners": "all", "outcome": "zero"})
        self.api("term's weights", "term_weights", method="patch", body={"drop_lowest": 1})
        self.api("withhold comments", "comment_sharing", graded, body={"shared": False})
        with timed("give reviewing a weight"):
            update_policy(graded, by=SYSTEM, reviewing_weight=20)
        address = self.page("update_reviewing_grades", graded.pk)
        self.post("update reviewing grades", address, reason="New weight", falling="lower")
        with timed("compare the methods"), transaction.atomic():
            request_comparison(graded)
        with timed("the scheduler's sweep"):
            sweep()
        with timed("command: after_restore"):
            call_command("after_restore")

    def files(self):
        # Only closed assignments share a fit, so this one's runs read no more ratings than the others did.
        self.api("reopen", "reopen", self.graded)
        terms = {"external_id": "file", "title": "From a file", "low": 0, "high": 10, "rolling_minutes": 15}
        made = self.api("new assignment", "assignments", body=terms)["id"]
        file = SimpleUploadedFile("ratings.csv", simulated_ratings(self.students).write_csv().encode())
        address = self.post("upload all ratings", self.page("import_ratings_to", made), file=file)
        with timed("page: preview them"):
            forms = forms_in(self.teacher.get(address).content.decode(), address)
        self.post("import them", address, **next(f.values for f in forms if "plan" in f.values), **{"import": ""})
        self.api("their first run", "regrade", made)
        self.roll(Assignment.objects.get(pk=made), "none released")
        for batch in self.api("list imports", "imports", made, method="get")["results"]:
            self.post(f"undo an import of {batch['added']:,} ratings", self.page("undo_import", made, batch["id"]))

    def commands(self):
        with tempfile.TemporaryDirectory() as folder:
            table = simulated_ratings(self.students)
            table.write_csv(f"{folder}/ratings.csv")
            table.select("submission", "score").unique("submission", maintain_order=True).head(30).write_csv(
                f"{folder}/staff.csv"
            )
            for words in COMMANDS:
                name, *options = words.split()
                command = [Path(sys.executable).with_name("consensus-grading"), name, "ratings.csv", *options]
                with timed(f"command: {words}"):
                    subprocess.run([*command, "--scale", "0", "10"], cwd=folder, capture_output=True, check=True)

    def deletions(self):
        self.post("delete the peer review", self.page("delete_assignment", self.reviewing.pk))
        self.post("delete the course", self.page("delete_course"), typed=self.course.slug)


def time_actions(slug, groups):
    actions = Actions(Course.objects.get(slug=slug))
    heading = f"{actions.students:,} students. Seconds: clock / processor"
    print(f"\n{heading:48}{'answer':>17}{'grading run':>17}{'other jobs':>17}")
    for group in groups or GROUPS:
        getattr(actions, group)()
