"""Exact word mover's distance (Kusner et al., 2015) from comments to the five lexicons."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from consensus_grading.comments.embeddings import Embeddings
from consensus_grading.comments.lexicon import DIMENSIONS, Lexicon
from consensus_grading.consensus.arrays import Floats
from consensus_grading.errors import FitError, InputError
from consensus_grading.translation import gettext as _

_MOST_PIVOTS = 100_000_000
_OPTIMAL = 1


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
        # POT's public functions spend longer on checks and conversions than its solver does on a short comment.
        from ot.lp.emd_wrap import emd_c

        terms = list(dict.fromkeys(chain.from_iterable(documents)))
        vocabulary = self._embeddings.unit_vectors(terms)
        position = {terms[row]: row for row in np.flatnonzero(vocabulary.any(axis=1)).tolist()}
        costs = [np.sqrt(np.maximum(2 - 2 * vocabulary @ target.T, 0)) for target in self._targets]
        demands = [np.full(len(target), 1 / len(target)) for target in self._targets]
        distances = np.full((len(documents), len(costs)), np.nan)
        for row, document in enumerate(documents):
            counts = Counter([position[term] for term in document if term in position])
            if not counts:
                continue
            words, supply = np.array(list(counts)), np.array(list(counts.values())) / counts.total()
            for column, (cost, demand) in enumerate(zip(costs, demands, strict=True)):
                _plan, distances[row, column], *_duals, outcome = emd_c(supply, demand, cost[words], _MOST_PIVOTS, 1)
                if outcome != _OPTIMAL:
                    raise FitError(_("The distance from a comment to a lexicon could not be found."))
        return distances
