"""Give each figure of a rater's report a column, where version 0.1.0 kept them as JSON."""

from typing import Any

from django.db import models
from django.db.models import Case, Q, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

NUMBERS = (
    *("observed_average", "others_average", "fair_average", "gap", "misfit", "agreement", "distance", "lowest"),
    *("highest", "scale_use", "top_share", "change", "surprising"),
)


def spread_rater_details(tables: dict[str, Any]) -> None:
    def text(name: str) -> Case:
        # SQLite would give JSON's null as a word.
        return Case(When(Q(**{f"details__{name}": None}), then=None), default=KT(f"details__{name}"))

    tables["RaterResult"].update(
        **{name: Cast(text(name), models.FloatField()) for name in NUMBERS},
        **{
            name: Case(When(Q(**{f"details__{name}": True}), then=True), default=False)
            for name in ("erratic", "same_score", "changed")
        },
    )
