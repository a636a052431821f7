"""Setting talks up, and listing their speakers."""

import re
from typing import Any

from django.utils.translation import gettext_lazy as _

from peer_review.domain.talks.programme import Entry
from peer_review.views.forms import Form
from peer_review.views.reviewing.fields import TextArea
from peer_review.views.reviewing.setup import PlanForm

# Nobody is allotted a number of talks. Plan's highest keeps it from holding down the fewest ratings for a grade.
REVIEWS_EACH = 20


class TalksForm(PlanForm):
    submit_by = review_by = opens_at = reviews_each = revises = None  # type: ignore[assignment]
    accepts_text = accepts_link = accepts_files = accepts_late_work = None  # type: ignore[assignment]
    early_feedback = self_assessment = None  # type: ignore[assignment]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["closes_at"].help_text = _("Leave this empty to close it yourself.")
        if self.is_new and not self.initial.get("id"):
            # Typing on a phone would take the audience's eyes off the next talk.
            self.initial["comment_required"] = False

    def rules(self, *, only_changed: bool = False) -> dict[str, Any]:
        return super().rules(only_changed=only_changed) | ({} if only_changed else {"reviews_each": REVIEWS_EACH})


class SpeakersForm(Form):
    talks = TextArea(
        label=_("One talk on each line"),
        help_text=_(
            "Its speakers' ids, email addresses or names, with commas between. "
            "A title can go first, with a colon after it."
        ),
        rows=8,
        longest=200_000,
    )

    def entries(self) -> list[Entry]:
        lines = (line.rpartition(":") for line in self.cleaned_data["talks"].splitlines() if line.strip())
        return [
            Entry([name for part in re.split(r"[,;\t]", names) if (name := part.strip())], " ".join(title.split()))
            for title, _colon, names in lines
        ]
