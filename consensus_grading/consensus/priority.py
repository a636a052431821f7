"""Which submissions staff should grade next."""

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, counts, sums
from consensus_grading.consensus.calibration import Calibration, PeerGrades
from consensus_grading.consensus.estimate import Estimate
from consensus_grading.consensus.ratings import Ratings

EVENNESS = 4  # All work is taken to be equally easy to grade, with the force of this many reviews.
DOUBT_IN_MOVES = 0.25
PLANNED = 20  # After this many more checks in an assignment, another adds little to what is known of its class.
CANDIDATES = 400  # They are picked from this many of the most doubtful submissions.


def own_error(ratings: Ratings, estimate: Estimate, peers: PeerGrades) -> Floats:
    """The expected squared error of each grade: more where its raters disagree, or it was moved far."""
    gap = ratings.share - estimate.offset - estimate.slope * estimate.quality[ratings.item]
    misfit = sums(ratings.item, gap**2 / estimate.scatter, len(peers.grade))
    disagreement = (EVENNESS + misfit) / (EVENNESS + ratings.item_reviews - 1)
    return peers.variance * disagreement + DOUBT_IN_MOVES * (peers.grade - peers.plain) ** 2


def check_priority(peers: PeerGrades, own_error: Floats, calibration: Calibration, checked: Codes) -> Floats:
    """The squared error that checking each item is expected to remove, from it and from the rest of its class.

    Each pick is made as if the ones before it were done, so the top of the list covers weak and strong work.
    """
    priority = own_error + calibration.extra_variance
    priority[checked] = 0
    features, noise = peers.features(), peers.variance + calibration.extra_variance
    # Rounding makes equal submissions tie in any units.
    order = np.lexsort((-priority.round(12), peers.assignment))
    groups = np.split(order, np.cumsum(counts(peers.assignment, len(calibration.covariance)))[:-1])
    for members, covariance in zip(groups, calibration.covariance, strict=True):
        members = members[priority[members] > 0]
        reach, pool = features[:, members] @ features[:, members].T, members[:CANDIDATES]
        for _ in range(PLANNED):
            if not len(pool):
                break
            learned = covariance @ features[:, pool]
            surprise = noise[pool] + (learned * features[:, pool]).sum(0)
            gain = priority[pool] + (learned * (reach @ learned)).sum(0) / surprise
            best = int(gain.argmax())
            # Submissions that look alike share a place, so that their names do not decide.
            alike = np.isclose(gain, gain[best], rtol=1e-9, atol=0)
            priority[pool[alike]] = gain[best]
            covariance = covariance - np.outer(learned[:, best], learned[:, best]) / surprise[best]
            pool = pool[~alike]
    return priority
