"""How close a course's grades came to its own spot checks, each judged as if it had not been made."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import polars as pl
from django.db.models import OuterRef, Subquery

from peer_review.db.bulk import read_matching
from peer_review.models import Assignment, Authorship, Course, GradingRun

if TYPE_CHECKING:
    from consensus_grading import Consensus

STORED = {"submission": pl.Int64} | dict.fromkeys(("span", "staff", "grade", "low", "high", "mean"), pl.Float64)


@dataclass(frozen=True)
class Accuracy:
    """Each figure is a row of the library's `accuracy`, with the plain mean's error. Errors are shares of the scale."""

    whole: dict[str, Any] | None
    assignments: list[tuple[Assignment, dict[str, Any]]]
    sections: list[tuple[str, dict[str, Any]]]
    methods: set[str]
    untested: list[Assignment]  # Their last run is from before runs kept these figures.


def summarise_checks(assignment: Assignment, consensus: "Consensus") -> dict[str, Any]:
    """What a run keeps in its summary, so that no page has to fit anything."""
    from consensus_grading.consensus.diagnostics.checks import check_progress

    unseen = consensus.held_out.filter(assignment=assignment.pk).select(*STORED)
    return {
        "checking": asdict(check_progress(consensus, assignment.pk)),
        "held_out": unseen.with_columns(pl.col(pl.Float64).round(6)).rows(),
    }


def course_accuracy(course: Course) -> Accuracy:
    newest = GradingRun.objects.filter(assignment=OuterRef("pk"), state=GradingRun.State.DONE).order_by("-number")
    assignments = course.assignments.annotate(newest=Subquery(newest.values("pk")[:1])).order_by("created_at", "pk")
    by_run: dict[int, Assignment] = {assignment.newest: assignment for assignment in assignments if assignment.newest}
    runs = GradingRun.objects.filter(pk__in=by_run).values_list("pk", "method", "summary__checks", "summary__held_out")
    kept = {key: (method, checks, rows) for key, method, checks, rows in runs}
    tables = {key: pl.DataFrame(kept[key][2], STORED, orient="row") for key in by_run if kept[key][2]}
    untested = [by_run[key] for key in by_run if kept[key][1] and kept[key][2] is None]
    methods = {kept[key][0] for key in tables or kept}
    if not tables:
        return Accuracy(None, [], [], methods, untested)
    unseen = pl.concat(tables.values())
    each = [(by_run[key], _figures(table)) for key, table in tables.items()]
    return Accuracy(_figures(unseen), each, _by_section(unseen), methods, untested)


def _by_section(unseen: pl.DataFrame) -> list[tuple[str, dict[str, Any]]]:
    """A team's work counts in the section of each member."""
    columns = {"submission": ("submission_id", pl.Int64), "section": ("rater__section", pl.String)}
    sections = read_matching(Authorship.objects.all(), "submission", unseen["submission"], **columns).unique()
    table = unseen.join(sections, "submission", "left").with_columns(pl.col("section").fill_null("")).sort("section")
    if (table["section"] == "").all():
        return []
    return [(str(name), _figures(rows)) for (name,), rows in table.group_by("section", maintain_order=True)]


def _figures(unseen: pl.DataFrame) -> dict[str, Any]:
    from consensus_grading.consensus.diagnostics.evaluation import accuracy

    shares = unseen.with_columns(pl.exclude("submission", "section") / pl.col("span"))
    return accuracy(shares) | {
        "mean_error": accuracy(shares.with_columns(grade="mean"))["error"],
        "lean": shares.select((pl.col("grade") - pl.col("staff")).mean()).item(),
    }
