"""Maximise the likelihood with SciPy, by its gradient (L-BFGS-B) or by its values alone (Powell)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize

from consensus_grading.consensus.arrays import Floats, Mask
from consensus_grading.consensus.paper.fixed_point import weighted_bias
from consensus_grading.consensus.paper.likelihood import MAX_EASINESS, Parameters, Problem, Status

MAX_GRADIENT_ROUNDS = 20_000
MAX_POWELL_ROUNDS = 500
MAX_SIDE_CHANGES = 50


class Search:
    """The free parameters as one vector, with each weighted bias held to one side of its kink at zero.

    Zero is the start, and a unit is about one standard error, which keeps both methods' steps short and even.
    """

    def __init__(self, problem: Problem, start: Parameters, lenient: Mask) -> None:
        self.problem, self.start, self.lenient = problem, start, lenient
        data, precision = problem.data, problem.precision(start)
        self.free = np.concatenate(problem.free)
        self.origin = start.flat()
        stiffness = Parameters(
            quality=data.by_item(precision),
            competence=data.rater_reviews / 2,
            additive=data.by_rater(precision) / (4 if problem.weighted else 1),
            multiplicative=data.by_rater(precision * (start.quality[data.item] ** 2 + 0.01)),
            easiness=data.item_reviews / 2,
        )
        self.unit = 1 / np.sqrt(np.concatenate(stiffness)[self.free])
        least = Parameters(*(np.full(len(part), -np.inf) for part in start))
        most = Parameters(*(-part for part in least))._replace(
            competence=np.log(problem.most_competence), easiness=np.full(len(data.low), np.log(MAX_EASINESS))
        )
        if problem.weighted:
            least = least._replace(quality=data.low, additive=np.where(lenient, 0.0, -1.0))
            most = most._replace(quality=data.low + 1, additive=np.where(lenient, 1.0, 0.0))
        self.least, self.most = ((np.concatenate(end) - self.origin)[self.free] / self.unit for end in (least, most))

    def values(self, point: Floats) -> Parameters:
        flat = self.origin.copy()
        flat[self.free] += self.unit * point
        values = self.start.from_flat(flat)
        return values._replace(competence=self.problem.pinned(values.competence, self.start.competence))

    def loss_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        problem, values = self.problem, self.values(point)
        slope = problem.gradient(values, self.lenient)
        if problem.pins_competence:
            shares = problem.data.rater_reviews / len(problem.data.score)
            slope = slope._replace(competence=slope.competence - shares * slope.competence.sum())
        return -problem.objective(values), -self.unit * np.concatenate(slope)[self.free]

    def walled_loss(self, point: Floats) -> float:
        """Past a bound the loss rises smoothly. Given bounds, Powell would search the whole range of each line."""
        inside = point.clip(self.least, self.most)
        return -self.problem.objective(self.values(inside)) + float((point - inside) @ (point - inside))

    def at(self, point: Floats) -> Parameters:
        return self.values(point.clip(self.least, self.most))

    def stop_at_collapse(self, point: Floats) -> None:
        if self.problem.collapsed(self.at(point)).any():
            raise StopIteration


def _lbfgs(search: Search, most_rounds: int | None) -> Any:
    return minimize(
        search.loss_and_gradient,
        np.zeros(len(search.unit)),
        method="L-BFGS-B",
        jac=True,
        bounds=Bounds(search.least, search.most),
        callback=search.stop_at_collapse,
        options={"maxiter": most_rounds or MAX_GRADIENT_ROUNDS, "maxfun": 10**6, "ftol": 1e-14, "gtol": 1e-5},
    )


def _powell(search: Search, most_rounds: int | None) -> Any:
    size = len(search.unit)
    return minimize(
        search.walled_loss,
        np.zeros(size),
        method="Powell",
        callback=search.stop_at_collapse,
        options={"maxiter": most_rounds or MAX_POWELL_ROUNDS, "ftol": 1e-9, "direc": np.eye(size) / 10},
    )


METHODS: dict[str, Callable[[Search, int | None], Any]] = {"gradient": _lbfgs, "derivative-free": _powell}


def fit(problem: Problem, start: Parameters, most_rounds: int | None, method: str) -> tuple[Parameters, Status]:
    values = start._replace(additive=weighted_bias(problem, start)) if problem.weighted else start
    for _change in range(MAX_SIDE_CHANGES):
        search = Search(problem, values, values.additive > 0)
        with np.errstate(all="ignore"):
            result = METHODS[method](search, most_rounds)
            values = search.at(result.x)
        if problem.collapsed(values).any():
            return values, "collapsed"
        if not (result.success and np.isfinite(result.fun)):
            break
        if not problem.weighted:
            return values, "converged"
        best = weighted_bias(problem, values)
        if not (np.where(search.lenient, -best, best) > 1e-5).any():
            return values, "converged"
        values = values._replace(additive=best)
    return values, "not converged"
