"""What staff should grade next, and each assistant's share of that."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from peer_review.domain.essays.opinions import disagreements
from peer_review.domain.people.sections import has_students_without_section, sections_in, work_in
from peer_review.domain.ratings.authors import authors_have_left
from peer_review.domain.spot_checks.checks import name_while_grading, staff_grades
from peer_review.models import Assignment, Authorship, Grade, GradingRun, Review, Role, Submission
from peer_review.permissions import Access

QUEUE_LENGTH = 10
# Multiplying keys by a large number, modulo a prime, shuffles them the same way on every database.
SHUFFLE = F("pk") % 65521 * 27077 % 65521


@dataclass(frozen=True)
class Suggestion:
    """`reason` never hints at how peers scored the work."""

    submission: Submission
    reason: str

    @property
    def name(self) -> str:
        return name_while_grading(self.submission)


@dataclass(frozen=True)
class Share:
    """Part of the queue. `rows` selects from anything that has a `submission`."""

    rows: Q
    section: str = ""
    sharers: int = 1


def share_of(assignment: Assignment, access: Access, section: str = "") -> Share:
    """Instructors see it all. An assistant has their section, or else the work that is in no assistant's section.

    Whoever asks for a `section` gets all of that.
    """
    if section:
        return Share(work_in(assignment.course, section))
    if access.is_instructor or access.rater is None:
        return Share(Q())
    people = assignment.course.raters
    taught = set(sections_in(assignment.course))
    if has_students_without_section(assignment.course):
        taught.add("")
    teams: dict[frozenset[str], list[int]] = {}
    for key, theirs in people.filter(role=Role.ASSISTANT, active=True).order_by("pk").values_list("pk", "section"):
        spellings = frozenset(name for name in taught if name and name.casefold() == theirs.casefold())
        teams.setdefault(spellings, []).append(key)
    own = next((sections for sections, team in teams.items() if access.rater.pk in team), None)
    if own is None:
        return Share(Q())
    authors, covered = Authorship.objects.filter(submission=OuterRef("submission")), frozenset().union(*teams)
    rows = Q()
    if own:
        rows = Q(Exists(authors.filter(rater__section__in=own)))
    elif covered and covered != taught:
        rows = ~Q(Exists(authors.filter(rater__section__in=covered)))
    team = teams[own]
    return Share(
        rows & Q(Exact(F("submission") % len(team), team.index(access.rater.pk))), min(own, default=""), len(team)
    )


def queue(assignment: Assignment, length: int = QUEUE_LENGTH, share: Share | None = None) -> list[Suggestion]:
    """Work that has no grade to release comes first. A check that awaits its run has already left the queue."""
    graded = staff_grades(assignment).filter(submission=OuterRef("submission"))
    # Marks on staff's own criteria are no check, and may still be incomplete.
    done = graded.filter(ratings__criterion__by_staff=False)
    # SQLite takes `override=None` for rare, and would sort the class in place of reading it in order.
    waiting = Grade.objects.filter(~Exists(done), assignment=assignment).exclude(override__isnull=False)
    unmarked = Grade.objects.filter(assignment=assignment, value=None, ratings__gt=0)
    last_run = assignment.runs.filter(state=GradingRun.State.DONE).order_by("-number").values("finished_at")[:1]
    unmarked = unmarked.exclude(Exists(graded.filter(submitted_at__gt=Subquery(last_run))))
    ranked = waiting.filter(check_priority__isnull=False).order_by("-check_priority", "-pk")
    found: dict[int, str] = {}
    left = authors_have_left()
    wanted = (
        (unmarked.order_by("pk"), _("A criterion has no score")),
        (waiting.held_for_staff().exclude(value=None, ratings__gt=0).order_by("pk"), _("Too few peer reviews")),
        (disagreements(assignment).filter(~Exists(done)), _("The essay scorer disagrees with the peers")),
        (ranked, ""),
        (_reviewed_so_far(assignment).filter(~Exists(done)), ""),
    )
    # Nobody is waiting for the grade of a leaver's work.
    for rows, reason in (
        *((rows.filter(~left), reason) for rows, reason in wanted),
        (waiting.filter(left).order_by("pk"), _("Its authors have left the course")),
    ):
        for key in rows.filter(share.rows if share else Q()).values_list("submission", flat=True)[:length]:
            found.setdefault(key, reason)
        if len(found) >= length:
            break
    keys = list(found)[:length]
    work = assignment.submissions.select_related("hand_in").prefetch_related("attachments").in_bulk(keys)
    return [Suggestion(work[key], found[key]) for key in keys]


def _reviewed_so_far(assignment: Assignment) -> QuerySet[Any]:
    """Before the close there is no ranking, so any work will do that peers have begun on."""
    reviews = Review.objects.filter(submission=OuterRef("pk"), kind=Review.Kind.PEER, state=Review.State.SUBMITTED)
    work = assignment.submissions.filter(Exists(reviews), grade__override=None).exclude(hand_in__returned=True)
    return (work if assignment.is_open else work.none()).annotate(submission=F("pk")).order_by(SHUFFLE, "pk")
