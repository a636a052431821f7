"""Enrolling a class from a roster, with the other ids that its students go by."""

import polars as pl
from django.db import transaction

from peer_review.domain.people import Enrolment, enrol_students, find_people
from peer_review.models import Actor, Course, OutsideId
from peer_review.models.bulk import write_frame

USERNAME, CANVAS, MOODLE = "username", "canvas", "moodle"


@transaction.atomic
def import_roster(course: Course, roster: pl.DataFrame, *, by: Actor) -> Enrolment:
    """From a table that `read_roster` gives."""
    enrolment = enrol_students(course, roster, by=by)
    # Ratings may know people by their username, and gradebook files need it.
    remember_ids(course, roster, "username", "", USERNAME)
    remember_ids(course, roster, "canvas_id", CANVAS)
    return enrolment


def remember_ids(course: Course, roster: pl.DataFrame, column: str, *sources: str) -> None:
    """Record a column's values as outside ids of the people whom the roster's `id` names."""
    pairs = roster.select("id", value=column).drop_nulls().unique("value", keep="none")
    keys = find_people(course, pairs["id"])
    aliases = pairs.select("value", rater_id=pl.col("id").replace_strict(keys, return_dtype=pl.Int64))
    for source in sources if len(aliases) else ():
        write_frame(OutsideId, aliases, update_on=["course_id", "source", "value"], course_id=course.pk, source=source)
