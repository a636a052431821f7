"""What pages show of a rater's results."""

from django import template

from peer_review.models import Rater, RaterResult

register = template.Library()


@register.filter
def notes(result: RaterResult) -> list[str]:
    from consensus_grading.report.raters import rater_notes

    return rater_notes(result.details | {"label": result.label})


@register.filter
def why_no_label(result: RaterResult) -> str:
    from consensus_grading.report import raters

    return raters.why_no_label(result.details)


@register.simple_tag
def rater_results(person: Rater) -> list[RaterResult]:
    return list(person.results.select_related("assignment").order_by("assignment_id"))
