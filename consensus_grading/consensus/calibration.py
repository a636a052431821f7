"""What spot checks say about the level and the spread of the whole class.

A Bayesian regression of the gap between staff and peers. The course has a level and a slope, each assignment departs
from those a little, and each member of staff has a level of their own. All are shrunk towards zero.
"""

from dataclasses import dataclass

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, Mask, means, sums, variances
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

# Prior standard deviations of a level, in shares of the scale, and of a slope.
COURSE = (0.05, 0.05)
ASSIGNMENT = (0.035, 0.05)
SELECTION = (0.07, 0.3)  # for each standard deviation by which the checked work is weaker, or stronger, than the rest
GRADER = 0.02
UNDO = 0.5  # the share of the model's corrections that staff would take back

USUAL_EXTRA = 0.08**2  # Variance between staff and peers that more peers would not remove,
EXTRA_CHECKS = 3  # which counts as much as this many checks.
EXCEPTIONS = 0.01  # The share of checks that say nothing about the class: plagiarism, a missing file, a slip.
FIRST_MOVE = 0.01  # One check in a course moves it at most this share of the scale, two four times as far, and so on.
MIN_SLOPE = -0.5  # Checks can halve the spread of the class, but never flatten or reverse its order.
ROUNDS = 20
MAX_GROUPS = 1000  # checked assignments plus graders. Time grows with the cube of this.


@dataclass(frozen=True)
class PeerGrades:
    """Per item, on a scale from 0 to 1."""

    grade: Floats
    variance: Floats
    plain: Floats
    assignment: Codes

    def features(self) -> Floats:
        """What a move may depend on, in rows: the level, the slope, and the model's own correction."""
        assignments = int(self.assignment.max()) + 1
        centred = [
            values - means(self.assignment, values, assignments)[self.assignment]
            for values in (self.grade, self.plain - self.grade)
        ]
        return np.array([np.ones(len(self.grade)), *centred])


@dataclass(frozen=True)
class Calibration:
    effects: Floats  # per assignment and feature
    covariance: Floats  # per assignment, between features
    extra_variance: float
    most_move: float
    most_fall_from_top: float
    # Per check: the part of its gap that is about that submission alone, and how far that may be off.
    own_gap: Floats
    own_variance: Floats

    def apply(self, peers: PeerGrades) -> tuple[Floats, Floats]:
        """The grades that staff would give, and their variances."""
        features, assignment = peers.features(), peers.assignment
        move = np.einsum("ik,ki->k", features, self.effects[assignment]).clip(-self.most_move, self.most_move)
        # Unanimous full marks fall only if staff have lowered such marks, and unanimous zeros stay.
        move = np.where(peers.plain == 1, np.maximum(move, -self.most_fall_from_top), move * (peers.plain > 0))
        doubt = np.einsum("ik,kij,jk->k", features, self.covariance[assignment], features)
        return peers.grade + move, peers.variance + self.extra_variance + doubt


def calibrate(peers: PeerGrades, item: Codes, staff: Floats, grader: Codes) -> Calibration:
    """`item`, `staff` and `grader` are per check, and may be empty."""
    design, gap, variance = _Design(peers, item, grader), staff - peers.grade[item], peers.variance[item]
    # A narrow start would take a large effect for noise, and a wide one would believe a few checks that line up.
    prior, extra, usual = np.where(design.heavy, 1 + len(item) / 5, 1) * design.prior, USUAL_EXTRA, np.ones(len(item))
    for _round in range(ROUNDS):
        effects, covariance = design.solve(gap, usual / (variance + extra), prior)
        left, doubt = design.residuals(gap, effects, covariance)
        square = left**2 + doubt
        extra = max(0.0, (usual @ (square - variance) + EXTRA_CHECKS * USUAL_EXTRA) / (usual.sum() + EXTRA_CHECKS))
        density = np.exp(-(left**2) / (variance + extra) / 2) / np.sqrt(2 * np.pi * (variance + extra))
        usual = np.maximum(density / (density + EXCEPTIONS), 1e-6)
        prior = np.where(design.heavy, (design.prior + effects**2 + covariance.diagonal()) / 2, design.prior)

    shared = design.shared
    total = np.einsum("fc,ac->af", design.SUM, effects[shared])
    total[:, 1], total[:, 2] = np.maximum(total[:, 1], MIN_SLOPE), total[:, 2].clip(0, 1)
    top = peers.plain[item] == 1
    return Calibration(
        total,
        design.SUM @ covariance[shared[:, :, None], shared[:, None, :]] @ design.SUM.T,
        extra,
        FIRST_MOVE * len(item) ** 2,
        float(-gap[top].mean()) if top.any() else 0.0,
        left,
        (variance + extra) / usual - variance + USUAL_EXTRA / 4,
    )


class _Design:
    """A sparse design matrix: each check has `values` in its `columns`."""

    # Adds an assignment's shared columns (course level, course slope, undo, own level, own slope) up per feature.
    SUM = np.array([[1, 0, 0, 1, 0], [0, 1, 0, 0, 1], [0, 0, 1, 0, 0]])

    def __init__(self, peers: PeerGrades, item: Codes, grader: Codes) -> None:
        assignments, where = int(peers.assignment.max()) + 1, peers.assignment[item]
        features = peers.features()[:, item]
        ones, distance = features[:2]
        checked = np.unique(where)
        graders, grader = np.unique(grader, return_inverse=True)
        if len(checked) + len(graders) > MAX_GROUPS:
            message = _("Staff grades can come from at most %(most)s assignments and graders, counted together.")
            raise InputError(message % {"most": MAX_GROUPS})

        # Weak work that staff picked out was under-rated or over-rated for reasons that the rest does not share.
        # Two columns take that up, and move no grade.
        scores = distance / np.sqrt(variances(peers.assignment, peers.grade, assignments)[where] + 1e-6)
        lopsided = np.sqrt(max(1e-12, (scores.sum() ** 2 - len(item)) / max(len(item), 1) ** 2))
        among_checked = distance - distance.sum() / max(len(item), 1)

        # The assignments without a check share one last pair of columns, which keeps its prior.
        deviations = [*COURSE, UNDO, *np.multiply(SELECTION, lopsided), *ASSIGNMENT * (len(checked) + 1)]
        own = np.full(assignments, len(deviations) - 2)
        own[checked] = 5 + 2 * np.arange(len(checked))
        self.shared = np.column_stack([0 * own, 0 * own + 1, 0 * own + 2, own, own + 1])
        self.columns = np.vstack([self.shared[where].T, 0 * where + 3, 0 * where + 4, len(deviations) + grader])
        # A lone grader is the standard, and has no level of their own.
        self.values = np.vstack([features, ones, distance, ones, among_checked, ones * (len(graders) > 1)])
        self.prior = np.square([*deviations, *[GRADER] * len(graders)])
        # Most courses and graders are close and a few are far off, so their priors are Cauchy.
        column = np.arange(len(self.prior))
        self.heavy: Mask = (column < len(COURSE)) | (column >= len(deviations))

    def solve(self, gap: Floats, weight: Floats, prior: Floats) -> tuple[Floats, Floats]:
        size, weighted = len(prior), self.values * weight
        pairs, products = self.columns[:, None] * size + self.columns, weighted[:, None] * self.values
        information = sums(pairs.ravel(), products.ravel(), size * size).reshape(size, size)
        covariance = np.linalg.inv(information + np.diag(1 / prior)).astype(np.float64, copy=False)
        return covariance @ sums(self.columns.ravel(), (weighted * gap).ravel(), size), covariance

    def residuals(self, gap: Floats, effects: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """What the fit leaves of each gap, and the fit's variance there."""
        between = covariance[self.columns[:, None], self.columns]
        doubt = np.einsum("ik,ijk,jk->k", self.values, between, self.values)
        return gap - (self.values * effects[self.columns]).sum(0), doubt
