"""Where an assignment's allocation stands, read whole in a few plain queries.

The sums are done here and not in SQL: just after a class's reviews are written, PostgreSQL has no statistics on them,
and plans a join of them as if they were few.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from consensus_grading.allocation import Pair, Pool
from peer_review.db.bulk import MAX_VALUES
from peer_review.domain.reviewing.deadlines import deadline
from peer_review.domain.reviewing.progress import peer_reviews
from peer_review.domain.reviewing.revisions import earlier_pairs
from peer_review.models import Assignment, Authorship, Rater, RaterResult, Review, Role
from peer_review.models.reviewing import HandIn, KeptApart, OptionalReview, Plan, TeamMember, UnreadableReport

MAX_FAVOURS = 2
# Work that this many reviewers could not read waits for staff, instead of going round the class.
MAX_REPORTS = 2


@dataclass(frozen=True)
class AllocationState:
    """The whole assignment, as the allocator needs it."""

    works: dict[int, str]  # The section of each. All are "" unless reviews stay within sections.
    raters: dict[int, str]
    review_by: dict[int, datetime]
    barred: list[Pair]
    fixed: list[Pair]
    preferred: list[Pair]
    movable: dict[Pair, int]  # With each review's key.
    owed: dict[int, int]
    spare: dict[int, int]
    competence: dict[int, float]
    # Those who were given reviews before, and have not asked for another.
    unsuspecting: set[int]
    # The keys of unopened reviews that no longer fit, and of begun ones whose rater has left. Both are left out above.
    needless: list[int]
    orphaned: list[int]

    def pools(self) -> Iterator[Pool]:
        works, raters = defaultdict(list), defaultdict(list)
        for work, section in self.works.items():
            works[section].append(work)
        for rater, section in self.raters.items():
            raters[section].append(rater)
        barred, fixed, movable = (self._by_section(pairs) for pairs in (self.barred, self.fixed, list(self.movable)))
        preferred = self._by_section(self.preferred)
        for section, keys in works.items():
            owed, spare = ({rater: counts[rater] for rater in raters[section]} for counts in (self.owed, self.spare))
            competence = {rater: self.competence[rater] for rater in raters[section] if rater in self.competence}
            yield Pool(
                keys, owed, barred[section], fixed[section], movable[section], spare, competence, preferred[section]
            )

    def _by_section(self, pairs: list[Pair]) -> dict[str, list[Pair]]:
        parts = defaultdict(list)
        for pair in pairs:
            if pair[1] in self.works:
                parts[self.works[pair[1]]].append(pair)
        return parts


def read_allocation_state(plan: Plan, now: datetime) -> AllocationState:
    students = Rater.objects.filter(course=plan.assignment.course_id, role=Role.STUDENT, active=True)
    columns = ("pk", "section", deadline(plan, "submit_by"), deadline(plan, "review_by"))
    sections, past_deadline, review_by = {}, set(), {}
    for student, section, submit_by, reviews_due in students.values_list(*columns):
        sections[student], review_by[student] = section if plan.within_sections else "", reviews_due
        if submit_by <= now:
            past_deadline.add(student)

    # Only work that can no longer change is reviewed, and only its authors review.
    in_assignment = {"submission__assignment": plan.assignment_id}
    locked = dict(HandIn.objects.filter(returned=False, **in_assignment).values_list("submission_id", "locked"))
    authorships = list(
        Authorship.objects.filter(**in_assignment).order_by("pk").values_list("rater_id", "submission_id")
    )
    works: dict[int, str] = {}
    raters = {}
    for author, work in authorships:
        if author in sections and work in locked and (locked[work] or author in past_deadline):
            raters[author] = sections[author]
            works.setdefault(work, sections[author])
    reports = UnreadableReport.objects.filter(review__assignment=plan.assignment_id)
    for work, count in Counter(reports.filter(settled=False).values_list("review__submission", flat=True)).items():
        if count >= MAX_REPORTS:
            works.pop(work, None)

    optional = set(
        OptionalReview.objects.filter(review__assignment=plan.assignment_id).values_list("review", flat=True)
    )
    barred, fixed, movable, needless, orphaned = _barred(plan, authorships), [], {}, [], []
    preferred, insiders = earlier_pairs(plan, authorships)
    barred += insiders
    given, favours, lapsed = Counter[int](), Counter[int](), set()
    assigned, void, uncounted = Review.State.ASSIGNED.value, Review.State.VOID.value, Review.State.EXCLUDED.value
    # Unopened ones come last, so that they are the ones to go if the instructor has lowered the number of reviews.
    # It must be one query, since a student may open a review between two.
    reviews = peer_reviews(plan.assignment).alias(unopened=Q(state=assigned)).order_by("unopened", "pk")
    rows = reviews.values_list("pk", "rater_id", "submission_id", "state", "due_at", "submitted_at")
    for key, rater, work, state, due_at, submitted_at in rows.iterator(MAX_VALUES):
        fits = work in works and works[work] == sections.get(rater)
        if state == assigned and not (fits and (key in optional or given[rater] < plan.reviews_each)):
            needless.append(key)
            continue
        # Nobody makes up for a review that staff threw out after they had written it.
        if state != void or submitted_at:
            (favours if key in optional else given)[rater] += 1
        if state in Review.UNFINISHED and rater not in sections:
            orphaned.append(key)
        elif state in Review.UNFINISHED and review_by[rater] <= now and (due_at is None or due_at <= now):
            lapsed.add(rater)
            barred.append((rater, work))
        elif state in (void, uncounted):
            barred.append((rater, work))
        elif state == assigned:
            movable[rater, work] = key
        else:
            fixed.append((rater, work))
    return AllocationState(
        works,
        raters,
        review_by,
        barred,
        fixed,
        preferred,
        movable,
        owed={rater: plan.reviews_each - given[rater] - favours[rater] for rater in raters},
        spare={rater: 0 if rater in lapsed else MAX_FAVOURS - favours[rater] for rater in raters},
        competence=_competence(plan.assignment),
        unsuspecting=given.keys() - set(reports.values_list("review__rater", flat=True)),
        needless=needless,
        orphaned=orphaned,
    )


def _barred(plan: Plan, authorships: list[Pair]) -> list[Pair]:
    pairs, wrote = list(authorships), defaultdict(list)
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
    graded = Assignment.objects.filter(course=assignment.course_id, state=Assignment.State.GRADED, feedback_only=False)
    results = RaterResult.objects.filter(assignment=graded.order_by("closed_at").last())
    return dict(results.values_list("rater_id", "competence"))
