"""Which submissions staff should grade next."""

import numpy as np

from consensus_grading.consensus.arrays import TINY, Codes, Floats
from consensus_grading.consensus.calibration import Calibration, PeerGrades

PLANNED = 20  # After this many more checks in an assignment, another adds little to what is known of its class.
CANDIDATES = 400  # They are picked from this many of the submissions with the greatest variance.
HEAVY_TAIL = 3  # A class's level is sometimes far off, so learning it is worth more than its variance suggests.


def check_priority(peers: PeerGrades, calibration: Calibration, candidates: Codes) -> Floats:
    """The squared error that checking each candidate is expected to remove, from it and from the rest of its class.

    Each pick is made as if the ones before it were done, so the top of the list covers weak and strong work.
    """
    features, where = peers.features, peers.by_assignment.code[candidates]
    own_error = peers.variance + peers.by_assignment.each(calibration.staff_variance)
    priority = np.zeros(len(own_error))
    priority[candidates] = own_error[candidates]
    covariances = calibration.covariance * [[HEAVY_TAIL, 1], [1, 1]]
    ends = np.cumsum(np.bincount(where, minlength=len(calibration.covariance)))
    groups = np.split(candidates[np.argsort(where, kind="stable")], ends[:-1])
    for pool, covariance in zip(groups, covariances, strict=True):
        reach = features[:, pool] @ features[:, pool].T
        if len(pool) > CANDIDATES:
            pool = pool[np.argpartition(-own_error[pool], CANDIDATES)[:CANDIDATES]]
        for _ in range(PLANNED):
            if not len(pool):
                break
            learned = covariance @ features[:, pool]
            # An exception says nothing about its class.
            surprise = own_error[pool] / (peers.membership[pool] + TINY) + (learned * features[:, pool]).sum(0)
            gain = own_error[pool] + (learned * (reach @ learned)).sum(0) / surprise
            best = int(gain.argmax())
            # Submissions that look alike share a place, so that their names do not decide.
            alike = gain >= gain[best] * (1 - 1e-9)
            priority[pool[alike]] = gain[best]
            covariance = covariance - np.outer(learned[:, best], learned[:, best]) / surprise[best]
            pool = pool[~alike]
    return priority
