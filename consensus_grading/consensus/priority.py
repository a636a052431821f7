"""Which submissions staff should grade next."""

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, counts
from consensus_grading.consensus.calibration import COURSE, Calibration, PeerGrades

PLANNED = 20  # After this many more checks in an assignment, another adds little to what is known of its class.
CANDIDATES = 400  # They are picked from this many of the most doubtful submissions, and as many with full marks.


def check_priority(peers: PeerGrades, calibration: Calibration, checked: Codes) -> Floats:
    """The squared error that checking each item is expected to remove, from it and from the rest of its class.

    Each pick is made as if the ones before it were done, so the top of the list covers weak and strong work.
    """
    priority = peers.variance + calibration.extra_variance
    priority[checked] = 0
    # Unanimous full marks move only once staff have seen some, which makes them one more thing to learn about.
    top = peers.plain == 1
    features = np.vstack([peers.features(), top])
    covariances = np.pad(calibration.covariance, ((0, 0), (0, 1), (0, 1)))
    covariances[:, -1, -1] = 1 / (
        COURSE[0] ** -2 + (top / (peers.variance + calibration.extra_variance))[checked].sum()
    )

    order = np.argsort(peers.assignment, kind="stable")
    groups = np.split(order, np.cumsum(counts(peers.assignment, len(covariances)))[:-1])
    for members, covariance in zip(groups, covariances, strict=True):
        # One figure for all, or the work that raters agree on would crowd out the work that they dispute.
        noise = peers.variance[members].mean() + calibration.extra_variance
        members = members[priority[members] > 0]
        reach = features[:, members] @ features[:, members].T
        pool = np.union1d(_most_doubtful(members, priority), _most_doubtful(members[top[members]], priority))
        for _ in range(PLANNED):
            if not len(pool):
                break
            learned = covariance @ features[:, pool]
            surprise = noise + (learned * features[:, pool]).sum(0)
            gain = priority[pool] + (learned * (reach @ learned)).sum(0) / surprise
            best = int(gain.argmax())
            # Submissions that look alike share a place, so that their names do not decide.
            alike = gain >= gain[best] * (1 - 1e-9)
            priority[pool[alike]] = gain[best]
            covariance = covariance - np.outer(learned[:, best], learned[:, best]) / surprise[best]
            pool = pool[~alike]
    return priority


def _most_doubtful(items: Codes, error: Floats) -> Codes:
    return items if len(items) <= CANDIDATES else items[np.argpartition(-error[items], CANDIDATES)[:CANDIDATES]]
