"""The default estimator. docs/method.md explains it."""

from dataclasses import replace

import numpy as np

from consensus_grading.consensus.arrays import Floats, means, sums, variances
from consensus_grading.consensus.estimate import Estimate
from consensus_grading.consensus.flat_raters import find_flat_raters
from consensus_grading.consensus.habits import Habits, infer_habits
from consensus_grading.consensus.practice import Practice
from consensus_grading.consensus.ratings import Ratings
from consensus_grading.consensus.rounds import Anchors, Beliefs, Record, Rounds
from consensus_grading.consensus.tally import pooled_noise

ROUNDS = 10  # The same for every class, so that no result hangs on a stopping rule.
LAST_ROUNDS = 2  # Spot checks enter these: enough to reach a checked submission's raters, and their other work.
MAX_SPREAD = 0.95  # of the spread of the plain means, which includes noise, unless raters have hardly any
SHRINKAGE = 0.7  # A few reviews show about this much of a rater's bias.
CAUTION = 30  # With this many comparable reviews, grades go half way from the plain mean to the model.


class Model:
    def __init__(self, ratings: Ratings, practice: Practice | None) -> None:
        self._ratings, self._flat = ratings, find_flat_raters(ratings)
        self._rounds = Rounds(ratings, self._flat.heed, practice)
        beliefs = self._rounds.first()
        averages = beliefs.item_pull / beliefs.item_weight
        self._plain_spread = variances(ratings.item_assignment, averages, len(ratings.assignments))
        for _ in range(ROUNDS - LAST_ROUNDS):
            beliefs = self._rounds.next(beliefs)
        self._settled = beliefs

        comparable = (ratings.item_reviews > 1)[ratings.item] & (ratings.rater_reviews > 1)[ratings.rater]
        known = comparable.sum() + (0 if practice is None else practice.reviews)
        self._trust = float(known / (known + CAUTION))

    def estimate(self, anchors: Anchors | None = None) -> Estimate:
        ratings, beliefs, record = self._ratings, self._settled, Record(self._ratings)
        for left in reversed(range(LAST_ROUNDS)):
            beliefs = self._rounds.next(beliefs, anchors, None if left else record)
        lines = self._flat.mixed_into(record.lines)
        weight, pull = lines.weight_and_pull(ratings.share, *lines.prediction())
        quality, variance = self._qualities(beliefs, weight, pull)
        level = means(ratings.rater, beliefs.centre[ratings.assignment], len(ratings.raters)).clip(0, 1)
        habits = infer_habits(record.totals, beliefs.width, beliefs.taper, beliefs.unknown_share)
        bias, bias_variance, competence = self._raters(habits, level)
        # The raters may all lean one way, by chance or as their average suggests. Everything would then be off by that.
        lean = np.average(habits.bias, weights=self._flat.heed) / SHRINKAGE
        level_doubt = (lean**2 + beliefs.width**2 / len(ratings.raters)) / 4
        return Estimate(
            quality,
            variance + level_doubt,
            lines.offset,
            lines.slope,
            lines.noise + lines.doubt,
            bias,
            bias_variance + level_doubt,
            competence,
            np.sqrt(beliefs.noise),
            (self._corrected(bias, level, quality, beliefs.taper), self._say(weight)),
        )

    def plain_estimate(self, method: str) -> Estimate:
        """The mean or the median as the grade. The model still describes the raters."""
        ratings, where, assignments = self._ratings, self._ratings.item_assignment, len(self._ratings.assignments)
        mean, median = ratings.item_share, (ratings.item_median - ratings.item_low) / ratings.item_span
        squares = sums(ratings.assignment, (ratings.share - mean[ratings.item]) ** 2, assignments)
        variance = (
            pooled_noise(squares, sums(where, (ratings.item_reviews - 1).astype(float), assignments))[where]
            / ratings.item_reviews
        )
        quality, say = mean if method == "mean" else median, 1 / ratings.item_reviews[ratings.item]
        return replace(self.estimate(), quality=quality, variance=variance, explained=(ratings.share, say))

    def _qualities(self, beliefs: Beliefs, weight: Floats, pull: Floats) -> tuple[Floats, Floats]:
        ratings, where = self._ratings, self._ratings.item_assignment
        # Peers alone cannot show that work differs more than their scores say.
        precision, total = beliefs.posterior(where)
        spread = variances(where, total / precision, len(beliefs.centre))
        most = np.maximum(MAX_SPREAD**2 * self._plain_spread, self._plain_spread - beliefs.noise)
        squeeze = np.sqrt(np.minimum(1, most / (spread + 1e-12)))[where]

        heard, said = sums(ratings.item, weight, len(where)), sums(ratings.item, pull, len(where))
        precision, total = replace(beliefs, item_weight=heard, item_pull=said).posterior(where)
        centre, plain = beliefs.centre[where], ratings.item_share
        quality = centre + squeeze * (total / precision - centre)
        return plain + self._trust * (quality - plain), 1 / precision

    def _raters(self, habits: Habits, level: Floats) -> tuple[Floats, Floats, Floats]:
        """Each rater's effect on the score of work at `level`, its variance, and their competence."""
        looks = 1 - self._flat.rater.sum(0)
        offset, slope = habits.line()
        effects = np.array([-level, 1 - level, offset + (slope - 1) * level])
        chances = np.vstack([self._flat.rater, looks])
        bias = (chances * effects).sum(0)
        variance = (chances * (effects - bias) ** 2).sum(0) + looks * habits.doubt(level, 0)
        competence = looks / habits.noise
        return bias, np.maximum(variance, 0), competence / np.median(competence)

    def _corrected(self, bias: Floats, level: Floats, quality: Floats, taper: float) -> Floats:
        """Each score less its rater's reported bias, which shrinks towards the end of the scale that they favour."""
        ratings, lean = self._ratings, np.sign(bias) * taper
        at_middle = self._trust * bias / np.maximum(1 + lean * (1 - 2 * level), 0.25)
        effect = at_middle[ratings.rater] * (1 + lean[ratings.rater] * (1 - 2 * quality.clip(0, 1))[ratings.item])
        corrected: Floats = (ratings.share - effect).clip(0, 1)
        return corrected

    def _say(self, weight: Floats) -> Floats:
        ratings = self._ratings
        return self._trust * ratings.share_of_item(weight) + ((1 - self._trust) / ratings.item_reviews)[ratings.item]
