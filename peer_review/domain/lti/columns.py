"""Finding the gradebook column that an assignment's grades go to."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from peer_review.clients.lti.services import COLUMNS, column_scope, services
from peer_review.clients.lti.transport import ServiceError
from peer_review.domain.lti.keys import signing_key
from peer_review.domain.lti.questions import ask
from peer_review.models import Assignment
from peer_review.models.lti import LtiColumn, LtiContext, LtiDelivery, LtiPlatform, Problem, Question


def score_range(assignment: Assignment) -> tuple[float, float]:
    """What a gradebook counts as nothing, and as full marks. It takes no score below zero."""
    return min(assignment.low, 0), assignment.high


def line_item(assignment: Assignment) -> dict[str, Any]:
    low, high = score_range(assignment)
    return {
        # Open edX takes no longer label.
        "label": assignment.title[:100],
        "scoreMaximum": int(high - low) if float(high - low).is_integer() else high - low,
        "resourceId": f"peer-review-{assignment.pk}",
        "tag": str(assignment.pk),
    }


def activity_item(assignment: Assignment, platform: LtiPlatform) -> dict[str, Any]:
    """Moodle's activity form takes only a whole maximum up to 100. Scores are scaled to whatever it holds."""
    item = line_item(assignment)
    return item | {"scoreMaximum": 100} if platform.is_moodle and item["scoreMaximum"] not in range(1, 101) else item


@transaction.atomic
def attach(context: LtiContext, assignment: Assignment, url: str) -> None:
    """A column takes the grades of one assignment."""
    column, _created = context.columns.get_or_create(url=url, defaults={"assignment": assignment})
    former = column.assignment
    if former == assignment:
        return
    # The former assignment's grades stay in the LMS until this one's replace them, and staff are told so.
    withdraw(column.deliveries.all())
    context.columns.filter(pk=column.pk).update(assignment=assignment, failures_in_a_row=0)
    if not former.lti_columns.exists():
        ask(former, Question.MOVED)


def withdraw(deliveries: QuerySet[LtiDelivery]) -> None:
    """Platforms differ too much on erasing a grade, so those that were posted are listed for staff to remove."""
    deliveries.filter(stamp=None).delete()
    deliveries.update(state=LtiDelivery.State.WITHDRAWN, problem="", detail="", retry_at=None)


def gradebooks(course_id: int) -> QuerySet[LtiContext]:
    return LtiContext.objects.filter(course_id=course_id, platform__active=True).select_related("platform")


def may_add(context: LtiContext, assignment: Assignment) -> bool:
    """Open edX stores the scores of a column that belongs to no component, but never shows them."""
    linked = not context.platform.is_open_edx or context.links.filter(assignment=assignment).exists()
    return bool(context.columns_url) and COLUMNS in context.scopes and linked


def find_or_add(assignment: Assignment) -> None:
    """Deep linking may have made a column that nobody has launched from yet, so look before adding one."""
    contexts = [one for one in gradebooks(assignment.course_id) if one.columns_url and column_scope(one.scopes)]
    item, failure = line_item(assignment), ServiceError(Problem.NO_COLUMN)
    # The column that was made for this assignment may since have been given to another.
    others = LtiColumn.objects.filter(context__course=assignment.course_id).exclude(assignment=assignment)
    taken = set(others.values_list("url", flat=True))
    for context in contexts:
        try:
            with services(context.platform, signing_key()) as platform:
                url = platform.find_column(context.columns_url, context.scopes, item["resourceId"], taken)
                if not url and may_add(context, assignment):
                    link = context.links.filter(assignment=assignment).first() if context.platform.is_open_edx else None
                    tie = {"resourceLinkId": link.external_id} if link else {}
                    url = platform.add_column(context.columns_url, item | tie)
        except ServiceError as error:
            failure = error
            continue
        if url:
            return attach(context, assignment, url)
    raise failure
