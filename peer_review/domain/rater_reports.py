"""Keeping what a run says about its raters and its class."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from peer_review.models import Assignment, RaterResult
from peer_review.models.bulk import read_frame, write_frame

if TYPE_CHECKING:
    from consensus_grading import Consensus

COLUMNS = ("ratings", "bias", "bias_low", "bias_high", "competence")


@dataclass(frozen=True)
class Reports:
    raters: pl.DataFrame
    summary: dict[str, Any]


def prepare_reports(assignment: Assignment, consensus: "Consensus") -> Reports:
    from consensus_grading.consensus.diagnostics import class_report, rater_report

    raters = rater_report(consensus, assignment.pk).select(
        *COLUMNS,
        rater_id="rater",
        label=pl.col("label").fill_null(""),
        details=pl.struct(pl.exclude("rater", "label", *COLUMNS)).struct.json_encode(),
    )
    return Reports(raters, {"class": asdict(class_report(consensus, assignment.pk))})


def store_reports(assignment: Assignment, reports: Reports | None) -> None:
    RaterResult.objects.filter(assignment=assignment).delete()
    if reports:
        # Someone may have been merged or erased during the fit.
        present = read_frame(assignment.course.raters.all(), rater_id=("pk", pl.Int64))
        write_frame(RaterResult, reports.raters.join(present, "rater_id"), assignment_id=assignment.pk)
