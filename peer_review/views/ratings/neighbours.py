"""The work before and after a submission, in the list that staff came from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy

from peer_review.db.cached_counts import remembered_count
from peer_review.domain.grades.parts import authorships_in
from peer_review.models import Assignment, Submission
from peer_review.views.access import CourseRequest
from peer_review.views.essays.pages import listed_essays
from peer_review.views.flags.queue import FlagListing
from peer_review.views.grades.by_student import listed_students
from peer_review.views.grades.pages import listed_grades
from peer_review.views.listing import Listing, place_in
from peer_review.views.reviewing.progress import listed_progress
from peer_review.views.teams.ratings import TeamListing

# How many rows either way are searched for the work, which may have moved, and for a student who has any.
REACH = 200

# By the name of its address: the title of each list, and how to make it.
LISTS: dict[str, tuple[object, Callable[[CourseRequest, Assignment], Listing]]] = {
    "grades": (gettext_lazy("Grades"), listed_grades),
    "student_grades": (gettext_lazy("Grades by student"), listed_students),
    "review_progress": (gettext_lazy("Progress"), listed_progress),
    "flags": (gettext_lazy("Flags"), FlagListing),
    "team_ratings": (gettext_lazy("Team-mate ratings"), TeamListing),
    "essays": (gettext_lazy("Worth another look"), listed_essays),
}


@dataclass(frozen=True)
class Link:
    title: object
    address: str


def _all_work(request: CourseRequest, submission: Submission) -> tuple[Listing, int]:
    """For those who came from no list: all work by name, and where this stands in it."""
    listing, assignment = Listing(request), submission.assignment
    # Leaving the samples out by key keeps to the index of names.
    samples = assignment.submissions.filter(is_sample=True).values_list("pk", flat=True)
    rows = listing.narrow(assignment.submissions.exclude(pk__in=list(samples)), work="pk")
    listing.show(rows.order_by("sort_name", "pk"), partial(remembered_count, assignment))
    before = rows.filter(Q(sort_name__lt=submission.sort_name) | Q(pk__lt=submission.pk))
    return listing, before.filter(sort_name__lte=submission.sort_name).count()


def _work_around(listing: Listing, assignment: Assignment, position: int) -> list[tuple[int, int]]:
    """Positions in the list, each with the key of a piece of work that is there."""
    start = max(min(position, listing.total) - REACH, 0)
    keys = listing.keys(start, position + REACH)
    if listing.is_of_work:
        return list(enumerate(keys, start))
    positions = {person: number for number, person in enumerate(keys, start)}
    written = authorships_in(assignment, by_person=True).filter(rater__in=keys)
    return sorted((positions[person], work) for person, work in written.values_list("rater", "submission"))


def neighbours(request: CourseRequest, submission: Submission) -> dict[str, Link]:
    """`previous`, `next` and `back`, for those that there are."""
    assignment, name, at = submission.assignment, request.GET.get("list", ""), request.GET.get("at", "")
    if submission.is_sample:
        return {}
    if name in LISTS and at.isdecimal() and len(at) < 10:
        listing, position = LISTS[name][1](request, assignment), int(at)
    else:
        name, (listing, position) = "", _all_work(request, submission)
    around = _work_around(listing, assignment, position)
    # Work that staff have just dealt with may have left the list, and then the next has taken its position.
    places = [number for number, work in around if work == submission.pk]
    here = (min(places, key=lambda number: abs(number - position)), submission.pk) if places else (position, 0)
    others = [pair for pair in around if pair[1] != submission.pk]
    chosen = {
        "previous": max((pair for pair in others if pair < here), default=None),
        "next": min((pair for pair in others if pair > here), default=None),
    }
    works = assignment.submissions.defer("text").in_bulk([pair[1] for pair in chosen.values() if pair])
    slug, links = assignment.course.slug, {}
    for side, pair in chosen.items():
        if pair and pair[1] in works:
            address = reverse("peer_review:submission", args=[slug, assignment.pk, pair[1]])
            links[side] = Link(works[pair[1]].name, address + place_in(request, name, pair[0]))
    if name:
        query = request.GET.copy()
        del query["list"], query["at"]
        query["page"] = str(here[0] // listing.size + 1)
        address = reverse(f"peer_review:{name}", args=[slug, assignment.pk])
        links["back"] = Link(LISTS[name][0], f"{address}?{query.urlencode()}")
    return links
