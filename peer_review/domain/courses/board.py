"""A course's assignments for staff, grouped so that those which need someone come first."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _

from peer_review.domain.assignments.phases import Phase, Status
from peer_review.domain.courses.attention import Attention, Item


class Group(models.TextChoices):
    WAITING = "waiting", _("Needs your attention")
    RUNNING = "running", _("Under way")
    COMING = "coming", _("Coming up")
    FINISHED = "finished", _("Finished")


@dataclass(frozen=True)
class Row:
    status: Status
    items: list[Item]
    behind: list[Item]

    @property
    def group(self) -> Group:
        # Flags hold nothing up, and nearly every assignment keeps a few.
        if self.status.has_failed or self.status.releasable or any(item.kind != "flags" for item in self.items):
            return Group.WAITING
        if self.status.phase in (Phase.BLANK, Phase.UPCOMING, Phase.LISTING):
            return Group.COMING
        return Group.FINISHED if self.status.is_finished else Group.RUNNING


def _applies(item: Item, status: Status) -> bool:
    """A very large course's counts can be older than what staff have just done. Its status never is."""
    still = {
        "ready": status.has.ready,
        "undecided": status.has.undecided,
        "checks": not (status.has.spot_checks or status.assignment.released_at),
    }
    return item.assignment == status.assignment and still.get(item.kind, True)


def board(statuses: list[Status], attention: Attention) -> list[tuple[Group, list[Row]]]:
    """Within a group the nearest deadline comes first, and the rest keep their order."""

    def row(status: Status) -> Row:
        lists = (attention.items, attention.behind)
        return Row(status, *([item for item in items if _applies(item, status)] for items in lists))

    rows = [row(status) for status in sorted(statuses, key=lambda status: (status.due is None, status.due or 0))]
    return [(group, members) for group in Group if (members := [row for row in rows if row.group == group])]
