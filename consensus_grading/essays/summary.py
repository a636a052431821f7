"""What the results come to, in sentences and in charts."""

import numpy as np
import polars as pl
from markupsafe import Markup

from consensus_grading.comments import DIMENSIONS
from consensus_grading.essays.scoring import EssayScores
from consensus_grading.report.charts import histogram, lines, scatter
from consensus_grading.translation import gettext as _


def findings(result: EssayScores) -> list[str]:
    overall, within = result.agreement, result.within_assignments
    said = [
        _(
            "On %(essays)s essays the scorer agrees with the raters at kappa %(kappa).2f (90%% interval %(low).2f to "
            "%(high).2f), where 0 is chance and 1 is perfect. It is typically %(typical_gap).2g points away."
        )
        % vars(overall)
    ]
    if result.essays["assignment"].n_unique() > 1:
        said.append(_("Among essays of the same assignment, kappa is %(kappa).2f.") % vars(within))
    if not within.useful:
        said.append(_("There is too little to learn from. Do not act on these predictions."))
    if result.staff_agreement:
        said.append(_("On %(essays)s staff grades, kappa is %(kappa).2f.") % vars(result.staff_agreement))
    if dropped := overall.essays - len(result.training_set):
        said.append(_("Ratings left out of the training set: %(count)s.") % {"count": dropped})
    if result.sweep is not None:
        said.append(_sweep_verdict(result.sweep))
    return said


def _sweep_verdict(sweep: pl.DataFrame) -> str:
    helpful = sweep.filter(pl.col("helps"), pl.col("strategy") != "random").sort("gain", descending=True)
    if helpful.is_empty():
        return _("No way of dropping ratings clearly improved agreement with staff. Keep them all.")
    message = _("Dropping by %(strategy)s with alpha %(alpha)g raised kappa against staff the most, by %(gain).2f.")
    return message % helpful.row(0, named=True)


def figures(result: EssayScores) -> list[tuple[str, Markup]]:
    """Captions and charts. Among them are the paper's Figures 2 and 5."""
    essays, limits = result.essays.drop_nulls("score"), (result.scale.low, result.scale.high)
    gap = _("Score minus prediction")
    title = _("Each essay's score and prediction")
    drawn = {
        title: scatter(
            essays["predicted"],
            essays["score"],
            title=title,
            x_label=_("Prediction"),
            y_label=_("Score"),
            highlight=~essays["kept"],
            highlight_label="" if essays["kept"].all() else _("Left out of training"),
            x_limits=limits,
            y_limits=limits,
            diagonal=True,
        )
    }
    title = _("How far raters are from the scorer")
    drawn[title] = histogram(essays["misalignment"], title=title, x_label=gap, y_label=_("Essays"))
    if result.learners is not None:
        edges = np.linspace(-0.55, 0.55, 12) * result.scale.span
        counts = {
            learner: np.histogram(np.clip(gaps, edges[0], edges[-1]), edges)[0]
            for learner, gaps in result.learners.select("learner", "misalignment").iter_rows()
        }
        title = _("Misalignment of each learner")
        drawn[title] = lines((edges[1:] + edges[:-1]) / 2, counts, title=title, x_label=gap, y_label=_("Essays"))
    if (bands := result.subjectivity) is not None and len(bands):
        # The distances differ more between lexicons than between bands, so each is drawn against its own average.
        closeness = {name: np.average(bands[name], weights=bands["comments"]) - bands[name] for name in DIMENSIONS}
        middle = (bands["low"] + bands["high"]) / 2
        title = _("Subjectivity of the comments, by misalignment")
        drawn[title] = lines(middle, closeness, title=title, x_label=gap, y_label=_("More than usual"), reference=0)
    if result.sweep is not None:
        table = sweep_table(result.sweep)
        title = _("Agreement with staff as ratings are dropped")
        kappas = table.drop("alpha").to_dict()
        drawn[title] = lines(table["alpha"], kappas, title=title, x_label=_("Share dropped"), y_label=_("Kappa"))
    return list(drawn.items())


def sweep_table(sweep: pl.DataFrame) -> pl.DataFrame:
    """A row for each alpha and a column for each strategy, as in the paper's Table 2."""
    return sweep.pivot("strategy", index="alpha", values="kappa")


def tables(result: EssayScores) -> list[tuple[str, pl.DataFrame]]:
    """Captions and small tables, for the comparisons that were asked for."""
    made = []
    if result.learners is not None:
        made.append((_("Five-fold kappa of each learner"), result.learners.drop("essays", "misalignment")))
    if result.sweep is not None:
        made.append((_("Kappa against staff grades, by the share dropped"), sweep_table(result.sweep)))
    return made
