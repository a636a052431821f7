"""Making an assignment's reviews the same as the platform's, and saying what that changes."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from msgspec import Struct

from peer_review.clients.lms import OVERALL, PeerReview, Pulled
from peer_review.db.locks import lock_assignment, lock_course
from peer_review.domain.assignments.imported_rubrics import awaits_rubric, create_for_import, take_rubric
from peer_review.domain.assignments.kinds import is_unused
from peer_review.domain.grading.runs import ratings_changed
from peer_review.domain.imports.pulled_people import NewDetails, admit_people, without_erased
from peer_review.domain.imports.pulled_rubrics import follow_rubric, new_criteria
from peer_review.domain.lti.questions import ask
from peer_review.domain.ratings.authors import add_authors, authorships_of, set_authors
from peer_review.domain.ratings.batches import retract_reviews
from peer_review.domain.ratings.import_history import Start
from peer_review.domain.ratings.intake import add_ratings, resolve_submissions
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Comment, Course, Criterion, Rating, Review
from peer_review.models.lti import LtiDelivery, Question
from peer_review.models.pull_sources import PullSource

MAX_LISTED = 50
# A submission's key and a rater's.
Pair = tuple[int, int]


class Line(Struct):
    """A review that has changed or is gone, with its total before and after."""

    rater: str
    work: str
    was: float | None
    now: float | None
    gone: bool


class Changes(Struct):
    title: str
    first: bool
    students: int
    submissions: int
    authors: int
    renamed: list[tuple[str, str]]
    new: int
    changed: int
    gone: int
    unchanged: int
    lines: list[Line]
    # How many names and addresses change, and the first of them.
    details: int = 0
    detail_lines: list[NewDetails] = []

    @property
    def any(self) -> bool:
        of_work = (self.submissions, self.authors, self.renamed, self.new, self.changed, self.gone)
        return any((self.students, self.details, *of_work))

    @property
    def unlisted(self) -> int:
        return self.changed + self.gone - len(self.lines)

    @property
    def unlisted_details(self) -> int:
        return self.details - len(self.detail_lines)


@dataclass
class _Content:
    """What a review says, by criterion key."""

    scores: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    key: int = field(default=0, compare=False)
    counts: bool = field(default=True, compare=False)


@transaction.atomic
def mirror(
    course: Course, pulled: Pulled, platform: str, address: str, *, into: Assignment | None = None, by: Actor
) -> tuple[Assignment, Changes]:
    """All or nothing. `into` is a blank assignment for a first pull to fill."""
    lock_course(course.pk)
    assignment, first = _assignment_for(course, pulled, into, by)
    source = None if first else PullSource.objects.filter(assignment=assignment).first()
    keys, renamed = follow_rubric(assignment, pulled.aspects, source.criteria if source else {}, by=by)
    pulled, erased = without_erased(assignment, pulled, platform)
    people, students, details = admit_people(course, pulled, platform, erased, by=by)
    before, start = assignment.submissions.count(), Start.now()
    works = resolve_submissions(assignment, pulled.authors)
    rubric = {criterion.key: criterion for criterion in assignment.criteria.all()}
    wanted = {(works[one.submission], people[one.user]): _content(one, pulled, keys, rubric) for one in pulled.reviews}
    wanted = {pair: content for pair, content in wanted.items() if content.scores or content.comments}
    stored = _stored(assignment)
    # An assignment that was pulled before this was recorded is taken to hold nothing else.
    ours = set(source.reviews) if source else {content.key for content in stored.values()}
    new = [pair for pair in wanted if pair not in stored]
    changed = [pair for pair in wanted if pair in stored and wanted[pair] != stored[pair]]
    gone = sorted(pair for pair, one in stored.items() if pair not in wanted and one.key in ours and one.counts)
    names = _Names(assignment)
    lines = [names.line(pair, stored[pair], wanted.get(pair), rubric) for pair in [*gone, *changed][:MAX_LISTED]]
    emptied = {work for work, _rater in gone} - set(works.values())
    authors = _follow_authors(assignment, pulled, works, people, emptied, by)
    _store(assignment, {pair: wanted[pair] for pair in (*new, *changed)}, stored, names, start, by)
    if changed or gone or authors:
        assignment.imports.filter(pk__gt=start.record).update(can_undo=False)
    retract_reviews(assignment, [names.ids(pair) for pair in gone], by=by)
    brought = sorted(one.key for pair, one in _stored(assignment).items() if pair in wanted or one.key in ours)
    facts = {"key": pulled.key, "address": address, "criteria": keys, "reviews": brought}
    PullSource.objects.update_or_create(assignment=assignment, defaults=facts)
    if source is None and not LtiDelivery.objects.filter(column__assignment=assignment).exists():
        ask(assignment, Question.PULLED)
    return assignment, Changes(
        title=assignment.title,
        first=first,
        students=students,
        submissions=assignment.submissions.count() - before,
        authors=authors,
        renamed=renamed,
        new=len(new),
        changed=len(changed),
        gone=len(gone),
        unchanged=len(wanted) - len(new) - len(changed),
        lines=lines,
        details=len(details),
        detail_lines=details[:MAX_LISTED],
    )


def _assignment_for(course: Course, pulled: Pulled, into: Assignment | None, by: Actor) -> tuple[Assignment, bool]:
    """And whether this pull gives it its rubric, as the first does."""
    # An assignment keeps the id from a pull that was undone, even once another has filled it.
    known = course.assignments.filter(
        Q(pull_source__key=pulled.key) | Q(external_id=pulled.key, pull_source=None)
    ).first()
    if known and into not in (None, known):
        raise Refused(_("These reviews are here already, as “%(title)s”. Pull them from its page.") % {"title": known})
    assignment, criteria = known or into, new_criteria(pulled.aspects)
    if assignment is None:
        free_id = "" if course.assignments.filter(external_id=pulled.key).exists() else pulled.key
        return create_for_import(course, pulled.title, criteria, external_id=free_id, by=by), True
    lock_assignment(assignment)
    if known and not awaits_rubric(known):
        return known, False
    if not is_unused(assignment):
        raise Refused(
            _("“%(title)s” holds other work already. Start this pull from the course's page.") % {"title": into}
        )
    take_rubric(assignment, criteria, by=by)
    return assignment, True


def _content(review: PeerReview, pulled: Pulled, keys: Mapping[str, str], rubric: Mapping[str, Criterion]) -> _Content:
    """In the form that intake stores, so that the two can be compared."""
    only = next(iter(rubric.values())) if len(rubric) == 1 else None
    if only is None or [(one.high, one.weight) for one in pulled.aspects] == [(only.high, only.weight)]:
        scores = {keys[id_]: score for id_, score in review.scores.items()}
    elif len(review.scores) == len(pulled.aspects):
        total = math.fsum(one.weight * review.scores[one.id] for one in pulled.aspects)
        scores = {only.key: min(round(total / only.weight, 4), only.high)}
    else:
        scores = {}
    texts = {id_: clean for id_, text in review.comments.items() if (clean := text.replace("\0", ""))}
    uses = Counter(texts.values())
    own = {} if only else {id_: text for id_, text in texts.items() if id_ in keys and uses[text] == 1}
    rest = "\n\n".join(dict.fromkeys(text for id_, text in texts.items() if id_ not in own))
    return _Content(scores, {keys[id_]: text for id_, text in own.items()} | ({OVERALL: rest} if rest else {}))


def _stored(assignment: Assignment) -> dict[Pair, _Content]:
    reviews = assignment.reviews.filter(
        kind__in=(Review.Kind.PEER, Review.Kind.SELF), state__in=(Review.State.SUBMITTED, Review.State.EXCLUDED)
    )
    found = {
        (work, rater): _Content(key=key, counts=state == Review.State.SUBMITTED)
        for key, work, rater, state in reviews.values_list("pk", "submission_id", "rater_id", "state")
    }
    by_key = {content.key: content for content in found.values()}
    for key, about, score in Rating.objects.filter(review__in=reviews).values_list("review", "criterion__key", "score"):
        by_key[key].scores[about] = score
    comments = Comment.objects.filter(review__in=reviews, place__isnull=True)
    for key, about, text in comments.values_list("review", "criterion__key", "text"):
        by_key[key].comments[about or OVERALL] = text
    return found


class _Names:
    """The ids that intake knows a pair by, and the names that a page shows."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._works = dict(assignment.submissions.values_list("pk", "external_id"))
        self._people = dict(assignment.course.raters.values_list("pk", "external_id"))

    def ids(self, pair: Pair) -> tuple[str, str]:
        return self._works[pair[0]], self._people[pair[1]]

    def line(self, pair: Pair, was: _Content, now: _Content | None, rubric: Mapping[str, Criterion]) -> Line:
        def total(content: _Content | None) -> float | None:
            if content is None or not content.scores:
                return None
            return round(math.fsum(rubric[key].weight * score for key, score in content.scores.items()), 2)

        people = self._assignment.course.raters
        authors = ", ".join(str(one) for one in people.filter(submissions=pair[0]).order_by("pk")[:3])
        return Line(str(people.get(pk=pair[1])), authors or self._works[pair[0]], total(was), total(now), now is None)


def _follow_authors(
    assignment: Assignment,
    pulled: Pulled,
    works: Mapping[str, int],
    people: Mapping[str, int],
    emptied: set[int],
    by: Actor,
) -> int:
    """Returns how many submissions had authors, and now have others. The `emptied` are gone from the platform."""
    wanted = {works[id_]: {people[user] for user in users} for id_, users in pulled.authors.items()}
    stored: dict[int, set[int]] = defaultdict(set)
    for work, person in authorships_of([*wanted, *emptied]).iter_rows():
        stored[work].add(person)
    # The platform stops naming a student who has left its course, so only other work of theirs undoes a tie.
    placed = {person for authors in wanted.values() for person in authors}
    moved = {
        work: right for work, were in stored.items() if (right := (were - placed) | wanted.get(work, set())) != were
    }
    for submission in assignment.submissions.filter(pk__in=moved).defer("text"):
        set_authors(submission, moved[submission.pk], by=by)
    add_authors(assignment, ((work, person) for work, authors in wanted.items() for person in authors), by=by)
    return len(moved)


def _store(
    assignment: Assignment,
    wanted: Mapping[Pair, _Content],
    stored: Mapping[Pair, _Content],
    names: _Names,
    start: Start,
    by: Actor,
) -> None:
    for pair in wanted.keys() & stored.keys():
        was, now = stored[pair], wanted[pair]
        if dropped := was.scores.keys() - now.scores.keys():
            Rating.objects.filter(review=was.key, criterion__key__in=dropped).delete()
            ratings_changed(assignment)
        for about in was.comments.keys() - now.comments.keys():
            Comment.objects.filter(review=was.key, criterion__key=about or None, place__isnull=True).delete()
    rows = [
        (*names.ids(pair), about or None, content.scores.get(about), content.comments.get(about))
        for pair, content in wanted.items()
        for about in content.scores | content.comments
    ]
    kinds = dict.fromkeys(("submission", "rater", "criterion"), pl.String) | {"score": pl.Float64, "comment": pl.String}
    add_ratings(assignment, pl.DataFrame(rows, kinds, orient="row"), by=by, restore_retracted=True, start=start)
