"""What the core pages show of a peer review."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import template
from django.db.models import QuerySet
from django.utils import timezone

from peer_review.domain.grades.shown import ShownGrade, shown_grade
from peer_review.domain.reviewing.class_counts import class_counts
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.progress import (
    open_reports,
)
from peer_review.domain.reviewing.steps import Agenda
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.models import Assignment, Criterion, Rater
from peer_review.models.reviewing import Plan
from peer_review.views.assignments.instructions import formatted, formatted_line

register = template.Library()
register.filter(formatted)
register.filter(formatted_line)


@dataclass(frozen=True)
class HomeEntry:
    assignment: Assignment
    agenda: Agenda | None
    shown: ShownGrade


@register.simple_tag
def student_agenda(assignments: QuerySet[Assignment], student: Rater) -> dict[str, list[HomeEntry]]:
    """What there is `to_do`, the most urgent first, what is `graded`, the newest first, and the `rest`."""
    now = timezone.now()
    to_do: list[tuple[bool, datetime, int, HomeEntry]] = []
    graded, rest = [], []
    for assignment in assignments.select_related("plan"):
        plan = plan_of(assignment)
        agenda = agenda_for(plan, student) if plan else None
        entry = HomeEntry(assignment, agenda, shown_grade(assignment, student))
        if agenda and (agenda.has_something_to_do or agenda.has_unsent_work):
            to_do.append((not agenda.due, agenda.due or now, len(to_do), entry))
        elif entry.shown.is_released:
            graded.append(entry)
        else:
            rest.append(entry)
    graded.sort(key=lambda entry: entry.shown.released_at or now, reverse=True)
    return {"to_do": [entry for *_, entry in sorted(to_do)], "graded": graded, "rest": rest}


@register.simple_tag
def class_progress(plan: Plan) -> dict[str, Any]:
    counts = class_counts.latest(plan.assignment)
    return {**counts.value, "counted_at": counts.at, "reports": open_reports(plan.assignment).count()}


@register.simple_tag
def running_peer_reviews(person: Rater) -> QuerySet[Assignment]:
    running = Assignment.objects.filter(course=person.course_id, state=Assignment.State.OPEN, plan__isnull=False)
    return running.order_by("plan__submit_by", "pk")


@register.filter
def score_for(verdict: Verdict, line: Criterion) -> float | None:
    return verdict.scores.get(line)


@register.filter
def comment_on(verdict: Verdict, about: Criterion | None) -> str:
    return verdict.comments.get(about, "")
