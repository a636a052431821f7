"""Enrolling a class from a roster, with the other ids that its students go by."""

import polars as pl
from django.db import transaction

from consensus_grading.files.ids import comparable
from peer_review.db.bulk import read_frame, write_frame
from peer_review.domain.people.members import Enrolment, enrol_students, find_people, merge_people
from peer_review.models import Actor, Course, OutsideId, Role

USERNAME, CANVAS, MOODLE = "username", "canvas", "moodle"


@transaction.atomic
def import_roster(course: Course, roster: pl.DataFrame, *, by: Actor) -> Enrolment:
    """From a table that `read_roster` gives."""
    enrolment = enrol_students(course, roster, by=by)
    # Ratings may know people by their username, and gradebook files need it.
    remember_ids(course, roster, "username", "", USERNAME)
    remember_ids(course, roster, "canvas_id", CANVAS)
    strangers = course.raters.filter(enrolled=False, user=None, external_id__contains=" ")
    named = students_named(course, read_frame(strangers, name=("external_id", pl.String))["name"])
    for name, id_ in named.iter_rows():
        merge_people(course.raters.get(external_id=id_), strangers.get(external_id=name))
    return enrolment


def students_named(course: Course, names: pl.Series) -> pl.DataFrame:
    """`name` and `id`, for each of these full names that exactly one enrolled student has."""
    students = course.raters.filter(enrolled=True, role=Role.STUDENT) if len(names) else course.raters.none()
    spelling = comparable(pl.col("name")).alias("spelling")
    people = read_frame(students, id=("external_id", pl.String), name=("name", pl.String))
    people = people.select("id", spelling).unique("spelling", keep="none")
    return names.to_frame("name").with_columns(spelling).join(people, on="spelling").select("name", "id")


def remember_ids(course: Course, roster: pl.DataFrame, column: str, *sources: str) -> None:
    """Record a column's values as outside ids of the people whom the roster's `id` names."""
    pairs = roster.select("id", value=column).drop_nulls().unique("value", keep="none")
    keys = find_people(course, pairs["id"])
    aliases = pairs.select("value", rater_id=pl.col("id").replace_strict(keys, return_dtype=pl.Int64))
    for source in sources if len(aliases) else ():
        write_frame(OutsideId, aliases, update_on=["course_id", "source", "value"], course_id=course.pk, source=source)
