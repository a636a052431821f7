"""Keeping, and reading back, what a run says about its raters and its class."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import polars as pl
from django.db.models import TextField
from django.db.models.functions import Cast

from peer_review.db.bulk import read_frame, write_frame
from peer_review.models import Assignment, RaterResult

if TYPE_CHECKING:
    from consensus_grading import Consensus

COLUMNS = ("ratings", "bias", "bias_low", "bias_high", "competence")
MAX_SURPRISING = 50


@dataclass(frozen=True)
class Reports:
    raters: pl.DataFrame
    summary: dict[str, Any]


def prepare_reports(assignment: Assignment, consensus: "Consensus") -> Reports:
    from consensus_grading.consensus.diagnostics import class_report, rater_report, surprising_ratings
    from consensus_grading.report.charts.series import MAX_ROWS, evenly
    from consensus_grading.report.raters import note_counts

    report, surprising = rater_report(consensus, assignment.pk), surprising_ratings(consensus, assignment.pk)
    charted = report.sort("bias", "rater")[evenly(len(report), MAX_ROWS)]
    # All that the report's page needs of the whole class, so that its cost does not grow with the class.
    summary = {
        "class": asdict(class_report(consensus, assignment.pk)),
        "notes": note_counts(report),
        "charted": charted["rater"].to_list(),
        "surprising": surprising.select("submission", "rater", "score", "expected").head(MAX_SURPRISING).to_dicts(),
        "surprising_count": len(surprising),
    }
    raters = report.select(
        *COLUMNS,
        rater_id="rater",
        label=pl.col("label").fill_null(""),
        details=pl.struct(pl.exclude("rater", "label", *COLUMNS)).struct.json_encode(),
    )
    return Reports(raters, summary)


def store_reports(assignment: Assignment, reports: Reports | None) -> None:
    RaterResult.objects.filter(assignment=assignment).delete()
    if reports:
        # Someone may have been merged or erased during the fit.
        present = read_frame(assignment.course.raters.all(), rater_id=("pk", pl.Int64))
        write_frame(RaterResult, reports.raters.join(present, "rater_id"), assignment_id=assignment.pk)


def rater_table(assignment: Assignment) -> pl.DataFrame:
    """The whole stored report, with the course's own ids and names."""
    from consensus_grading.consensus.diagnostics.raters import COLUMNS as REPORT_COLUMNS

    table = read_frame(
        assignment.rater_results.annotate(text=Cast("details", TextField())),
        rater=("rater__external_id", pl.String),
        name=("rater__name", pl.String),
        label=("label", pl.String),
        details=("text", pl.String),
        **{name: (name, pl.Int64 if name == "ratings" else pl.Float64) for name in COLUMNS},
    )
    if table.is_empty():
        return pl.DataFrame(schema=["name", *REPORT_COLUMNS])
    details = table["details"].str.json_decode(infer_schema_length=None).struct.unnest()
    return table.hstack(details).select("name", *REPORT_COLUMNS).sort("rater")
