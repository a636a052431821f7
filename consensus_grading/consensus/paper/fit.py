"""Fit one of the paper's models, and say what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from consensus_grading.consensus.arrays import Codes, Floats, means
from consensus_grading.consensus.links import linked_groups
from consensus_grading.consensus.paper import fixed_point
from consensus_grading.consensus.paper.likelihood import TINY, Bias, Data, Free, Parameters, Penalty, Problem, Status
from consensus_grading.consensus.scale import Scale
from consensus_grading.errors import FitError, InputError
from consensus_grading.translation import gettext as _

Fitter = Literal["fixed-point", "gradient", "derivative-free"]
Fixable = Literal["quality", "competence", "additive", "multiplicative"]
Fixing = Mapping[Fixable, Literal["partial", "full"]]

# Powell's method takes time with the square of this, and a minute or so at the limit.
MAX_DERIVATIVE_FREE = 400


@dataclass(frozen=True)
class Options:
    """`fit_model` explains these."""

    fitter: Fitter = "fixed-point"
    fix: Fixing = field(default_factory=dict)
    most_competence: float = np.inf
    most_rounds: int | None = None
    plain: bool = False

    def __post_init__(self) -> None:
        _require([self.fitter], get_args(Fitter))
        _require(list(self.fix), get_args(Fixable))
        _require(list(self.fix.values()), ("partial", "full"))
        if not self.most_competence > 0:
            raise InputError(_("The cap on competence must be above zero."))


@dataclass(frozen=True)
class Fit:
    """Figures are in points. Reading one from a fit that did not converge raises FitError."""

    bias: Bias
    has_easiness: bool
    status: Status
    problem: Problem = field(repr=False)
    reached: Parameters = field(repr=False)

    @property
    def reason(self) -> str:
        """Why the fit cannot be used, or nothing."""
        return failure_reason(self.status)

    @property
    def values(self) -> Parameters:
        if self.reason:
            raise FitError(self.reason)
        return self.reached

    @property
    def quality(self) -> Floats:
        return self.values.quality * self.problem.data.span

    @property
    def competence(self) -> Floats:
        return self.values.competence / self.problem.data.rater_span**2

    @property
    def relative_competence(self) -> Floats:
        """With 1 for the typical rater."""
        logarithm = np.log(self.values.competence)
        return np.exp(logarithm - float(logarithm.mean()))

    @property
    def additive(self) -> Floats:
        return self.values.additive * self.problem.data.rater_span

    @property
    def multiplicative(self) -> Floats:
        return self.values.multiplicative

    @property
    def easiness(self) -> Floats:
        return self.values.easiness

    @property
    def minimum_possible_error(self) -> Floats:
        """Per review."""
        return self.problem.minimum_possible_error(self.values) * self._review_span

    @property
    def log_likelihood(self) -> float:
        return self.problem.log_likelihood(self.values) - float(np.log(self._review_span).sum())

    @property
    def parameters(self) -> int:
        """Counted as in the paper's tables: fixed ones too, since they come from the same scores."""
        return _count(self.problem.data, self.bias, self.has_easiness)

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.log_likelihood

    @cached_property
    def _review_span(self) -> Floats:
        return self.problem.data.span[self.problem.data.item]


def failure_reason(status: str) -> str:
    if status in ("converged", "penalised"):
        return ""
    if status == "collapsed":
        cause = _(
            "The fit collapsed: it came to copy some reviewers' scores exactly and to trust those reviewers without "
            "limit. Such a model needs many ratings from every reviewer and for every submission."
        )
    else:
        cause = _("The fit did not converge: its grades were still moving when it ended.")
    return cause + " " + _("Use the default method, “consensus”, which is made for few ratings.")


def penalty_notice() -> str:
    return _(
        "With so few ratings the plain model collapses, so this is a penalised fit: it assumes that each reviewer is "
        "fair and of typical competence until their ratings show otherwise."
    )


def fit_model(
    rater: ArrayLike,
    item: ArrayLike,
    score: ArrayLike,
    scale: Scale,
    *,
    bias: Bias = "weighted",
    easiness: bool = False,
    fitter: Fitter = "fixed-point",
    fix: Fixing | None = None,
    most_competence: float = np.inf,
    most_rounds: int | None = None,
    plain: bool = False,
) -> Fit:
    """Fit three parallel arrays, with NaN for a missing score. Results follow the sorted ids that have a score.

    `fix` holds the first ("partial") or every ("full") parameter of a kind at its value in the model with no bias.
    `most_competence` caps each rater's precision, in 1 / points². A fit that collapses is made again with weak
    priors, unless `plain` is set.
    """
    raters, items, scores = np.asarray(rater), np.asarray(item), np.asarray(score, np.float64)
    if scores.ndim != 1 or not raters.shape == items.shape == scores.shape:
        raise InputError(_("Every score needs one reviewer and one submission."))
    given = ~np.isnan(scores)
    if not given.any():
        raise InputError(_("There are no peer ratings to grade."))
    if scores[given].min() < scale.low or scores[given].max() > scale.high:
        raise InputError(_("Scores must lie between %(low)g and %(high)g.") % {"low": scale.low, "high": scale.high})
    rater_codes, item_codes = (np.unique(ids[given], return_inverse=True)[1] for ids in (raters, items))
    span = np.full(item_codes.max() + 1, float(scale.span))
    data = Data(rater_codes, item_codes, scores[given] / scale.span, scale.low / span, span)
    return Models(data, Options(fitter, fix or {}, most_competence, most_rounds, plain)).fit(bias, easiness)


class Models:
    """The models of one set of ratings. Each starts from the fit of a smaller one, as in section 3.3."""

    def __init__(self, data: Data, options: Options) -> None:
        self.data, self.options = data, options
        self._fits: dict[tuple[Bias, bool, bool], Fit] = {}

    def fit(self, bias: Bias, easiness: bool) -> Fit:
        _require([bias], get_args(Bias))
        if self.options.fitter == "derivative-free" and _count(self.data, bias, easiness) > MAX_DERIVATIVE_FREE:
            message = _("Derivative-free fitting takes at most %(most)s parameters. Use another fitter.")
            raise InputError(message % {"most": MAX_DERIVATIVE_FREE})
        fit = self._kept(bias, easiness, False)
        return self._kept(bias, easiness, True) if fit.status == "collapsed" and not self.options.plain else fit

    def _kept(self, bias: Bias, easiness: bool, penalised: bool) -> Fit:
        if (key := (bias, easiness, penalised)) not in self._fits:
            self._fits[key] = self._fit(*key)
        return self._fits[key]

    def _fit(self, bias: Bias, easiness: bool, penalised: bool) -> Fit:
        data, options, smallest = self.data, self.options, bias == "none" and not easiness
        cap = options.most_competence * data.rater_span**2
        free, penalty = self._free(bias, easiness, {} if smallest else options.fix), Penalty.weak(data)
        problem = Problem(data, bias == "weighted", free, cap, penalty if penalised else Penalty())
        noise = penalty.noise if penalised else data.plain_variance + TINY
        settled: Status = "penalised" if penalised else "converged"
        raters, items = np.ones(len(data.rater_reviews)), np.ones(len(data.low))
        start = Parameters(data.item_mean, np.minimum(1 / noise, cap), 0 * raters, raters, items)
        if easiness or (options.fix and not smallest):
            smaller = self._kept(bias if easiness else "none", False, penalised)
            if smaller.reason:
                return Fit(bias, easiness, smaller.status, problem, smaller.reached)
            start = smaller.reached
        if noise < 1e-20:  # Everyone agrees exactly, so nobody has any noise.
            return Fit(bias, easiness, "collapsed", problem, start)
        if not np.concatenate(problem.free).any():
            return Fit(bias, easiness, settled, problem, start)
        if options.fitter == "fixed-point":
            values, status = fixed_point.fit(problem, start, options.most_rounds)
        else:
            from consensus_grading.consensus.paper import numeric

            values, status = numeric.fit(problem, start, options.most_rounds, options.fitter)
        if status == "converged" and bias not in ("none", "weighted") and set(options.fix) <= {"competence"}:
            values = self._centred(values)
        return Fit(bias, easiness, settled if status == "converged" else status, problem, values)

    def _free(self, bias: Bias, easiness: bool, fix: Fixing) -> Free:
        raters, items = len(self.data.rater_reviews), len(self.data.low)
        free = Free(
            quality=np.ones(items, bool),
            competence=np.ones(raters, bool),
            additive=np.full(raters, bias in ("additive", "both", "weighted")),
            multiplicative=np.full(raters, bias in ("multiplicative", "both")),
            easiness=np.full(items, easiness),
        )
        for name, how in fix.items():
            getattr(free, name)[: 1 if how == "partial" else None] = False
        return free

    @cached_property
    def _groups(self) -> Codes:
        return linked_groups(self.data.rater, self.data.item)

    def _centred(self, values: Parameters) -> Parameters:
        """Among equally likely answers, the one in which the average review of each linked group has no bias."""
        data, group = self.data, self._groups
        rater_group, item_group = np.empty_like(data.rater_reviews), np.empty_like(data.item_reviews)
        rater_group[data.rater], item_group[data.item] = group, group
        stretch = means(group, values.multiplicative[data.rater], 0)
        shift = means(group, values.additive[data.rater], 0)
        multiplicative = values.multiplicative / stretch[rater_group]
        return values._replace(
            quality=values.quality * stretch[item_group] + shift[item_group],
            additive=values.additive - multiplicative * shift[rater_group],
            multiplicative=multiplicative,
        )


def _count(data: Data, bias: Bias, easiness: bool) -> int:
    return len(data.low) * (1 + easiness) + len(data.rater_reviews) * (1 + (bias != "none") + (bias == "both"))


def _require(given: list[str], known: tuple[str, ...]) -> None:
    for name in given:
        if name not in known:
            raise InputError(_("“%(name)s” is not one of: %(known)s.") % {"name": name, "known": ", ".join(known)})
