"""A request that was let in just before its sender was erased must not store their words afterwards."""

from django.core.exceptions import PermissionDenied

from peer_review.models import Rater
from peer_review.models.base import ERASED


def refuse_if_erased(person_id: int | None) -> None:
    """Call it under a lock that an erasure takes too."""
    if person_id and Rater.objects.filter(pk=person_id, external_id__startswith=ERASED, active=False).exists():
        raise PermissionDenied
