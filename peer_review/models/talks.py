"""A talk or a poster is a submission that the audience rates while it is open."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from peer_review.models.base import ERASED, one_of
from peer_review.models.ratings import Submission

# Its `Plan.kind`.
TALKS = "talks"


class TalkState(models.TextChoices):
    WAITING = "waiting", _("Not open yet")
    OPEN = "open", _("Open")
    CLOSED = "closed", _("Closed")


class Talk(models.Model):
    """Its speakers are the submission's authors. Its title is the submission's id, so every page and file shows it."""

    State = TalkState

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="talk")
    has_title = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)

    class Meta:
        ordering = ["id"]
        constraints = [one_of("talk_state", "state", TalkState)]

    def __str__(self) -> str:
        return self.title or self.speakers or self.submission.external_id

    @property
    def title(self) -> str:
        name = self.submission.external_id
        return name if self.has_title and not name.startswith(ERASED) else ""

    @property
    def speakers(self) -> str:
        return ", ".join(map(str, sorted(self.submission.authors.all(), key=lambda person: person.sort_name)))
