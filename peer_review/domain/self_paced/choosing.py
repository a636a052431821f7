"""Finding the next work for one learner. Only the head of the queue is read, however long it is."""

from collections import defaultdict

from django.db.models import Q, QuerySet

from consensus_grading import self_paced as rule
from peer_review.models import Authorship, Rater, Review
from peer_review.models.reviewing import KeptApart, Plan, TeamMember
from peer_review.models.self_paced import QueuedWork


def open_to(plan: Plan, student: Rater, *, only_waiting: bool = False) -> QuerySet[QueuedWork]:
    """In order of priority. Never their own, a teammate's, that of someone kept apart, or any that they had before."""
    key = plan.assignment_id
    apart = KeptApart.objects.filter(Q(first=student) | Q(second=student)).values_list("first", "second")
    team = TeamMember.objects.filter(assignment=key, student=student).values("team")
    mates = TeamMember.objects.filter(assignment=key, team__in=team).values_list("student", flat=True)
    people = {student.pk, *mates, *(person for pair in apart for person in pair)}
    theirs = Authorship.objects.filter(rater__in=people).values_list("submission", flat=True)
    seen = Review.objects.filter(rater=student).values_list("submission", flat=True)
    last = rule.Need.TIE_BREAK if only_waiting else rule.Need.NONE
    rows = QueuedWork.objects.filter(assignment=key, priority__lt=(last + 1) * rule.NEED_STEP)
    if plan.within_sections:
        rows = rows.filter(submission__authors__section=student.section)
    return rows.exclude(submission__in=[*theirs, *seen]).order_by("priority", "pk")


def choose_work(plan: Plan, student: Rater, *, only_waiting: bool = False) -> int | None:
    """The key of a submission."""
    head = open_to(plan, student, only_waiting=only_waiting)[: rule.SHORTLIST]
    shortlist = [(work, rank or 0.0) for work, rank in head.values_list("submission", "priority")]
    if not shortlist:
        return None
    own = Review.objects.filter(rater=student).values_list("submission", "assignment", "kind")
    reviewed = [work for work, key, kind in own if key == plan.assignment_id and kind == Review.Kind.PEER]
    reviews = Review.objects.filter(submission__in=[*reviewed, *dict(shortlist)]).exclude(state=Review.State.VOID)
    reviewers = defaultdict(set)
    for work, rater in reviews.values_list("submission", "rater"):
        reviewers[work].add(rater)
    partners = {rater for work in reviewed for rater in reviewers[work]}
    return shortlist[rule.choose([(rank, reviewers[work]) for work, rank in shortlist], partners)][0]
