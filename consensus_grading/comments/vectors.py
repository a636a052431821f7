"""Exact word mover's distance (Kusner et al., 2015) from comments to the five lexicons."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from consensus_grading.comments.embeddings import Embeddings
from consensus_grading.comments.lexicon import DIMENSIONS, Lexicon
from consensus_grading.consensus.arrays import Codes, Floats
from consensus_grading.errors import FitError, InputError
from consensus_grading.translation import gettext as _

_MAX_PIVOTS = 100_000_000
_OPTIMAL = 1
_SINKHORN_STEPS, _SINKHORN_BLUR = 10, 0.01


class WordMover:
    def __init__(self, lexicon: Lexicon, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._targets = []
        for name in DIMENSIONS:
            entries = embeddings.unit_vectors(list(lexicon.lists[name]))
            if not entries.any():
                raise InputError(_("The embeddings know no word of the lexicon %(name)s.") % {"name": name})
            self._targets.append(entries[entries.any(axis=1)])

    def distances(self, documents: Sequence[Sequence[str]]) -> Floats:
        """Words without an embedding are left out, and a document with none left gets NaN."""
        terms = list(dict.fromkeys(chain.from_iterable(documents)))
        vocabulary = self._embeddings.unit_vectors(terms)
        position = {terms[row]: row for row in np.flatnonzero(vocabulary.any(axis=1)).tolist()}
        costs = [np.sqrt(np.maximum(2 - vocabulary @ (2 * target.T), 0)) for target in self._targets]
        solvers = [_Transport(cost) for cost in costs]
        distances = np.full((len(documents), len(costs)), np.nan)
        for row, document in enumerate(documents):
            if counts := Counter([position[term] for term in document if term in position]):
                words, shares = np.array(list(counts)), np.array(list(counts.values())) / counts.total()
                distances[row] = [solver.distance(words, shares) for solver in solvers]
        return distances.round(9)


class _Transport:
    """Moves documents onto one lexicon. `cost` has a row for each word and a column for each entry."""

    def __init__(self, cost: Floats) -> None:
        # POT's public functions spend longer on checks and conversions than its solver does on a short comment.
        from ot.lp.emd_wrap import emd_c

        self._solver = emd_c
        self._cost = cost
        self._even = np.full(cost.shape[1], 1 / cost.shape[1])
        self._prices = np.zeros(cost.shape[1])

    def distance(self, words: Codes, shares: Floats) -> float:
        if len(words) < len(self._even):
            return self._solve(shares, self._even, self._cost[words])[0]
        # A price on each entry or word shifts every plan's cost alike, so the result stays exact. With prices that
        # are nearly the optimal ones, the solver's greedy start is nearer to the end.
        cost = self._cost[words]
        prices = self._prices + _sinkhorn_prices(shares, self._even, cost - self._prices)
        discounted = np.subtract(cost.T, prices[:, None], order="C")
        cheapest = discounted.min(axis=0)
        discounted -= cheapest
        distance, corrections = self._solve(self._even, shares, discounted)
        # What was optimal for earlier long comments is where the next one starts.
        corrections += prices - self._prices
        self._prices += 0.2 * (corrections - corrections.mean())
        return distance + float(prices @ self._even + cheapest @ shares)

    def _solve(self, supply: Floats, demand: Floats, cost: Floats) -> tuple[float, Floats]:
        _plan, distance, prices, _other_prices, outcome = self._solver(supply, demand, cost, _MAX_PIVOTS, 1)
        if outcome != _OPTIMAL:
            raise FitError(_("The distance from a comment to a lexicon could not be found."))
        return distance, prices


def _sinkhorn_prices(supply: Floats, demand: Floats, cost: Floats) -> Floats:
    """The columns' prices in a blurred version of the problem (Cuturi, 2013), which a few products give."""
    affinity = np.exp((cost.min(axis=1, keepdims=True) - cost) / _SINKHORN_BLUR) + 1e-20
    scaling = np.ones(len(demand))
    for _step in range(_SINKHORN_STEPS):
        scaling = demand / (supply / affinity.dot(scaling)).dot(affinity)
    return _SINKHORN_BLUR * np.log(scaling)
