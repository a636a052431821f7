"""Recording what an import changed.

An import keeps these sets of keys: the submissions that it `named`; the `submissions`, `authorships` and `reviews`
that it made; the reviews that it `finished`; and the staff grades that it `voided`.
"""

from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db.models import Max, Q, QuerySet

from peer_review.db.bulk import read_frame
from peer_review.models import Assignment, AuditEntry, Authorship, Submission
from peer_review.models.import_history import Import

Keys = pl.Series | list[int]
SPANS_PER_QUERY = 200


@dataclass(frozen=True)
class Start:
    """The last keys before an import. Keys only rise, so under an assignment's lock its rows above these are new."""

    submission: int
    authorship: int
    record: int

    @classmethod
    def now(cls) -> "Start":
        return cls(
            *(model.objects.aggregate(last=Max("pk"))["last"] or 0 for model in (Submission, Authorship, Import))
        )

    def made(self, assignment: Assignment) -> dict[str, Keys]:
        # Without the assignment in the query, the database reads only the new rows.
        tables = {
            "submissions": (Submission.objects.filter(pk__gt=self.submission), "assignment_id"),
            "authorships": (Authorship.objects.filter(pk__gt=self.authorship), "submission__assignment_id"),
        }
        return {
            name: read_frame(rows, key=("pk", pl.Int64), owner=(owner, pl.Int64)).filter(owner=assignment.pk)["key"]
            for name, (rows, owner) in tables.items()
        }


def record_import(assignment: Assignment, entry: AuditEntry, *, of_staff_grades: bool = False, **keys: Keys) -> Import:
    spans = {name: _spans(values) for name, values in keys.items() if len(values)}
    return Import.objects.create(assignment=assignment, entry=entry, of_staff_grades=of_staff_grades, keys=spans)


def _spans(keys: Keys) -> list[tuple[int, int]]:
    """Rows that were made together have keys in a row, so a large import takes a few numbers."""
    key = pl.col("key")
    table = pl.Series("key", keys, pl.Int64).unique().sort().to_frame()
    runs = table.group_by(run=key - pl.int_range(pl.len()), maintain_order=True).agg(first=key.min(), last=key.max())
    return runs.select("first", "last").rows()


def names_any(done: Import, rows: QuerySet[Any], column: str) -> bool:
    """Whether one of the `rows` has, in its `column`, a submission that the import named."""
    spans = [Q(**{f"{column}__range": span}) for span in done.keys.get("named", [])]
    parts = (spans[start : start + SPANS_PER_QUERY] for start in range(0, len(spans), SPANS_PER_QUERY))
    return any(rows.filter(Q(*part, _connector=Q.OR)).exists() for part in parts)


def keys_of(done: Import, name: str) -> list[int]:
    return [key for first, last in done.keys.get(name, []) for key in range(first, last + 1)]
