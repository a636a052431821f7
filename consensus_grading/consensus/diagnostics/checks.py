"""How much staff grades have shown of a class, and whether another would show much more."""

from dataclasses import dataclass

import numpy as np

from consensus_grading import Consensus
from consensus_grading.consensus.estimate import Z_90

MIN_CHECKS = 3
# One more check is worth making while it would remove this share of the squared error of every other grade.
WORTHWHILE = 0.01


@dataclass(frozen=True)
class CheckProgress:
    """Plain values, in points on the criteria that peers score."""

    checks: int
    samples: int  # practice samples, which count as checks do
    # The class average that staff would give, with its 90% interval, and the ends of the scale.
    average: float
    low: float
    high: float
    bottom: float
    top: float
    enough: bool


def check_progress(consensus: Consensus, assignment: object) -> CheckProgress:
    """For an assignment that has peer ratings."""
    ratings = consensus.ratings
    assert consensus.calibrated is not None
    peers, staff, _priors, calibration = consensus.calibrated
    code = ratings.assignments.to_list().index(assignment)
    work, scale = np.flatnonzero(ratings.item_assignment == code), ratings.scales[code]
    seen = peers.by_assignment.code[staff.item] == code
    by_staff = (peers.grade + calibration.move(peers)).clip(0, 1)
    by_staff[staff.item] = staff.grade
    unchecked = np.setdiff1d(work, staff.item)
    level = calibration.covariance[code, 0, 0]
    own = calibration.staff_variance[code] + peers.variance[work].mean()
    variance = level * (len(unchecked) / len(work)) ** 2 + own * len(unchecked) / len(work) ** 2
    shares = by_staff[work].mean() + Z_90 * np.sqrt(variance) * np.array([0, -1, 1])
    average, low, high = (scale.low + scale.span * shares.clip(0, 1)).tolist()
    # A check removes level² / (level + own) of a variance of level + own.
    enough = not len(unchecked) or (seen.sum() >= MIN_CHECKS and (level / (level + own)) ** 2 < WORTHWHILE)
    checks = len(work) - len(unchecked)
    return CheckProgress(checks, int(seen.sum()) - checks, average, low, high, scale.low, scale.high, bool(enough))
