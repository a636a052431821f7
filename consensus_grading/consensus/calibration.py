"""From the peers' grade to the one that staff would give: equation 9 of docs/method.md.

    staff - peers = course + level[assignment] + slope[assignment] * distance + level[grader] + error

A Bayesian linear regression, whose variances are fitted by expectation maximisation. With no checks it is its prior.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from consensus_grading.consensus.arrays import TINY, Codes, Floats, Groups, sums
from consensus_grading.consensus.model import ordinary_share
from consensus_grading.consensus.priors import Priors
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MAX_DISTANCE = 2  # standard deviations. A slope says nothing about work further than this from its class.
MIN_SLOPE = -0.5  # Checks can halve the spread of the class, but never flatten or reverse its order.
MAX_GROUPS = 1000  # checked assignments plus graders. Time grows with the cube of this.
# Checks far from the peers can be read as the class's level or as noisy staff. Run to its end, the fit takes one
# reading whole, and one score can tip it to the other. A few steps from a wide prior move smoothly between the two.
STEPS, FIRST_WIDTH = 6, 2


@dataclass(frozen=True)
class PeerGrades:
    """Per item, on a scale from 0 to 1."""

    grade: Floats
    variance: Floats
    membership: Floats  # the probability that the work is like its class
    by_assignment: Groups
    in_class: Floats  # its weight in its assignment's average, which is next to none for a practice sample

    @cached_property
    def features(self) -> Floats:
        """What a move depends on, in rows: a constant, and the distance from the assignment's average."""
        groups = self.by_assignment
        distance = self.grade - groups.each(groups.mean(self.grade, self.in_class))
        reach = MAX_DISTANCE * groups.each(np.sqrt(groups.mean(distance**2, self.in_class)))
        return np.array([np.ones(len(distance)), distance.clip(-reach, reach)])


class StaffGrades(NamedTuple):
    """Per check. Practice samples are checks too."""

    item: Codes
    grade: Floats
    grader: Codes


@dataclass(frozen=True)
class Calibration:
    # Per assignment
    effects: Floats  # the level and the slope
    covariance: Floats  # between the two
    staff_variance: Floats
    max_move: float

    def move(self, peers: PeerGrades) -> Floats:
        move: Floats = np.einsum("ik,ki->k", peers.features, self.effects[peers.by_assignment.code])
        # No grade more than doubles, so that empty work gains nothing from a harsh class.
        return move.clip(-self.max_move, np.minimum(self.max_move, peers.grade))

    def variance(self, peers: PeerGrades) -> Floats:
        """Of the grade that staff would give."""
        where = peers.by_assignment.code
        shared: Floats = np.einsum("ik,kij,jk->k", peers.features, self.covariance[where], peers.features)
        return peers.variance + self.staff_variance[where] + shared


class Calibrated(NamedTuple):
    """A calibration with what it was made from."""

    peers: PeerGrades
    staff: StaffGrades
    priors: Priors
    calibration: Calibration


def calibrate(peers: PeerGrades, staff: StaffGrades, priors: Priors) -> Calibration:
    item, regression = staff.item, _Regression(peers, staff, priors)
    by_assignment = Groups(peers.by_assignment.code[item], len(peers.by_assignment.sizes))
    gap, membership, prior_checks = staff.grade - peers.grade[item], peers.membership[item], priors.staff_weight
    staff_variance = np.full(len(by_assignment.sizes), priors.staff_noise**2)
    prior_variance, ordinary = FIRST_WIDTH * regression.prior_variance, membership
    for _step in range(STEPS):
        variance = peers.variance[item] + by_assignment.each(staff_variance)
        precision = ordinary / variance
        effects, covariance = regression.solve(gap, precision, prior_variance)
        fitted, fitted_variance = regression.predict(effects, covariance)

        # A check that the others would never predict is an exception: plagiarism, a missing file, a slip.
        cavity_share = 1 - precision * fitted_variance
        ordinary = membership * ordinary_share(
            (gap - fitted) / cavity_share, variance + fitted_variance / cavity_share, priors
        )
        excess = by_assignment.sum(ordinary * ((gap - fitted) ** 2 + fitted_variance - peers.variance[item]))
        checks = by_assignment.sum(ordinary) + prior_checks
        staff_variance = (np.maximum(excess, 0) + prior_checks * priors.staff_noise**2) / checks
        prior_variance = regression.updated_prior(effects**2 + covariance.diagonal())

    own, add_up = regression.columns_of_assignment, np.array([[1, 1, 0], [0, 0, 1]])
    level, slope = add_up @ effects[own].T
    # Other assignments can take the level only a little beyond what its own checks show, and less with each of those.
    shown = by_assignment.sum(precision * gap) / (by_assignment.sum(precision) + TINY)
    carried = priors.max_carry_over * prior_checks / checks
    level = level.clip(np.minimum(shown, 0) - carried, np.maximum(shown, 0) + carried)
    return Calibration(
        np.column_stack([level, np.maximum(slope, MIN_SLOPE)]),
        add_up @ covariance[own[:, :, None], own[:, None, :]] @ add_up.T,
        staff_variance,
        priors.max_first_move * len(item) ** 2,
    )


class _Regression:
    """A sparse design matrix: each check has `values` in its `columns`."""

    def __init__(self, peers: PeerGrades, staff: StaffGrades, priors: Priors) -> None:
        where = peers.by_assignment.code[staff.item]
        checked = np.unique(where)
        graders, grader = np.unique(staff.grader, return_inverse=True)
        if len(checked) + len(graders) > MAX_GROUPS:
            message = _("Staff grades can come from at most %(most)s assignments and graders, counted together.")
            raise InputError(message % {"most": MAX_GROUPS})

        # Staff who pick out weak work pick what peers over-rated. Two columns take that up, and move no grade.
        ones, distance = peers.features[:, staff.item]
        offset, spread = distance.sum() / max(len(distance), 1), peers.features[1].std() + TINY
        beyond_chance = np.sqrt(max(0, offset**2 - (2 * spread) ** 2 / max(len(distance), 1)))
        selection = priors.selection * beyond_chance * np.array([1, 1 / spread])

        # The course and the selection come first. Assignments without a check share two columns that keep their prior.
        own = [priors.assignment_level, priors.assignment_slope] * (len(checked) + 1)
        deviations = [priors.course_level, *selection, *own]
        level = np.full(len(peers.by_assignment.sizes), 3)
        level[checked] = 5 + 2 * np.arange(len(checked))
        self.columns_of_assignment = np.column_stack([0 * level, level, level + 1])
        others = [np.full_like(where, 1), np.full_like(where, 2), len(deviations) + grader]
        self.columns = np.vstack([self.columns_of_assignment[where].T, *others])
        # A lone grader is the standard, and has no level of their own.
        self.values = np.vstack([ones, ones, distance, ones, distance - offset, ones * (len(graders) > 1)])
        self.prior_variance = np.square([*deviations, *[priors.grader_level] * len(graders)]) + TINY

    def solve(self, gap: Floats, precision: Floats, prior_variance: Floats) -> tuple[Floats, Floats]:
        """The posterior mean and covariance of the effects."""
        size, weighted = len(prior_variance), self.values * precision
        pairs, products = self.columns[:, None] * size + self.columns, weighted[:, None] * self.values
        information = sums(pairs.ravel(), products.ravel(), size * size).reshape(size, size)
        covariance = np.linalg.inv(information + np.diag(1 / prior_variance)).astype(np.float64, copy=False)
        return covariance @ sums(self.columns.ravel(), (weighted * gap).ravel(), size), covariance

    def predict(self, effects: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of the fit at each check."""
        between = covariance[self.columns[:, None], self.columns]
        variance = np.einsum("ik,ijk,jk->k", self.values, between, self.values)
        return (self.values * effects[self.columns]).sum(0), variance

    def updated_prior(self, mean_square: Floats) -> Floats:
        """Most effects are small and a few are large, so each has a Cauchy prior: a normal whose variance is fitted."""
        return (self.prior_variance + mean_square) / 2
