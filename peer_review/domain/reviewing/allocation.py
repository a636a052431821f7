"""Keeping a peer review's allocation right as work comes in, people leave and deadlines pass."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl
from django.db import transaction
from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from consensus_grading.allocation import Allocation, Pair, Pool, allocate
from peer_review.domain import jobs
from peer_review.domain.reviewing.deadlines import catch_up_deadline, deadline
from peer_review.domain.reviewing.progress import UNFINISHED, open_reports, peer_reviews
from peer_review.models import Assignment, Authorship, Job, Rater, RaterResult, Review, Role, Submission
from peer_review.models.bulk import MAX_VALUES, write_frame
from peer_review.models.reviewing import KeptApart, OptionalReview, Plan, TeamMember

MOST_FAVOURS = 2
# Work that this many reviewers could not read waits for staff, instead of going round the class.
MOST_REPORTS = 2
# A replacement that arrives with less notice than this may never be seen, so it is optional.
FAIR_NOTICE = timedelta(days=1)
PAIR = {"rater_id": pl.Int64, "submission_id": pl.Int64}


def request_allocation(assignment: Assignment, at: datetime | None = None) -> None:
    jobs.enqueue(
        allocate_reviews, assignment.course_id, priority=jobs.NORMAL - 1, run_after=at, assignment_id=assignment.pk
    )


def allocation_is_pending(assignment: Assignment) -> bool:
    waiting = Job.objects.filter(name__endswith=allocate_reviews.__name__, arguments__assignment_id=assignment.pk)
    return waiting.filter(course=assignment.course_id, run_after__lte=timezone.now()).exists()


@transaction.atomic
def allocate_reviews(assignment_id: int) -> None:
    """Do whatever the allocation needs now, and come back at the next deadline."""
    # The plan's lock and not the assignment's, so that reviews can be handed in meanwhile.
    plan = Plan.objects.select_for_update().filter(assignment=assignment_id).first()
    if plan is None or plan.phase == "closed":
        return
    now = timezone.now()
    _withdraw_needless(plan, now)
    standing = _read_standing(plan, now)
    for pool in standing.pools():
        _store(plan, standing, allocate(pool, plan.reviews_each), now)
    if moment := _next_deadline(plan, now):
        request_allocation(plan.assignment, moment)


def _present_authors(plan: Plan) -> QuerySet[Authorship]:
    return Authorship.objects.filter(
        submission__assignment=plan.assignment_id, rater__active=True, rater__role=Role.STUDENT
    )


def _settled_authors(plan: Plan, now: datetime) -> QuerySet[Authorship]:
    """The authors of work that can no longer change. Only they review, and only their work is reviewed."""
    authors = _present_authors(plan).filter(submission__hand_in__returned=False)
    settled = Q(submission__hand_in__locked=True) | Q(submit_by__lte=now)
    return authors.alias(submit_by=deadline(plan, "submit_by", "rater")).filter(settled)


def _unreadable(plan: Plan) -> QuerySet[Submission]:
    reports = open_reports(plan.assignment).values("review__submission").annotate(count=Count("pk"))
    return Submission.objects.filter(pk__in=reports.filter(count__gte=MOST_REPORTS).values("review__submission"))


def _withdraw_needless(plan: Plan, now: datetime) -> None:
    unfinished = peer_reviews(plan.assignment).filter(state__in=UNFINISHED)
    left = Q(rater__active=False) | ~Q(rater__role=Role.STUDENT)
    in_pool = _settled_authors(plan, now).filter(submission=OuterRef("submission"))
    unfinished.filter(
        left | ~Exists(in_pool) | Q(submission__in=_unreadable(plan)), state=Review.State.ASSIGNED
    ).delete()
    unfinished.filter(left).update(state=Review.State.VOID)


@dataclass(frozen=True)
class _Standing:
    """The whole assignment, as the allocator needs it."""

    works: dict[int, str]  # The section of each. All are "" unless reviews stay within sections.
    raters: dict[int, str]
    review_by: dict[int, datetime]
    barred: list[Pair]
    fixed: list[Pair]
    movable: dict[Pair, int]  # With each review's key.
    owed: dict[int, int]
    spare: dict[int, int]
    competence: dict[int, float]
    # Those who were given reviews before, and have not asked for another.
    unsuspecting: set[int]

    def pools(self) -> Iterator[Pool]:
        works, raters = defaultdict(list), defaultdict(list)
        for work, section in self.works.items():
            works[section].append(work)
        for rater, section in self.raters.items():
            raters[section].append(rater)
        barred, fixed, movable = (self._by_section(pairs) for pairs in (self.barred, self.fixed, list(self.movable)))
        for section, keys in works.items():
            owed, spare = ({rater: counts[rater] for rater in raters[section]} for counts in (self.owed, self.spare))
            competence = {rater: self.competence[rater] for rater in raters[section] if rater in self.competence}
            yield Pool(keys, owed, barred[section], fixed[section], movable[section], spare, competence)

    def _by_section(self, pairs: list[Pair]) -> dict[str, list[Pair]]:
        parts = defaultdict(list)
        for pair in pairs:
            if pair[1] in self.works:
                parts[self.works[pair[1]]].append(pair)
        return parts


def _read_standing(plan: Plan, now: datetime) -> _Standing:
    works: dict[int, str] = {}
    raters, review_by = {}, {}
    authors = _settled_authors(plan, now).order_by("pk")
    for rater, work, section, due in authors.values_list(
        "rater_id", "submission_id", "rater__section", deadline(plan, "review_by", "rater")
    ):
        raters[rater], review_by[rater] = section if plan.within_sections else "", due
        works.setdefault(work, raters[rater])
    for work in _unreadable(plan).values_list("pk", flat=True):
        works.pop(work, None)

    barred, fixed, movable = _barred(plan), [], {}
    given, favours = Counter[int](), Counter[int]()
    lapsed, reporters = set(), set()
    columns = ("pk", "rater_id", "submission_id", "state", "due_at", "submitted_at", "optional", "unreadable")
    rows = peer_reviews(plan.assignment).values_list(*columns).iterator(MAX_VALUES)
    for key, rater, work, state, due_at, submitted_at, optional, report in rows:
        # Nobody makes up for a review that staff threw out after they had written it.
        if state != Review.State.VOID or submitted_at:
            (favours if optional else given)[rater] += 1
        if report:
            reporters.add(rater)
        due = max(review_by.get(rater, plan.review_by), due_at or plan.review_by)
        abandoned = state in UNFINISHED and due <= now
        if abandoned:
            lapsed.add(rater)
        if abandoned or state in (Review.State.VOID, Review.State.EXCLUDED):
            barred.append((rater, work))
        elif state == Review.State.ASSIGNED:
            movable[rater, work] = key
        else:
            fixed.append((rater, work))
    return _Standing(
        works,
        raters,
        review_by,
        barred,
        fixed,
        movable,
        owed={rater: plan.reviews_each - given[rater] - favours[rater] for rater in raters},
        spare={rater: 0 if rater in lapsed else MOST_FAVOURS - favours[rater] for rater in raters},
        competence=_competence(plan.assignment),
        unsuspecting=given.keys() - reporters,
    )


def _barred(plan: Plan) -> list[Pair]:
    authorships = Authorship.objects.filter(submission__assignment=plan.assignment_id)
    pairs = list(authorships.values_list("rater_id", "submission_id"))
    wrote = defaultdict(list)
    for author, work in pairs:
        wrote[author].append(work)
    teams = defaultdict(list)
    for student, team in TeamMember.objects.filter(assignment=plan.assignment_id).values_list("student_id", "team"):
        teams[team].append(student)
    apart = KeptApart.objects.filter(first__course=plan.assignment.course_id).values_list("first_id", "second_id")
    for people in (*teams.values(), *apart):
        theirs = {work for person in people for work in wrote[person]}
        pairs += [(person, work) for person in people for work in theirs]
    return pairs


def _competence(assignment: Assignment) -> dict[int, float]:
    """From the assignment graded last, whose run saw all that closed before it."""
    graded = Assignment.objects.filter(course=assignment.course_id, state=Assignment.State.GRADED)
    results = RaterResult.objects.filter(assignment=graded.order_by("closed_at").last())
    return dict(results.values_list("rater_id", "competence"))


def _store(plan: Plan, standing: _Standing, allocation: Allocation, now: datetime) -> None:
    reviews = peer_reviews(plan.assignment)
    for pair, work in allocation.moved.items():
        if not reviews.filter(pk=standing.movable[pair], state=Review.State.ASSIGNED).update(submission=work):
            # Its rater opened it a moment ago, which leaves the other work one short.
            request_allocation(plan.assignment)

    def at_short_notice(rater: int) -> bool:
        return rater in standing.unsuspecting and standing.review_by[rater] < now + FAIR_NOTICE

    optional = {*allocation.extra, *(pair for pair in allocation.added if at_short_notice(pair[0]))}
    by_due_time = defaultdict(list)
    late = catch_up_deadline(plan)
    for pair in (*allocation.added, *allocation.extra):
        by_due_time[late if standing.review_by[pair[0]] <= now else None].append(pair)
    last = (reviews.aggregate(last=Max("pk"))["last"] or 0) if optional else 0
    for due_at, pairs in by_due_time.items():
        table = pl.DataFrame(pairs, PAIR, orient="row").sort("rater_id", maintain_order=True)
        write_frame(Review, table, assignment_id=plan.assignment_id, state=Review.State.ASSIGNED, due_at=due_at)
    if optional:
        new = reviews.filter(pk__gt=last).values_list("pk", "rater_id", "submission_id")
        keys = [key for key, rater, work in new if (rater, work) in optional]
        write_frame(OptionalReview, pl.DataFrame({"review_id": keys}, {"review_id": pl.Int64}))


def _next_deadline(plan: Plan, now: datetime) -> datetime | None:
    extended = plan.assignment.extensions.aggregate(
        work=Min("submit_by", filter=Q(submit_by__gt=now)), reviews=Min("review_by", filter=Q(review_by__gt=now))
    )
    late = peer_reviews(plan.assignment).filter(state__in=UNFINISHED, due_at__gt=now).aggregate(first=Min("due_at"))
    moments = (plan.submit_by, plan.review_by, *extended.values(), late["first"])
    return min((moment for moment in moments if moment and moment > now), default=None)


def reallocate_for(person: Rater) -> None:
    """After a change to someone that may touch any peer review in their course."""
    for assignment in person.course.assignments.filter(state=Assignment.State.OPEN, plan__isnull=False):
        request_allocation(assignment)
