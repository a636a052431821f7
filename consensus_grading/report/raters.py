"""The rater and class reports in words and charts, for the site and the stand-alone report alike."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from markupsafe import Markup
from numpy.typing import ArrayLike

from consensus_grading.consensus.diagnostics.classes import GOOD_RELIABILITY, ClassReport
from consensus_grading.report import charts
from consensus_grading.report.charts.canvas import decimal_mark
from consensus_grading.translation import gettext as _

FAIR_RELIABILITY = 0.6
# Past this, more reviews are no advice that a class could follow.
MAX_RATINGS_ADVISED = 12


def decimals_for(span: float) -> int:
    """Enough decimals to show a hundredth of a scale."""
    return max(1, math.ceil(-math.log10(span / 100) - 1e-9))


def note_names() -> dict[str, str]:
    """The labels that a rater can get. The first two are values of `label`, and the others are columns."""
    return {
        "harsh": _("Harsh"),
        "lenient": _("Lenient"),
        "erratic": _("Low competence"),
        "same_score": _("Same score for all"),
        "changed": _("Changed over time"),
    }


def rater_notes(rater: Mapping[str, Any]) -> list[str]:
    """The labels of one row of the rater report."""
    return [name for note, name in note_names().items() if rater["label"] == note or rater.get(note)]


def why_no_label(rater: Mapping[str, Any]) -> str:
    """For a row of the rater report whose bias looks as if it should have a label."""
    return {
        "small": _("No label: too small to matter"),
        "range": _("No label: the likely range includes 0"),
        "gaps": _("No label: their gaps from the other reviewers could be chance"),
    }.get(rater.get("why_no_label") or "", "")


def note_counts(raters: pl.DataFrame) -> dict[str, int]:
    return {note: int((raters[note] if note in raters else raters["label"] == note).sum()) for note in note_names()}


def class_findings(report: ClassReport) -> list[str]:
    """What a teacher should know about an assignment's ratings, a sentence or two each."""
    findings = [_reliability(report)]
    needed = report.ratings_needed
    if needed and report.ratings < needed * report.submissions and (report.reliability or 0) < GOOD_RELIABILITY:
        if needed <= MAX_RATINGS_ADVISED:
            findings.append(_("About %(count)s ratings per submission would make it reliable.") % {"count": needed})
        elif (report.reliability or 0) < FAIR_RELIABILITY:
            findings.append(_("No workable number of ratings would make it reliable. A clearer rubric may."))
    if report.margin:
        margin = _decimal(report.margin, decimals_for(report.high - report.low))
        findings.append(_("A typical grade is known to within %(points)s points.") % {"points": margin})
    if report.group_count > 1:
        findings.append(
            _(
                "The class falls into %(count)s groups that share no reviewer. Peers alone cannot show whether one "
                "group's reviewers are harsher or its work is weaker: grade a few submissions from each."
            )
            % {"count": report.group_count}
        )
    return findings


def _reliability(report: ClassReport) -> str:
    if report.reliability is None:
        return _("Reliability cannot be measured: too little work has two ratings, or all scores are the same.")
    if report.reliability >= GOOD_RELIABILITY:
        verdict = _("The plain average is reliable (%(value)s of 1): other reviewers would rank the work alike.")
    elif report.reliability >= FAIR_RELIABILITY:
        verdict = _("The plain average is fairly reliable (%(value)s of 1): others would reorder similar work.")
    else:
        verdict = _("The plain average is not very reliable (%(value)s of 1): much depends on who reviewed the work.")
    return verdict % {"value": _decimal(report.reliability, 2)}


def _decimal(value: float, places: int) -> str:
    return f"{value:.{places}f}".replace(".", decimal_mark())


def glossary() -> list[tuple[str, str]]:
    return [
        (
            _("Bias"),
            _("Points above or below a fair reviewer, on typical work. Its likely range is right 9 times in 10."),
        ),
        (
            _("Harsh, lenient"),
            _(
                "Said only when chance is a poor explanation, over the whole course. So of two equal biases, only "
                "the one with more evidence behind it may get a label."
            ),
        ),
        (_("Competence"), _("How closely the reviewer tracks quality once their bias is removed. 1 is typical.")),
        (_("Average given"), _("The mean of the reviewer's scores. It depends on the work they happened to get.")),
        (
            _("Fair average"),
            _("What the reviewer would give to the class's average work, which makes them comparable."),
        ),
        (
            _("Agreement"),
            _("Whether the reviewer ranks work as the others do, without their own score: 1 alike, 0 unrelated."),
        ),
        (
            _("Use of the scale"),
            _("The spread of the reviewer's scores beside the others' on the same work. 1 is equal."),
        ),
        (_("Surprising ratings"), _("Scores far from what was predicted. Chance alone makes about one in a hundred.")),
    ]


def bias_chart(
    names: Sequence[object], bias: ArrayLike, low: ArrayLike, high: ArrayLike, labelled: ArrayLike
) -> Markup:
    return charts.intervals(
        bias,
        low,
        high,
        title=_("Each reviewer's bias, with its likely range"),
        x_label=_("Bias in points: harsh below 0, lenient above"),
        y_label=_("Reviewers"),
        labels=names,
        highlight=labelled,
        highlight_label=_("Clearly harsh or lenient"),
    )


def competence_chart(names: Sequence[object], bias: ArrayLike, competence: ArrayLike, labelled: ArrayLike) -> Markup:
    return charts.scatter(
        bias,
        competence,
        title=_("Each reviewer's bias and competence"),
        x_label=_("Bias in points"),
        y_label=_("Competence"),
        labels=names,
        highlight=labelled,
        highlight_label=_("Clearly harsh or lenient"),
        margins=True,
    )
