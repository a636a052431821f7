"""The comparison of the paper's models in words, with its plots of items (Figure 4) and raters (Figure 5)."""

from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup

from consensus_grading.consensus.arrays import Mask
from consensus_grading.consensus.paper import Fit
from consensus_grading.report import charts
from consensus_grading.translation import gettext as _

MAX_PLOTTED = 2000


def model_glossary() -> list[tuple[str, str]]:
    return [
        (_("Additive bias"), _("A reviewer adds or takes off the same number of points everywhere.")),
        (_("Multiplicative bias"), _("A reviewer stretches or squeezes the scale.")),
        (_("Linearly weighted bias"), _("A reviewer moves each score part of the way to the top or the bottom.")),
        (_("Easiness"), _("Reviewers agree more on some submissions than on others.")),
        (
            _("AIC"),
            _(
                "How badly a model fits the ratings, with a penalty for each parameter. Lower is better. "
                "It does not say whose grades are closest to yours."
            ),
        ),
        (
            _("Off the scale"),
            _("Ratings that the model expects beyond an end of the scale, and the largest overshoot in points."),
        ),
    ]


def plot_values(fit: Fit, items: Mask | slice = slice(None)) -> dict[str, list[float]]:
    """What `model_charts` draws, as JSON of bounded size."""
    values = {"quality": fit.quality[items], "competence": fit.relative_competence}
    if fit.has_easiness:
        values["easiness"] = fit.easiness[items]
    if fit.bias in ("additive", "both", "weighted"):
        values["additive"] = fit.additive
    if fit.bias in ("multiplicative", "both"):
        values["multiplicative"] = fit.multiplicative
    return {name: np.round(part[:: -(-len(part) // MAX_PLOTTED)], 4).tolist() for name, part in values.items()}


def model_charts(values: Mapping[str, Sequence[float]]) -> list[tuple[str, Markup]]:
    """Captions and charts: the submissions, then the raters."""
    names = {
        "quality": _("Consensus score"),
        "easiness": _("Easiness"),
        "competence": _("Competence"),
        "additive": _("Bias in points"),
        "multiplicative": _("Stretch (1 is none)"),
    }

    def plot(caption: str, x: str, y: str | None = None) -> tuple[str, Markup]:
        if y is None:
            return caption, charts.histogram(values[x], title=caption, x_label=names[x])
        chart = charts.scatter(values[x], values[y], title=caption, x_label=names[x], y_label=names[y], margins=True)
        return caption, chart

    items = plot(_("Submissions"), "quality", "easiness" if "easiness" in values else None)
    raters = [plot(_("Reviewers"), kind, "competence") for kind in ("additive", "multiplicative") if kind in values]
    return [items, *(raters or [plot(_("Reviewers"), "competence")])]
