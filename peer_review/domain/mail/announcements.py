"""Who is told of a release."""

from peer_review.domain.mail.outbox import notify
from peer_review.models import AuditEntry, Rater, Role
from peer_review.models.appeals import Appeal
from peer_review.models.mail import Notice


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
        (Notice.Kind.RELEASED, entry.versions.filter(version=1)),
        (Notice.Kind.CHANGED, entry.versions.filter(version__gt=1)),
    ):
        authors = Rater.objects.filter(pk__in=versions.values("grade__submission__authors"), role=Role.STUDENT)
        notify(entry.assignment, authors, kind, entry.pk)
