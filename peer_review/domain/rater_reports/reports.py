"""Keeping, and reading back, what a run says about its raters and its class."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from peer_review.db.bulk import delete_matching, read_frame, read_matching, stream_frame, write_frame
from peer_review.domain.spot_checks.accuracy import summarise_checks
from peer_review.models import Assignment, Criterion, Rater, RaterResult, Rating, Review
from peer_review.models.rater_reports import DETAILS

if TYPE_CHECKING:
    from consensus_grading import Consensus

FIGURES = ("ratings", "bias", "bias_low", "bias_high", "competence")
WORDS = ("label", "why_no_label")
KINDS: dict[str, Any] = {
    **dict.fromkeys((*FIGURES, "label", *DETAILS), pl.Float64),
    **dict.fromkeys(("ratings", "surprising", "course_ratings"), pl.Int64),
    **dict.fromkeys(("erratic", "same_score", "changed"), pl.Boolean),
    **dict.fromkeys(WORDS, pl.String),
}
COLUMNS = {name: (name, kind) for name, kind in KINDS.items()}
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
        "penalised": consensus.estimate.penalised,
        **summarise_checks(assignment, consensus),
    }
    # Further digits would mean nothing, and take longer to write and read.
    raters = report.select(*KINDS, rater_id="rater").with_columns(
        pl.selectors.float().exclude(FIGURES).round(6).fill_nan(None), pl.col(WORDS).fill_null("")
    )
    return Reports(raters, summary)


def store_reports(assignment: Assignment, reports: Reports | None) -> None:
    """Write the rows that a reader could tell from the stored ones."""
    if reports is None:
        assignment.rater_results.all().delete()
        return
    stored = stream_frame(
        assignment.rater_results.all(), key=("pk", pl.Int64), rater_id=("rater_id", pl.Int64), **COLUMNS
    )
    delete_matching(RaterResult.objects.all(), stored.join(reports.raters, "rater_id", "anti")["key"])

    def same(name: str) -> pl.Expr:
        new, old = pl.col(name), pl.col(f"{name}_old")
        near = (new - old).abs() < 0.5 * 10**-assignment.decimals if KINDS[name] == pl.Float64 else False
        return new.eq_missing(old) | near

    unchanged = reports.raters.join(stored, "rater_id", suffix="_old").filter(*map(same, KINDS))
    changed = reports.raters.join(unchanged, "rater_id", "anti")
    # Someone may have been merged or erased during the fit.
    new = changed.join(stored, "rater_id", "anti").select("rater_id")
    present = read_matching(Rater.objects.all(), "pk", new["rater_id"], rater_id=("pk", pl.Int64))
    changed = changed.join(new.join(present, "rater_id", "anti"), "rater_id", "anti").sort("rater_id")
    write_frame(RaterResult, changed, update_on=["assignment_id", "rater_id"], assignment_id=assignment.pk)


def rater_table(assignment: Assignment) -> pl.DataFrame:
    """The whole stored report, with the course's own ids and names."""
    people = {"name": ("rater__name", pl.String), "rater": ("rater__external_id", pl.String)}
    table = stream_frame(assignment.rater_results.all(), **people, **COLUMNS)
    return table.with_columns(pl.col("why_no_label").replace("", None)).sort("rater")


def bias_by_criterion(assignment: Assignment, person: Rater) -> list[tuple[Criterion, dict[str, Any]]]:
    """Nothing for a rubric of one criterion."""
    from consensus_grading.consensus.diagnostics import criterion_bias

    rubric = list(assignment.criteria.all())
    if len(rubric) < 2:
        return []
    counted = assignment.reviews.filter(kind=Review.Kind.PEER, state=Review.State.SUBMITTED)
    reviews = counted.filter(submission__in=counted.filter(rater=person).values("submission"))
    scores = read_frame(
        Rating.objects.filter(review__in=reviews),
        submission=("review__submission_id", pl.Int64),
        rater=("review__rater_id", pl.Int64),
        criterion=("criterion_id", pl.Int64),
        score=("score", pl.Float64),
    )
    own = criterion_bias(scores.with_columns(assignment=assignment.pk)).filter(rater=person.pk)
    rows = {row["criterion"]: row for row in own.iter_rows(named=True)}
    return [(line, rows[line.pk]) for line in rubric if line.pk in rows]
