"""What a host project may call. docs/django-app.md describes it, and the rest of the package may change.

These functions check no permissions, and the log shows their actions as automatic. They raise `InputError` for bad
values and `Refused` for an action that does not fit the assignment's state.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl
from django.db import transaction
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.bulk import read_matching
from peer_review.domain.assignments import editing
from peer_review.domain.courses.editing import create_course
from peer_review.domain.grades import release
from peer_review.domain.grades.final_grades import final_grades
from peer_review.domain.grading import runs
from peer_review.domain.long_actions.handing_over import finish_import_into
from peer_review.domain.people import members
from peer_review.domain.ratings import intake
from peer_review.errors import NeedsConfirmation, Refused
from peer_review.models import SYSTEM, Assignment, Course, Criterion, Rater
from peer_review.signals import grades_released

__all__ = [
    "InputError",
    "NeedsConfirmation",
    "Refused",
    "add_ratings",
    "close_assignment",
    "create_assignment",
    "create_course",
    "enrol",
    "grades_released",
    "release_grades",
    "released_grades",
]

_RATING = dict.fromkeys(("submission", "rater", "author", "criterion", "comment"), pl.String) | {"score": pl.Float64}


@transaction.atomic
def enrol(course: Course, external_id: str | int, *, user: Any = None, role: str = "student", **details: str) -> Rater:
    """Add or update the person whom your ratings call `external_id`. With `user`, that account opens the course.

    `details` may set `name`, `email` and `section`.
    """
    id_ = str(external_id)
    if not id_:
        raise InputError(_("Give an id or an email address."))
    if unknown := sorted(details.keys() - set(members.ROSTER_DETAILS)):
        raise InputError(_("A person has no detail called “%(name)s”.") % {"name": unknown[0]})
    members.enrol_students(course, pl.DataFrame([{"id": id_, **details}]), by=SYSTEM)
    person = course.raters.get(pk=members.find_people(course, [id_])[id_])
    wanted = {"role": role, "active": True} | ({} if user is None else {"user": user})
    if changed := {name: value for name, value in wanted.items() if getattr(person, name) != value}:
        members.update_person(person, by=SYSTEM, **changed)
    return person


def create_assignment(
    course: Course, title: str, scale: tuple[float, float] | Mapping[str, tuple[float, float]], **settings: Any
) -> Assignment:
    """`scale` is the lowest and highest score, or those of each criterion by its name."""
    if isinstance(scale, Mapping):
        criteria = [Criterion(key=name, title=name, low=low, high=high) for name, (low, high) in scale.items()]
    else:
        criteria = editing.single_score(*scale)
    return editing.create_assignment(course, title, criteria, by=SYSTEM, **settings)


def add_ratings(
    assignment: Assignment, ratings: Iterable[Mapping[str, Any]], *, comments_for_authors: bool = False
) -> intake.Intake:
    """All or nothing. Each has `submission`, `rater` and `score`, and may have `author`, `criterion` and `comment`."""
    rows = [_checked(number, rating) for number, rating in enumerate(ratings, 1)]
    table = pl.DataFrame(rows, _RATING)
    finish_import_into(assignment)
    return intake.add_ratings(assignment, table, by=SYSTEM, comments_for_authors=comments_for_authors)


def _checked(number: int, rating: Mapping[str, Any]) -> dict[str, Any]:
    """A host's keys may be integers or UUIDs, and its scores decimals."""
    if "score" not in rating or not rating.keys() <= _RATING.keys():
        message = _("Row %(row)s: a rating needs a score, and takes only these keys: %(keys)s.")
        raise InputError(message % {"row": number, "keys": ", ".join(_RATING)})
    try:
        return {name: (float if name == "score" else str)(given) for name, given in rating.items() if given is not None}
    except (TypeError, ValueError):
        raise InputError(_("Row %(row)s: the score is not a number.") % {"row": number}) from None


def close_assignment(assignment: Assignment) -> bool:
    """Start grading in a worker. Returns False if it was closed already."""
    return runs.close_assignment(assignment, by=SYSTEM)


def release_grades(assignment: Assignment, *, reason: str = "", confirm_lowering: bool = False) -> int:
    """Show every grade that is ready or has changed, and return how many."""
    return release.release_grades(assignment, by=SYSTEM, reason=reason, confirm_lowering=confirm_lowering)


def released_grades(assignment: Assignment) -> dict[str, float]:
    """Each student's grade, by their id. Those without a released grade are left out."""
    grades = final_grades(assignment)
    columns = {"rater_id": ("pk", pl.Int64), "id": ("external_id", pl.String)}
    ids = read_matching(Rater.objects.all(), "pk", grades["rater_id"], **columns)
    return dict(grades.join(ids, on="rater_id").select("id", "value").iter_rows())
