"""A fixed cast of simulated people, and short ways to put an assignment into each state."""

from dataclasses import dataclass

import polars as pl
from django.contrib.auth import get_user_model
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from consensus_grading import Scale
from consensus_grading.simulation import simulate_class
from peer_review.domain import jobs
from peer_review.domain.assignments.editing import create_assignment, single_score
from peer_review.domain.courses.editing import create_course
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.people.members import add_person, enrol_students
from peer_review.domain.people.sign_in import sign_in_path
from peer_review.domain.ratings.intake import add_ratings
from peer_review.models import Actor, Course, Job, Rater, Role


def run_jobs():
    """Do a worker's job in this process, without waiting for more late ratings, and fail if a job crashed."""
    Job.objects.filter(name="grading.run").update(run_after=timezone.now())
    while jobs.run_next():
        pass
    assert not list(Job.objects.filter(attempts__gt=0).values_list("name", flat=True)), "a job crashed: see the log"


def signed_in(person):
    """A test client for a Rater: by their account if they have one, or else by their link."""
    client = Client()
    if person.user:
        client.force_login(person.user)
    else:
        client.post(sign_in_path(person))
    return client


def ratings_table(students=8, reviews=3, seed=0):
    """Student `s3` wrote the submission `work-3`. Scores run from 0 to 10."""
    ratings = simulate_class(students, reviews, scale=Scale(0, 10), seed=seed).ratings
    return ratings.select(
        submission=pl.format("work-{}", "author"),
        author=pl.format("s{}", "author"),
        rater=pl.format("s{}", "rater"),
        score="score",
        comment=pl.format("The argument in part {} needs evidence, remark {}.", "author", pl.int_range(pl.len())),
    )


@dataclass
class Cast:
    course: Course
    instructor: Rater
    assistant: Rater
    students: list[Rater]

    @property
    def by(self):
        return Actor.of(self.instructor)

    def url(self, name, *objects):
        return reverse(f"peer_review:{name}", args=[self.course.slug, *(getattr(each, "pk", each) for each in objects)])

    def empty(self, title="Essay", criteria=None, **settings):
        return create_assignment(self.course, title, criteria or single_score(0, 10), by=self.by, **settings)

    def rated(self, title="Essay", table=None, **settings):
        assignment = self.empty(title, **settings)
        table = ratings_table(len(self.students)) if table is None else table
        add_ratings(assignment, table, by=self.by, comments_for_authors=True)
        return assignment

    def graded(self, title="Essay", table=None, **settings):
        assignment = self.rated(title, table, **settings)
        close_assignment(assignment, by=self.by)
        run_jobs()
        assignment.refresh_from_db()
        assert assignment.state == "graded", assignment.runs.latest().error
        return assignment

    def released(self, title="Essay", table=None, **settings):
        assignment = self.graded(title, table, **settings)
        release_grades(assignment, by=self.by)
        return assignment


def make_cast(slug="course", students=8):
    account = get_user_model().objects.create_user(f"{slug}-teacher", f"{slug}-teacher@example.org", "a test password")
    course = create_course(f"Simulated {slug}", slug=slug, instructor=account)
    instructor = course.raters.get()
    by = Actor.of(instructor)
    assistant = add_person(course, by=by, external_id="assistant", name="The assistant", role=Role.ASSISTANT)
    roster = [{"id": f"s{n}", "name": f"Student {n:03}", "email": f"s{n}@example.org"} for n in range(students)]
    enrol_students(course, pl.DataFrame(roster), by=by)
    return Cast(course, instructor, assistant, list(course.raters.filter(role=Role.STUDENT).order_by("name")))
