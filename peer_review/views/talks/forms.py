"""Setting talks up, and listing their speakers."""

import re

from django.utils.translation import gettext_lazy as _

from peer_review.domain.talks.programme import Entry
from peer_review.models.reviewing import NO_DEADLINES
from peer_review.views.forms import Form
from peer_review.views.reviewing.fields import TextArea
from peer_review.views.reviewing.plan_forms import DEADLINE_FIELDS, PlanForm

# Nobody is allotted a number of talks. Plan's highest keeps it from holding down the fewest ratings for a grade.
REVIEWS_EACH = 20


class TalksForm(PlanForm):
    heading = _("New talks or posters")
    lead = _(
        "Nothing is handed in. You list the speakers next, and show a code that the audience scans to rate each talk "
        "or poster."
    )
    without = (
        *DEADLINE_FIELDS,
        *("opens_at", "accepts_text", "accepts_link", "accepts_files"),
        *("reviews_each", "revises", "early_feedback", "self_assessment"),
    )
    fixed = {**NO_DEADLINES, "reviews_each": REVIEWS_EACH}
    # Typing on a phone would take the audience's eyes off the next talk.
    defaults = {"comment_required": False}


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
