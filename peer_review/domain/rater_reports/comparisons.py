"""Trying every grading method on an assignment, in the background. No grade changes until one is chosen."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.consensus.methods import PLAIN_METHODS
from consensus_grading.errors import GradingError
from peer_review.db.locks import lock_assignment
from peer_review.domain import jobs
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.grading.run_input import RunInput, read_input
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Review
from peer_review.models.rater_reports import Comparison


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
    entries = []
    try:
        if source.ratings.filter(assignment=assignment.pk).is_empty():
            raise Refused(_("There are no peer ratings to compare the methods on."))
        for entry in _entries(assignment, source):
            entries.append(entry)
            unfinished.update(methods=entries, ratings=source.ratings["review"].n_unique(), checks=entries[0]["checks"])
    except GradingError as error:
        _finish(comparison_id, str(error))
    else:
        _finish(comparison_id)


def _entries(assignment: Assignment, source: RunInput) -> Iterator[dict[str, Any]]:
    """For each `method`: whether it is `usable`, and if so its mean `change` to the plain average and its
    `distance` from the `checks` that it did not see. The paper's models add their row of its table, and their `plots`.
    """
    from consensus_grading.consensus.diagnostics.evaluation import accuracy
    from consensus_grading.consensus.gaps import peers_part
    from consensus_grading.consensus.paper import comparison_table, fit_all
    from consensus_grading.report.models import plot_values

    def effects(method: str) -> dict[str, Any]:
        consensus = source.fit(method)
        grades, unseen = (table.filter(assignment=assignment.pk) for table in (consensus.grades, consensus.held_out))
        return {
            "change": (grades["grade"] - grades["mean"]).abs().mean(),
            "distance": accuracy(unseen)["error"] if len(unseen) else None,
            "checks": len(unseen),
        }

    for method in PLAIN_METHODS:
        yield {"method": method, "usable": True} | effects(method)
    ratings = peers_part(source.ratings, source.rubrics, source.staff, None).ratings
    own = (ratings.submissions["assignment"] == assignment.pk).to_numpy()
    for fit in fit_all(ratings):
        entry = comparison_table([fit]).row(0, named=True) | {"usable": not fit.reason}
        yield entry | effects(entry["method"]) | {"plots": plot_values(fit, own)} if entry["usable"] else entry
