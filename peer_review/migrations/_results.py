"""Steps that make a run's rows quicker to rewrite."""

from typing import Any

from django.db import models
from django.db.models import Case, Q, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce

NUMBERS = (
    *("observed_average", "others_average", "fair_average", "gap", "misfit", "agreement", "distance", "lowest"),
    *("highest", "scale_use", "top_share", "change", "course_gap", "surprising", "course_ratings"),
)


def spread_rater_details(apps: Any, editor: Any) -> None:
    """Version 0.1.0 kept these as JSON, and had no `course_gap`, `course_ratings` or `why_no_label`."""

    def text(name: str) -> Case:
        # SQLite would give JSON's null as a word.
        return Case(When(Q(**{f"details__{name}": None}), then=None), default=KT(f"details__{name}"))

    apps.get_model("peer_review", "RaterResult").objects.using(editor.connection.alias).update(
        **{name: Cast(text(name), models.FloatField()) for name in NUMBERS},
        **{
            name: Case(When(Q(**{f"details__{name}": True}), then=True), default=False)
            for name in ("erratic", "same_score", "changed")
        },
        why_no_label=Coalesce(text("why_no_label"), Value(""), output_field=models.TextField()),
    )


def leave_room_for_pending_grades(_apps: Any, editor: Any) -> None:
    """A run rewrites nearly every row. PostgreSQL leaves the indexes alone if the new one fits beside the old."""
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER TABLE peer_review_studentgrade SET (fillfactor = 45)")
