"""An assignment's rules for appeals, the reviewing grade and mail."""

from django.db import transaction

from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.reviewing_grades.scoring import request_scoring
from peer_review.domain.validation import change
from peer_review.models import Actor, Assignment
from peer_review.models.assignments import Policy


@transaction.atomic
def update_policy(assignment: Assignment, *, by: Actor, **rules: int | bool) -> None:
    """It moves no released grade, and changes no promise made to a student who has appealed."""
    lock_assignment(assignment)
    change(Policy.of(assignment), {**rules, "scored_run": None})
    assignment.revision += 1
    assignment.save(update_fields=["revision"])
    audit.record("change_policy", assignment, by, rules=rules)
    refresh_pending(assignment)
    request_scoring(assignment)
