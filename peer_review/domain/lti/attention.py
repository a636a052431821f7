"""What a course's staff should know about its gradebook."""

from collections.abc import Iterator

from django.db.models import Count, Exists, OuterRef, QuerySet

from peer_review.models.lti import LtiColumn, LtiContext, LtiDelivery, LtiPassback, Problem

State = LtiDelivery.State
# The most pressing first.
KINDS = ("lms_blocked", "lms_undelivered", "lms_leftover", "lms_question")


def troubled() -> QuerySet[LtiDelivery]:
    return LtiDelivery.objects.filter(state__in=(State.WAITING, State.FAILED)).exclude(problem="")


def matters_in(course_id: int) -> Iterator[tuple[str, int, int]]:
    """A kind, an assignment's key and a count."""
    if not LtiContext.objects.filter(course=course_id).exists():
        return
    settings = LtiPassback.objects.filter(assignment__course=course_id)
    released = settings.filter(assignment__released_at__isnull=False, paused=False)
    for setting in released.annotate(has_column=Exists(LtiColumn.objects.filter(assignment=OuterRef("assignment")))):
        if setting.question or (setting.problem and not setting.has_column):
            yield "lms_question" if setting.question else "lms_blocked", setting.assignment_id, 1
    # A grade that staff set by hand in the LMS, or that of a student who has left, needs nothing done.
    undelivered = troubled().filter(rater__active=True).exclude(problem=Problem.OVERRIDDEN)
    undelivered = undelivered.exclude(column__assignment__in=settings.filter(paused=True).values("assignment"))
    leftover = LtiDelivery.objects.filter(state=State.WITHDRAWN)
    for kind, rows in (("lms_undelivered", undelivered), ("lms_leftover", leftover)):
        counts = rows.filter(column__context__course=course_id).values_list("column__assignment").annotate(Count("pk"))
        yield from ((kind, key, count) for key, count in counts)
