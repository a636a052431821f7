"""The paper's models as grading methods, and side by side."""

from collections.abc import Iterable, Iterator
from typing import get_args

import numpy as np
import polars as pl

from consensus_grading.consensus.arrays import means
from consensus_grading.consensus.estimate import Estimate
from consensus_grading.consensus.paper.fit import Fit, Models, Options
from consensus_grading.consensus.paper.likelihood import Bias, Data
from consensus_grading.consensus.ratings import Ratings

MIN_SLOPE = 1e-6


def method_name(bias: str, easiness: bool) -> str:
    return f"paper-{bias}" + "-easiness" * easiness


MODELS: dict[str, tuple[Bias, bool]] = {
    method_name(bias, easiness): (bias, easiness) for easiness in (False, True) for bias in get_args(Bias)
}


def _models(ratings: Ratings, options: Options | None = None) -> Models:
    low = ratings.item_low / ratings.item_span
    data = Data(ratings.rater, ratings.item, low[ratings.item] + ratings.share, low, ratings.item_span)
    return Models(data, options or Options())


def fit_all(ratings: Ratings, options: Options | None = None) -> Iterator[Fit]:
    """All ten models, one at a time."""
    models = _models(ratings, options)
    return (models.fit(*model) for model in MODELS.values())


def comparison_table(fits: Iterable[Fit]) -> pl.DataFrame:
    """One row for each fit. One that failed has a status, and no figures that could be compared with the others."""
    rows = []
    for fit in fits:
        row: dict[str, object] = {
            "bias": fit.bias,
            "easiness": fit.has_easiness,
            "parameters": fit.parameters,
            "status": fit.status,
            "method": method_name(fit.bias, fit.has_easiness),
        }
        if not fit.reason:
            error = fit.minimum_possible_error
            row |= {"log_likelihood": fit.log_likelihood, "aic": fit.aic}
            row |= {"mpe": float(error.max()), "off_scale": np.count_nonzero(error)}
        rows.append(row)
    columns = {"bias": str, "easiness": bool, "log_likelihood": float, "parameters": int, "aic": float}
    columns |= {"mpe": float, "off_scale": int, "status": str, "method": str}
    return pl.DataFrame(rows, schema=columns)


def estimate(ratings: Ratings, method: str) -> Estimate:
    """Raises FitError for a model that does not converge."""
    fit = _models(ratings).fit(*MODELS[method])
    problem, data, values = fit.problem, fit.problem.data, fit.values
    offset, slope = problem.line(values)
    # Grading divides by the slope, which is zero for a rater whose scores say nothing about the work.
    slope = np.where(np.abs(slope) < MIN_SLOPE, MIN_SLOPE, slope)
    offset = offset + (slope - 1) * data.review_low
    quality = values.quality - data.low
    # Maximum likelihood understates the noise by the share of the scores that it spent on means.
    spent = fit.parameters - len(values.competence) - fit.has_easiness * len(quality)
    if fit.status == "penalised":  # The priors carry most of the biases.
        spent = len(quality)
    scatter = len(slope) / max(len(slope) - spent, 1) / problem.precision(values)
    variance = 1 / data.by_item(slope**2 / scatter)
    typical = means(ratings.item_assignment, quality, 0)[ratings.item_assignment[data.item]]
    return Estimate(
        quality=quality,
        variance=variance,
        offset=offset,
        slope=slope,
        scatter=scatter,
        bias=means(data.rater, offset + (slope - 1) * typical, 0),
        bias_variance=(fit.bias != "none") / data.by_rater(1 / (scatter + slope**2 * variance[data.item])),
        competence=fit.relative_competence,
        noise=np.sqrt(means(ratings.item_assignment[data.item], scatter, len(ratings.assignments))),
        penalised=fit.status == "penalised",
    )
