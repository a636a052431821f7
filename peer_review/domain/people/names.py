"""Keeping the stored names of people and work right. Saving a person does so by itself, and bulk writes come here."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Count

from peer_review.db.bulk import in_parts, read_matching, write_frame
from peer_review.db.locks import lock_assignment
from peer_review.db.names import store_people_keys, store_work_keys, with_keys
from peer_review.models import Assignment, Authorship, Course, Rater, Submission

# A person's columns that they or their work are called or found by.
NAMING = frozenset({"external_id", "name", "email", "team"})


def name_work(submissions: Iterable[int]) -> None:
    """Call it when their id, their authors or their team has changed. Hold the assignment's lock."""
    for part in in_parts(Submission.objects.all(), "pk", submissions):
        store_work_keys(part)


def _name_work_of(people: Iterable[int]) -> None:
    columns = {"work": ("submission_id", pl.Int64), "owner": ("submission__assignment_id", pl.Int64)}
    theirs = read_matching(Authorship.objects.all(), "rater_id", people, **columns)
    for assignment in Assignment.objects.filter(pk__in=theirs["owner"].unique().to_list()).order_by("pk"):
        lock_assignment(assignment)
    name_work(theirs["work"].unique())


@transaction.atomic
def name_people(people: list[int]) -> None:
    """Call it when one of their NAMING columns has changed."""
    for part in in_parts(Rater.objects.all(), "pk", people):
        store_people_keys(part)
    _name_work_of(people)


def write_people(course_id: int, table: pl.DataFrame, **constants: Any) -> None:
    """Add or update people by their `external_id`. A column that the table lacks stays. Hold the course's lock."""
    columns = {name: (name, pl.String) for name in ("external_id", "name", "email")}
    people = Rater.objects.filter(course=course_id)
    stored = read_matching(people, "external_id", table["external_id"], key=("pk", pl.Int64), **columns)
    lacking = [name for name in ("name", "email") if name not in table.columns]
    whole = table.join(stored.select("external_id", *lacking), "external_id", "left", maintain_order="left")
    rows = with_keys(whole).drop(lacking)
    write_frame(Rater, rows, update_on=["course_id", "external_id"], course_id=course_id, **constants)
    _name_work_of(stored["key"])


def mark_namesakes(course: Course, rows: Iterable[Any], person: str) -> None:
    """Give each row a `namesake_id`: the id of its one `person`, if someone else in the course has their name too."""
    if not (rows := list(rows)):
        return
    columns = (f"{person}__{name}".removeprefix("pk__") for name in ("name", "sort_name", "external_id"))
    stored = type(rows[0])._base_manager.filter(pk__in=[row.pk for row in rows])
    people = list(stored.order_by().values_list("pk", *columns))
    called = course.raters.filter(sort_name__in={sort_name for _key, _name, sort_name, _id in people})
    counted = called.values("sort_name").annotate(count=Count("pk"))
    shared = set(counted.filter(count__gt=1).values_list("sort_name", flat=True))
    per_row = Counter(key for key, *_rest in people)
    ids = {key: id_ for key, name, sort_name, id_ in people if name and sort_name in shared and per_row[key] == 1}
    for row in rows:
        row.namesake_id = ids.get(row.pk, "")
