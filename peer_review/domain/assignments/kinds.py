"""The ways to start an assignment. “New assignment”, a blank assignment's page and the LMS's picker offer these."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from peer_review.models import Assignment
from peer_review.models.reviewing import Plan


@dataclass(frozen=True)
class Kind:
    """`new` and `fill` name the pages that make a new assignment of this kind, and that set a blank one up as one."""

    key: str
    label: str | Promise
    description: str | Promise
    new: str
    fill: str
    runs_here: bool = False
    for_assistants: bool = False


KINDS = (
    Kind(
        "peer_review",
        _("Peer review"),
        _("Students hand in their work by a deadline, then review each other without names."),
        "peer_review:create_peer_review",
        "peer_review:make_peer_review",
        runs_here=True,
    ),
    Kind(
        "self_paced",
        _("Self-paced peer review"),
        _("No dates: each student hands in, reviews and gets a grade in their own time."),
        "peer_review:create_self_paced",
        "peer_review:make_self_paced",
        runs_here=True,
    ),
    Kind(
        "talks",
        _("Talks or posters"),
        _("Students present in class, and the audience rates them from their phones."),
        "peer_review:create_talks",
        "peer_review:make_talks",
        runs_here=True,
    ),
    Kind(
        "upload",
        _("Upload ratings"),
        _("Your students have rated each other already, and the scores are in a file."),
        "peer_review:import_ratings",
        "peer_review:import_ratings_to",
        for_assistants=True,
    ),
    Kind(
        "pull",
        _("Pull from Canvas or Moodle"),
        _("The reviews are in a Canvas assignment or a Moodle workshop."),
        "peer_review:import_start_pull",
        "peer_review:import_start_pull_to",
    ),
    Kind(
        "empty",
        _("Empty assignment"),
        _("Decide later, or have another program send the ratings."),
        "peer_review:create_assignment",
        "peer_review:assignment",
    ),
)


def is_unused(assignment: Assignment) -> bool:
    """It has a title and a rubric and nothing else. After an undone import it may also be closed."""
    plan = Plan.objects.filter(assignment=assignment)
    return not (assignment.released_at or assignment.submissions.exists() or plan.exists())


def is_blank(assignment: Assignment) -> bool:
    """It can still become any kind."""
    return assignment.is_open and is_unused(assignment)


def starting_address(assignment: Assignment, key: str) -> str:
    """Where an instructor goes on with an assignment that is to become this kind."""
    kind = next((kind for kind in KINDS if kind.key == key), None)
    if kind and is_blank(assignment):
        return reverse(kind.fill, args=[assignment.course.slug, assignment.pk])
    return assignment.get_absolute_url()
