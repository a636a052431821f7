"""Fitting a pull's rubric to the assignment's, which is fixed once it has been used."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from peer_review.clients.lms import Aspect
from peer_review.domain.assignments.editing import set_rubric
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Criterion


def new_criteria(aspects: Sequence[Aspect]) -> list[Criterion]:
    criteria, seen = [], Counter[str]()
    for aspect in aspects:
        seen[aspect.title.lower()] += 1
        name = aspect.title if (count := seen[aspect.title.lower()]) == 1 else f"{aspect.title} ({count})"
        criteria.append(Criterion(key=name, title=name, low=0, high=aspect.high, weight=aspect.weight))
    return criteria


def follow_rubric(
    assignment: Assignment, aspects: Sequence[Aspect], known: Mapping[str, str], *, by: Actor
) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Take over the platform's titles. Returns the criterion's key for each aspect, and the old and new titles.

    An assignment that has one overall score keeps it, and all aspects then share its key.
    """
    stored = {criterion.key: criterion for criterion in assignment.criteria.all()}
    total = math.fsum(aspect.high * aspect.weight for aspect in aspects)
    if len(stored) == 1 < len(aspects) and assignment.low == 0 and math.isclose(total, assignment.high):
        return dict.fromkeys((aspect.id for aspect in aspects), next(iter(stored))), []
    wanted = {aspect.id: criterion for aspect, criterion in zip(aspects, new_criteria(aspects), strict=True)}
    keys = {id_: known.get(id_, new.key) for id_, new in wanted.items() if known.get(id_, new.key) in stored}
    # Without the platform's ids, only their order says which criteria were renamed.
    left = [key for key in stored if key not in keys.values()]
    keys |= dict(zip([] if known else [id_ for id_ in wanted if id_ not in keys], left, strict=False))
    if not len(set(keys.values())) == len(wanted) == len(stored) or not all(
        _scored_alike(stored[key], wanted[id_], alone=len(stored) == 1) for id_, key in keys.items()
    ):
        raise _rubric_changed(assignment)
    titles = {key: wanted[id_].title for id_, key in keys.items()}
    renamed = [(stored[key].title, title) for key, title in titles.items() if stored[key].title != title]
    if renamed:
        for key, title in titles.items():
            stored[key].title = title
        set_rubric(assignment, list(stored.values()), by=by)
    return keys, renamed


def _scored_alike(stored: Criterion, new: Criterion, *, alone: bool) -> bool:
    same_points = math.isclose(stored.high * stored.weight, new.high * new.weight)
    return stored.low == 0 and same_points and (alone or stored.high == new.high)


def _rubric_changed(assignment: Assignment) -> Refused:
    rubric = ", ".join(f"{one.title} ({one.high:g})" for one in assignment.criteria.all())
    found = _("The rubric's criteria, points or weights have changed since the last pull. Here it has: %(rubric)s.")
    if assignment.released_at:
        advice = _("Released grades rest on it. To pull again, undo the change in the LMS. Its wording may change.")
    else:
        advice = _("Put it back as it was in the LMS, or delete the assignment here and pull again.")
    return Refused(f"{found % {'rubric': rubric}} {advice}")
