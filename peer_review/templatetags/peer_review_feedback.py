"""What the core pages show of appeals, reviewing grades, enrolment and mail."""

from typing import Any

from django import template
from django.db.models import Count, Q

from peer_review.domain.enrolment import places
from peer_review.domain.feedback.attention import attention_for
from peer_review.domain.final_grades import final_grades
from peer_review.domain.lti.identity import has_subject
from peer_review.domain.notices.outbox import can_send_mail, sends_mail
from peer_review.models import Assignment, Grade, Rater
from peer_review.models.feedback import Appeal, Policy, Report

register = template.Library()

register.simple_tag(attention_for)
register.simple_tag(can_send_mail)
register.simple_tag(sends_mail)
register.filter(places.claimed_address)


@register.simple_tag
def policy_of(assignment: Assignment) -> Policy:
    return Policy.of(assignment)


@register.simple_tag
def requests_in(assignment: Assignment) -> dict[str, dict[str, int]]:
    """How many `appeals` and `reports` there are in `all`, and how many are `open`."""
    appeals = Appeal.objects.filter(submission__assignment=assignment)
    reports = Report.objects.filter(review__assignment=assignment)
    return {
        "appeals": appeals.aggregate(all=Count("pk"), open=Count("pk", filter=Q(answered_at=None))),
        "reports": reports.aggregate(all=Count("pk"), open=Count("pk", filter=Q(state=Report.State.OPEN))),
    }


@register.simple_tag
def with_reviewing(grade: Grade, person: Rater) -> dict[str, Any] | None:
    """The person's row of the final grades, if it rests on this grade and has a reviewing part."""
    rows = final_grades(grade.assignment, [person.pk]).filter(grade_id=grade.pk).drop_nulls("reviewing")
    return rows.row(0, named=True) if rows.height else None


@register.simple_tag
def could_use_account(person: Rater | None) -> bool:
    """Someone who comes from an LMS has a way in already."""
    return person is not None and not person.user_id and Rater.objects.filter(~has_subject(), pk=person.pk).exists()
