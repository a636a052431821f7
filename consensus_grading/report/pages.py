"""The stand-alone HTML pages. Each is one file that loads nothing else."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import jinja2
import polars as pl

from consensus_grading import Consensus
from consensus_grading.consensus import diagnostics
from consensus_grading.consensus.diagnostics.reviews import within
from consensus_grading.consensus.paper import Fit, comparison_table
from consensus_grading.consensus.paper.fit import penalty_notice
from consensus_grading.report import charts, models
from consensus_grading.report import raters as rater_text

if TYPE_CHECKING:
    from consensus_grading.comments import CommentReport

# A page stays quick to open. The CSV files beside it hold every row.
MAX_ROWS = 500
MAX_ASSIGNMENTS = 40
MAX_FLAGS = 200
MAX_PASTED_LISTED = 12
MAX_TRENDS = 6


def _figure(value: float | None, decimals: int = 1, sign: str = "") -> str:
    return "–" if value is None else f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def render(template: str, span: float = 100, **context: Any) -> str:
    """`span` is the narrowest scale on the page, which sets the decimals of the `points` filter."""
    loader = jinja2.PackageLoader("consensus_grading.report")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["figure"] = _figure
    environment.filters["points"] = lambda value, sign="": _figure(value, rater_text.decimals_for(span), sign)
    return environment.get_template(template).render(context)


def grading_page(consensus: Consensus, raters: pl.DataFrame, comments: "CommentReport | None") -> str:
    """`raters` is the course's rater report."""
    assignments = consensus.assignments.head(MAX_ASSIGNMENTS)
    classes = diagnostics.class_reports(consensus, assignments["assignment"])
    names, labelled = raters["rater"].to_list(), raters["label"].is_not_null()
    noted = pl.col("label").is_not_null() | pl.any_horizontal("erratic", "same_score", "changed")
    surprising = diagnostics.surprising_ratings(consensus)
    return render(
        "grading.html",
        consensus.assignments.select((pl.col("high") - pl.col("low")).min()).item(),
        consensus=consensus,
        several=len(consensus.assignments) > 1,
        assignments=[
            _assignment(consensus, row, report) for row, report in zip(assignments.to_dicts(), classes, strict=True)
        ],
        rater_count=len(raters),
        rater_totals=rater_text.note_counts(raters),
        note_names=rater_text.note_names(),
        raters=raters.sort(~noted, -pl.col("bias").abs(), "rater").head(MAX_ROWS).to_dicts(),
        rater_notes=rater_text.rater_notes,
        why_no_label=rater_text.why_no_label,
        bias_chart=rater_text.bias_chart(names, raters["bias"], raters["bias_low"], raters["bias_high"], labelled),
        competence_chart=rater_text.competence_chart(names, raters["bias"], raters["competence"], labelled),
        trend_chart=_trend_chart(consensus, raters),
        surprising=surprising.head(MAX_FLAGS).to_dicts(),
        surprising_count=len(surprising),
        comments=comments,
        language_charts=_language_charts(comments),
        flags=[] if comments is None else _flag_cards(comments.flags),
        glossary=rater_text.glossary(),
    )


def _flag_cards(flags: pl.DataFrame) -> list[dict[str, Any]]:
    """A reviewer's pasted comments share the card of the first. It stands for `count` flags, and lists `copies`."""
    card = pl.when(pl.col("reason") == "pasted").then(pl.col("row").min().over("reason", "rater")).otherwise("row")
    copies = pl.struct("assignment", "submission", "comment").head(MAX_PASTED_LISTED)
    cards = flags.with_row_index("row").group_by(card.alias("card"), maintain_order=True)
    return cards.agg(pl.all().first(), count=pl.len(), copies=copies).head(MAX_FLAGS).to_dicts()


def _assignment(consensus: Consensus, row: dict[str, Any], report: diagnostics.ClassReport) -> dict[str, Any]:
    grades = consensus.grades.filter(within(row["assignment"])).with_columns(change=pl.col("grade") - pl.col("mean"))
    scale = row["low"], row["high"]
    return row | {
        "report": report,
        "findings": rater_text.class_findings(report),
        "count": len(grades),
        "grades": grades.sort(-pl.col("change").abs(), "submission", nulls_last=True).head(MAX_ROWS).to_dicts(),
        "spread_chart": charts.histogram(
            grades["grade"], title="How the grades are spread", x_label="Grade", y_label="Submissions", limits=scale
        ),
        "change_chart": charts.scatter(
            grades["mean"],
            grades["grade"],
            title="Each grade beside its peer average",
            x_label="Peer average",
            y_label="Grade",
            labels=grades["submission"].to_list(),
            highlight=grades["checked"],
            highlight_label="Graded by staff",
            diagonal=True,
        ),
    }


def _trend_chart(consensus: Consensus, raters: pl.DataFrame) -> str:
    changed = raters.filter("changed").sort(-pl.col("change"), "rater")["rater"].head(MAX_TRENDS)
    if changed.is_empty():
        return ""
    trend, steps = diagnostics.rater_trend(consensus), consensus.assignments.select("assignment")
    series = {
        f"Reviewer {rater}": steps.join(
            trend.filter(rater=pl.lit(rater)), on="assignment", how="left", maintain_order="left"
        )["gap"]
        for rater in changed
    }
    names = [str(name) for name in steps["assignment"]]
    title = "Reviewers who changed between assignments"
    return charts.lines(names, series, title=title, y_label="Points above the others", reference=0, name_single=True)


def _language_charts(comments: "CommentReport | None") -> dict[str, str]:
    if comments is None or not comments.overview["groups"]:
        return {}
    from consensus_grading.comments.charts import map_chart, profile_chart

    measure = "Score" if comments.findings.in_points else "Score, in per cent of the scale"
    return {
        "Kinds of language, by score": profile_chart(comments.overview, measure),
        "Map of the comments": map_chart(comments.overview),
    }


def models_page(fits: Sequence[Fit]) -> str:
    rows = [
        row
        | {
            "title": f"Bias: {fit.bias}" + ", with easiness" * fit.has_easiness,
            "charts": [] if fit.reason else models.model_charts(models.plot_values(fit)),
        }
        for fit, row in zip(fits, comparison_table(fits).to_dicts(), strict=True)
    ]
    rows.sort(key=lambda row: (row["aic"] is None, row["aic"] or 0))
    reasons = sorted({fit.reason for fit in fits} - {""})
    if any(fit.status == "penalised" for fit in fits):
        reasons.append(f"Where a model is marked as penalised, AIC is only a rough guide. {penalty_notice()}")
    return render(
        "models.html", fits[0].problem.data.span.min(), rows=rows, reasons=reasons, glossary=models.model_glossary()
    )
