"""What other pages show of the comment flags."""

from typing import Any

from django import template
from django.db.models import Count, Q

from consensus_grading.comments import DIMENSIONS
from consensus_grading.comments.charts import rater_chart
from consensus_grading.comments.reasons import Reason
from peer_review.domain.flags.display import Pasted, ShownFlag, shown, with_details
from peer_review.models import Assignment, Rater, Submission
from peer_review.models.flags import Analysis, Flag, LanguageProfile

register = template.Library()

MAX_ON_A_SUBMISSION = 20


@register.simple_tag
def open_flags(assignment: Assignment) -> dict[str, Any]:
    counts = (
        Flag.objects.filter(assignment=assignment)
        .open()
        .aggregate(
            others=Count("pk", filter=~Q(reason=Reason.REPORTED)),
            reported=Count("pk", filter=Q(reason=Reason.REPORTED)),
            insulting=Count("pk", filter=Q(reason=Reason.INSULTING)),
        )
    )
    return counts | {"analysis": Analysis.objects.filter(assignment=assignment).defer("summary").first()}


@register.simple_tag
def flags_on(submission: Submission) -> list[ShownFlag]:
    flags = with_details(Flag.objects.filter(review__submission=submission)).order_by("-priority", "pk")
    return shown(submission.assignment.course, flags[:MAX_ON_A_SUBMISSION])


@register.simple_tag
def automatic_reasons(cards: list[ShownFlag | Pasted]) -> list[Reason]:
    found = {reason for card in cards for reason in card.reasons} - {Reason.REPORTED}
    return [reason for reason in Reason if reason in found]


@register.simple_tag
def language_profile(assignment: Assignment, person: Rater) -> dict[str, Any] | None:
    profiles = LanguageProfile.objects.filter(assignment=assignment, rater=person)
    row = profiles.values_list("comments", *DIMENSIONS).first()
    return {"comments": row[0], "chart": rater_chart(row[1:])} if row else None
