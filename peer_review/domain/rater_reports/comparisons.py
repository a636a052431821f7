"""Trying every grading method on an assignment, in the background. No grade changes until one is chosen."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.consensus.methods import METHODS, PAPER_METHODS
from consensus_grading.errors import GradingError
from peer_review.db.bulk import read_frame
from peer_review.db.locks import lock_assignment
from peer_review.domain import jobs
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.grading.run_input import RunInput, read_input
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Review
from peer_review.models.rater_reports import Comparison

PLAIN_METHODS = tuple(method for method in METHODS if method not in PAPER_METHODS)


@transaction.atomic
def request_comparison(assignment: Assignment) -> None:
    """Does nothing while one is under way."""
    lock_assignment(assignment)
    if not assignment.reviews.filter(kind=Review.Kind.PEER, state=Review.State.SUBMITTED).exists():
        raise Refused(_("There are no peer ratings to compare the methods on."))
    earlier = Comparison.objects.filter(assignment=assignment)
    if not earlier.filter(finished_at=None).exists():
        earlier.delete()
        comparison = Comparison.objects.create(assignment=assignment)
        jobs.enqueue(compare_methods, assignment.course_id, comparison_id=comparison.pk)


def choose_method(assignment: Assignment, method: str, *, by: Actor) -> None:
    """Grade with a method that worked in the comparison."""
    comparison = Comparison.objects.filter(assignment=assignment).first()
    working = [entry["method"] for entry in comparison.methods if entry["usable"]] if comparison else []
    if method not in (*PLAIN_METHODS, *working):
        raise Refused(_("That method did not work on these ratings, so it cannot grade them."))
    update_assignment(assignment, by=by, method=method)


def _finish(comparison_id: int, error: str = "") -> None:
    Comparison.objects.filter(pk=comparison_id, finished_at=None).update(error=error, finished_at=timezone.now())


def _give_up(comparison_id: int) -> None:
    _finish(comparison_id, _("The comparison stopped several times. The site's log has the details."))


@jobs.on_giving_up(_give_up)
def compare_methods(comparison_id: int) -> None:
    unfinished = Comparison.objects.filter(pk=comparison_id, finished_at=None)
    comparison = unfinished.select_related("assignment").first()
    if comparison is None:
        return
    assignment, source = comparison.assignment, read_input(comparison.assignment)
    checks = read_frame(
        assignment.grades.filter(result__checked=True, ratings__gt=0),
        submission=("submission_id", pl.Int64),
        staff=("result__grade", pl.Float64),
    )
    entries = []
    try:
        if source.ratings.filter(assignment=assignment.pk).is_empty():
            raise Refused(_("There are no peer ratings to compare the methods on."))
        for entry in _entries(assignment, source, checks):
            entries.append(entry)
            unfinished.update(methods=entries, ratings=source.ratings["review"].n_unique(), checks=len(checks))
    except GradingError as error:
        _finish(comparison_id, str(error))
    else:
        _finish(comparison_id)


def _entries(assignment: Assignment, source: RunInput, checks: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """For each `method`: whether it is `usable`, and if so its mean `change` to the plain average and its mean
    `distance` from the staff grades. The paper's models add their row of its comparison table, and their `plots`.
    """
    from consensus_grading.consensus.paper import comparison_table, fit_all
    from consensus_grading.consensus.ratings import Ratings
    from consensus_grading.report.models import plot_values

    # A method is judged against staff grades that it has not seen.
    unchecked = replace(source, staff=source.staff.clear())

    def effects(method: str) -> dict[str, Any]:
        grades = unchecked.fit(method).grades.filter(assignment=assignment.pk).join(checks, "submission", "left")
        gaps = {"change": pl.col("grade") - pl.col("mean"), "distance": pl.col("grade") - pl.col("staff")}
        return grades.select(**{name: gap.abs().mean() for name, gap in gaps.items()}).row(0, named=True)

    for method in PLAIN_METHODS:
        yield {"method": method, "usable": True} | effects(method)
    ratings = Ratings.from_table(source.ratings, source.rubrics)
    own = (ratings.submissions["assignment"] == assignment.pk).to_numpy()
    for fit in fit_all(ratings):
        entry = comparison_table([fit]).row(0, named=True) | {"usable": not fit.reason}
        yield entry | effects(entry["method"]) | {"plots": plot_values(fit, own)} if entry["usable"] else entry
