"""Who is told of a release, or of feedback that needs none."""

from peer_review.domain.mail.outbox import notify
from peer_review.models import Assignment, AuditEntry, Rater, Review, Role
from peer_review.models.appeals import Appeal
from peer_review.models.mail import Notice


def announce_feedback(assignment: Assignment) -> None:
    reviewed = assignment.reviews.filter(kind=Review.Kind.PEER, state=Review.State.SUBMITTED).values("submission")
    notify(assignment, Rater.objects.filter(submissions__in=reviewed), Notice.Kind.FEEDBACK_READY, assignment.pk)


def announce_release(entry_id: int) -> None:
    entry = AuditEntry.objects.select_related("assignment").filter(pk=entry_id).first()
    if entry is None or entry.assignment is None:
        return
    # The answer to an appeal has a mail of its own.
    if Appeal.objects.filter(
        submission=entry.submission_id, created_at__lte=entry.created_at, answered_at__gte=entry.created_at
    ).exists():
        return
    for kind, versions in (
        (Notice.Kind.RELEASED, entry.student_versions.filter(first=True)),
        (Notice.Kind.CHANGED, entry.student_versions.filter(first=False)),
    ):
        authors = Rater.objects.filter(pk__in=versions.values("grade__rater"), role=Role.STUDENT)
        notify(entry.assignment, authors, kind, entry.pk)
