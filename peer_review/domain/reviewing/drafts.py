"""Text that is not handed in yet. Each tab keeps its own, so that none writes over another's."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from peer_review.domain.people.erased import refuse_if_erased
from peer_review.models import Assignment, Rater, Review, Submission
from peer_review.models.reviewing import Draft

MAX_DRAFTS = 10

Values = dict[str, str]


def version_of(draft: Draft) -> str:
    return draft.saved_at.isoformat()


@dataclass(frozen=True)
class Drafts:
    """One person's drafts of one review, of their staff grade for the work `assessed`, or else of their own work."""

    assignment: Assignment
    student: Rater
    review: Review | None = None
    assessed: Submission | None = None

    def newest_first(self) -> QuerySet[Draft]:
        return Draft.objects.filter(**vars(self)).order_by("-saved_at")

    def _of_tab(self, tab: str, started_from: str) -> QuerySet[Draft]:
        """The tab's own draft, and the one that it was opened with unless that has changed since."""
        unchanged = [draft.pk for draft in self.newest_first().only("saved_at") if version_of(draft) == started_from]
        return self.newest_first().filter(Q(tab=tab) | Q(pk__in=unchanged))

    @transaction.atomic
    def save(self, values: Values, tab: str, started_from: str = "") -> None:
        # A save and a double click can arrive together, and must make one draft.
        Rater.objects.select_for_update(no_key=True).values_list("pk").get(pk=self.student.pk)
        refuse_if_erased(self.student.pk)
        if not self._of_tab(tab, started_from).update(values=values, tab=tab, saved_at=timezone.now()):
            Draft.objects.create(**vars(self), tab=tab, values=values)
            Draft.objects.filter(pk__in=list(self.newest_first().values_list("pk", flat=True)[MAX_DRAFTS:])).delete()

    def discard(self, tab: str) -> None:
        self._of_tab(tab, "").delete()
