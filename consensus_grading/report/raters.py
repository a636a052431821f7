"""The rater and class reports in words and charts, for the site and the stand-alone report alike."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup
from numpy.typing import ArrayLike

from consensus_grading.consensus.diagnostics.classes import GOOD_RELIABILITY, ClassReport
from consensus_grading.report import charts
from consensus_grading.translation import gettext as _

FAIR_RELIABILITY = 0.6
# Past this, more reviews are no advice that a class could follow.
MOST_RATINGS_ADVISED = 12


def decimals_for(span: float) -> int:
    """Enough decimals to show a hundredth of a scale."""
    return max(1, math.ceil(-math.log10(span / 100) - 1e-9))


def rater_notes(rater: Mapping[str, Any]) -> list[str]:
    """Short labels for a row of the rater report."""
    notes = (
        (rater["label"] == "harsh", _("Harsh")),
        (rater["label"] == "lenient", _("Lenient")),
        (rater["erratic"], _("Inconsistent")),
        (rater["same_score"], _("Same score for all")),
        (rater["changed"], _("Changed over time")),
    )
    return [note for applies, note in notes if applies]


def class_findings(report: ClassReport) -> list[str]:
    """What a teacher should know about an assignment's ratings, a sentence or two each."""
    findings = [_reliability(report)]
    needed = report.ratings_needed
    if needed and report.ratings < needed * report.submissions and (report.reliability or 0) < GOOD_RELIABILITY:
        if needed <= MOST_RATINGS_ADVISED:
            findings.append(_("About %(count)s ratings per submission would make it high.") % {"count": needed})
        else:
            findings.append(_("No workable number of ratings would make it high. A clearer rubric may."))
    if report.margin:
        margin = f"{report.margin:.{decimals_for(report.high - report.low)}f}"
        findings.append(_("A typical grade is known to within %(points)s points.") % {"points": margin})
    if report.group_count > 1:
        findings.append(
            _(
                "The class falls into %(count)s groups that share no rater. Peers alone cannot show whether one "
                "group's raters are harsher or its work is weaker: grade a few submissions from each."
            )
            % {"count": report.group_count}
        )
    return findings


def _reliability(report: ClassReport) -> str:
    if report.reliability is None:
        return _("Reliability cannot be measured: too few submissions have two ratings, or all scores are the same.")
    if report.reliability >= GOOD_RELIABILITY:
        verdict = _("Reliability is high (%(value).2f of 1): other raters would rank this work much the same.")
    elif report.reliability >= FAIR_RELIABILITY:
        verdict = _("Reliability is moderate (%(value).2f of 1): other raters would reorder work of similar quality.")
    else:
        verdict = _("Reliability is low (%(value).2f of 1): these ratings tell strong work from weak only roughly.")
    return verdict % {"value": report.reliability}


def glossary() -> list[tuple[str, str]]:
    return [
        (
            _("Bias"),
            _("Points above or below a fair rater, on typical work. Its likely range holds the truth 9 times in 10."),
        ),
        (
            _("Harsh, lenient"),
            _("Said only when chance is a poor explanation. With few ratings, most raters get no label."),
        ),
        (_("Competence"), _("How closely the rater tracks quality once their bias is removed. 1 is typical.")),
        (_("Average given"), _("The mean of the rater's scores. It depends on the work they happened to get.")),
        (
            _("Fair average"),
            _("What the rater would give to the class's average work, so that raters can be compared."),
        ),
        (
            _("Inconsistency"),
            _("How far scores stray from what the other raters and this rater's habits predict. About 1 is normal."),
        ),
        (
            _("Agreement"),
            _("Whether the rater ranks work as the others do, leaving their own score out: 1 alike, 0 unrelated."),
        ),
        (_("Use of the scale"), _("The spread of the rater's scores beside the others' on the same work. 1 is equal.")),
        (_("Surprising ratings"), _("Scores far from what was predicted. Chance alone makes about one in a hundred.")),
    ]


def bias_chart(
    names: Sequence[object], bias: ArrayLike, low: ArrayLike, high: ArrayLike, labelled: ArrayLike
) -> Markup:
    return charts.intervals(
        bias,
        low,
        high,
        title=_("Each rater's bias, with its likely range"),
        x_label=_("Bias in points: harsh below 0, lenient above"),
        y_label=_("Raters"),
        labels=names,
        highlight=labelled,
        highlight_label=_("Clearly harsh or lenient"),
    )


def competence_chart(names: Sequence[object], bias: ArrayLike, competence: ArrayLike, labelled: ArrayLike) -> Markup:
    return charts.scatter(
        bias,
        competence,
        title=_("Each rater's bias and competence"),
        x_label=_("Bias in points"),
        y_label=_("Competence"),
        labels=names,
        highlight=labelled,
        highlight_label=_("Clearly harsh or lenient"),
        margins=True,
    )
