"""The demo's people, a released assignment, and one that is ready to close."""

import random
from dataclasses import dataclass
from typing import Literal

import polars as pl
from django.contrib.auth.models import User

from consensus_grading import Scale
from consensus_grading.comments.simulate import Style, simulate_comment
from consensus_grading.simulation import simulate_class
from peer_review.domain.assignments.editing import create_assignment, single_score
from peer_review.domain.courses.editing import create_course
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment, execute_run
from peer_review.domain.people.members import add_person, enrol_students, update_person
from peer_review.domain.ratings.intake import add_ratings
from peer_review.models import Actor, Assignment, Course, Rater, Role

STUDENTS = 120
SCALE = Scale(0, 20)
# How often a simulated reviewer writes each kind of comment. A "mismatch" reads like the opposite score.
STYLES: dict[Style | Literal["mismatch"], float] = {
    "plain": 94,
    "subjective": 2,
    "mismatch": 2,
    "empty": 1.5,
    "insulting": 0.5,
}


@dataclass(frozen=True)
class Demo:
    """The demo signs its visitor in as `instructor`, or as `students[0]`."""

    course: Course
    instructor: Rater
    students: list[Rater]
    released: Assignment
    ready_to_close: Assignment

    @property
    def by(self) -> Actor:
        return Actor.of(self.instructor)


def grade_now(assignment: Assignment, by: Actor) -> None:
    """Close and grade in this process, because the workers have not started yet."""
    close_assignment(assignment, by=by)
    execute_run(assignment.runs.latest().pk)
    assignment.refresh_from_db()


def _ratings() -> list[pl.DataFrame]:
    chance = random.Random(0)

    def comment(score: float) -> str:
        style = chance.choices(list(STYLES), list(STYLES.values()))[0]
        share = (score - SCALE.low) / SCALE.span
        if style == "mismatch":
            return simulate_comment(float(share < 0.5), chance)
        return simulate_comment(share, chance, style=style)

    def student(column: str) -> pl.Expr:
        return pl.format("s{}", (pl.col(column) + 1).cast(pl.String).str.zfill(3))

    ratings = simulate_class(STUDENTS, 4, assignments=2, scale=SCALE, seed=4).ratings
    return ratings.with_columns(
        submission=pl.format("work-{}", student("author")),
        author=student("author"),
        rater=student("rater"),
        comment=pl.Series([comment(score) for score in ratings["score"]]),
    ).partition_by("assignment", include_key=False)


def make_course(password: str) -> Demo:
    account = User.objects.create_superuser("instructor", password=password)
    course = create_course("Academic Writing (simulated)", slug="demo", instructor=account)
    instructor = course.raters.get()
    by = Actor.of(instructor)
    update_person(instructor, by=by, name="Demo instructor")
    add_person(course, by=by, external_id="assistant", name="Demo assistant", role=Role.ASSISTANT)
    numbers = [f"{number:03}" for number in range(1, STUDENTS + 1)]
    roster = [{"id": f"s{n}", "name": f"Student {n}", "email": f"s{n}@example.org"} for n in numbers]
    sections = pl.Series("Morning" if place < STUDENTS / 2 else "Evening" for place in range(STUDENTS))
    enrol_students(course, pl.DataFrame(roster).with_columns(section=sections), by=by)

    assignments = []
    for title, ratings in zip(("Essay 1: A personal story", "Essay 2: An argument"), _ratings(), strict=True):
        assignments.append(create_assignment(course, title, single_score(SCALE.low, SCALE.high), by=by))
        add_ratings(assignments[-1], ratings, by=by, comments_for_authors=True)
    grade_now(assignments[0], by)
    release_grades(assignments[0], by=by)
    return Demo(course, instructor, list(course.raters.filter(role=Role.STUDENT).order_by("name")), *assignments)
