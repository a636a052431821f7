"""A worker keeps a very large course's figures counted, so that its pages need not count."""

import time
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from peer_review.db import cached_counts
from peer_review.db.cached_counts import Remembered
from peer_review.domain import jobs
from peer_review.domain.courses import slow_lists
from peer_review.domain.grades import preview
from peer_review.domain.grades.class_results import class_results
from peer_review.domain.grades.release_warnings import release_warnings
from peer_review.domain.job_names import name_of
from peer_review.domain.ratings.counts import intake_counts
from peer_review.domain.reviewing.class_counts import class_counts
from peer_review.domain.reviewing_grades.releasing import count_at_earlier_weight, pending_changes
from peer_review.domain.self_paced.upkeep import count_by_standing
from peer_review.domain.teams import reports as team_reports
from peer_review.models import Assignment, Job
from peer_review.models.counts import StoredCount

# Those that a page would wait for come first.
COUNTS: tuple[Remembered[Any], ...] = (
    preview.grade_counts,
    preview.largest_changes,
    release_warnings,
    intake_counts,
    class_results,
    pending_changes,
    count_at_earlier_weight,
    team_reports.overview,
    count_by_standing,
    *(each.figure for each in slow_lists.LISTS),
    class_counts,
)
# A course that never stops changing takes at most a sixth of one worker's time.
REST_PER_SECOND_COUNTED = 5
# After a small class's jobs, but ahead of the minutes that a large one's comments take.
PRIORITY = jobs.NORMAL + 1


def _behind(assignments: QuerySet[Assignment]) -> list[tuple[Assignment, Remembered[Any]]]:
    fresh = set(cached_counts.fresh().filter(assignment__in=assignments).values_list("assignment", "name"))
    return [(each, count) for each in assignments for count in COUNTS if (each.pk, count.name) not in fresh]


def request_due_counts() -> None:
    large = list(cached_counts.very_large_courses().values_list("pk", flat=True))
    if (shrunk := StoredCount.objects.exclude(assignment__course__in=large)).exists():
        shrunk.delete()
    under_way = Job.objects.filter(name=name_of(recount_course), course=OuterRef("course"))
    waiting = Assignment.objects.filter(~Exists(under_way), course__in=large)
    for course_id in {assignment.course_id for assignment, _count in _behind(waiting)}:
        jobs.enqueue(recount_course, course_id, priority=PRIORITY, course_id=course_id)


def recount_course(course_id: int) -> None:
    began = time.monotonic()
    behind = _behind(Assignment.objects.filter(course=course_id).order_by("-pk"))
    for assignment, count in behind:
        count.store(assignment.pk)
    if behind:
        # While this job waits, the sweep asks for no other.
        rested = timezone.now() + timedelta(seconds=REST_PER_SECOND_COUNTED * (time.monotonic() - began))
        jobs.enqueue(recount_course, course_id, priority=PRIORITY, run_after=rested, course_id=course_id)
