"""The paper's appendix: solve for each kind of parameter in turn, until none moves."""

import numpy as np

from consensus_grading.consensus.arrays import Floats
from consensus_grading.consensus.paper.likelihood import MAX_EASINESS, TINY, Parameters, Problem, Status

TOLERANCE = 1e-8
MAX_ROUNDS = 2000


def fit(problem: Problem, start: Parameters, most_rounds: int | None) -> tuple[Parameters, Status]:
    values = start
    for _round in range(most_rounds or MAX_ROUNDS):
        first = _sweep(problem, values)
        if problem.collapsed(first).any():
            return first, "collapsed"
        if np.abs(first.flat() - values.flat()).max() < TOLERANCE:
            return first, "converged"
        values = _leap(problem, values, first, _sweep(problem, first))
    return values, "not converged"


def _sweep(problem: Problem, values: Parameters) -> Parameters:
    data, free, penalty = problem.data, problem.free, problem.penalty
    if problem.weighted:
        values = values._replace(additive=weighted_bias(problem, values))
    elif free.additive.any() or free.multiplicative.any():
        values = _linear_bias(problem, values)
    # Equation 34, solved for the z that its weights contain.
    offset, slope = problem.line(values)
    pull = problem.precision(values) * slope
    quality = data.by_item(pull * (data.score - offset)) / (data.by_item(pull * slope) + TINY)
    if problem.weighted:
        quality = quality.clip(data.low, data.low + 1)
    quality = np.where(free.quality, quality, values.quality)
    # Equations 23 and 29.
    squares = (data.score - offset - slope * quality[data.item]) ** 2 + TINY
    rater_squares = data.by_rater(values.easiness[data.item] * squares) + penalty.weight * penalty.noise
    competence = (data.rater_reviews + penalty.weight) / rater_squares
    competence = np.minimum(problem.pinned(competence, values.competence), problem.most_competence)
    competence = np.where(free.competence, competence, values.competence)
    easiness = values.easiness
    if free.easiness.any():
        item_squares = data.by_item(competence[data.rater] * squares) + penalty.weight
        easiness = np.minimum((data.item_reviews + penalty.weight) / item_squares, MAX_EASINESS)
    return values._replace(quality=quality, competence=competence, easiness=easiness)


def weighted_bias(problem: Problem, values: Parameters) -> Floats:
    """Equation 26, with its sign mended. Each side of the kink at zero is solved, and the better kept."""
    data = problem.data
    quality, easiness = values.quality[data.item], values.easiness[data.item]
    best, best_gain = np.zeros_like(values.additive), np.zeros_like(values.additive)
    for lenient, limits in ((True, (0, 1)), (False, (-1, 0))):
        room = problem.room(quality, lenient)
        pull, stiffness = data.by_rater(easiness * room * (data.score - quality)), data.by_rater(easiness * room**2)
        stiffness += problem.penalty.additive / values.competence
        bias = (pull / (stiffness + TINY)).clip(*limits)
        gain = bias * (2 * pull - bias * stiffness)
        best, best_gain = np.where(gain > best_gain, bias, best), np.maximum(gain, best_gain)
    return np.where(problem.free.additive, best, values.additive)


def _linear_bias(problem: Problem, values: Parameters) -> Parameters:
    """Each rater's least-squares line from quality to score, through whatever is fixed. A penalty makes it a ridge."""
    data, free, penalty = problem.data, problem.free, problem.penalty
    quality, easiness = values.quality[data.item], values.easiness[data.item]
    # The prior on the shift acts as reviews that gave 0 to work of quality 0.
    total = data.by_rater(easiness) + penalty.additive / values.competence
    mean_quality, mean_score = data.by_rater(easiness * quality) / total, data.by_rater(easiness * data.score) / total
    slope = values.multiplicative
    if free.multiplicative.any():
        centre, ridge = np.where(free.additive, mean_quality, 0), penalty.multiplicative / values.competence
        height, at_zero = np.where(free.additive, mean_score, values.additive), penalty.additive / values.competence
        across, up = quality - centre[data.rater], data.score - height[data.rater]
        spread = data.by_rater(easiness * across**2) + at_zero * centre**2 + ridge
        rise = data.by_rater(easiness * across * up) + at_zero * centre * height + ridge
        slope = np.where(free.multiplicative & (spread > 1e-18), rise / (spread + TINY), slope)
    additive = np.where(free.additive, mean_score - slope * mean_quality, values.additive)
    return values._replace(additive=additive, multiplicative=slope)


def _leap(problem: Problem, start: Parameters, first: Parameters, second: Parameters) -> Parameters:
    """Extrapolate two sweeps (Varadhan and Roland's SQUAREM), where that raises the objective.

    Plain sweeps need thousands of rounds to cross the almost flat ridge on which biases trade with quality.
    """
    origin = start.flat()
    step = first.flat() - origin
    bend = second.flat() - origin - 2 * step
    stride, reached = float(np.sqrt(step @ step / (bend @ bend + TINY))), problem.objective(second)
    for length in (stride, stride / 4, stride / 16):
        move = 2 * length * step + length**2 * bend
        # A short leap cannot land in the pit of a collapse from the slope of a true maximum.
        if length > 1 and np.abs(move).max() < 0.2:
            ahead = _sweep(problem, start.from_flat(origin + move))
            if problem.objective(ahead) >= reached:
                return ahead
    return second
