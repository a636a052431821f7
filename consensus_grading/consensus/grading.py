"""Ratings in, grades out."""

from dataclasses import replace

import numpy as np
import polars as pl

from consensus_grading.consensus.arrays import Floats, extremes, means, sums
from consensus_grading.consensus.calibration import PeerGrades, calibrate
from consensus_grading.consensus.cells import WORK
from consensus_grading.consensus.estimate import Z_90, Estimate
from consensus_grading.consensus.methods import DEFAULT_METHOD, METHODS, PAPER_METHODS
from consensus_grading.consensus.model import Model
from consensus_grading.consensus.practice import read_practice
from consensus_grading.consensus.priority import check_priority
from consensus_grading.consensus.ratings import Ratings, peer_rows
from consensus_grading.consensus.result import Consensus
from consensus_grading.consensus.rounds import Anchors
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.consensus.staff import Checks, matched_checks, read_checks
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MAX_LIFT = 0.15  # How far above its highest score peers alone can put a grade, as a share of the scale.


def grade(
    ratings: pl.DataFrame,
    rubric: Rubrics,
    *,
    staff: pl.DataFrame | None = None,
    practice: pl.DataFrame | None = None,
    method: str = DEFAULT_METHOD,
) -> Consensus:
    """Grade a course. docs/library.md describes the tables."""
    if method not in METHODS:
        raise InputError(_("There is no grading method named “%(name)s”.") % {"name": method})
    coded = Ratings.from_rows(peer_rows(ratings, rubric), rubric)
    checks = None if staff is None or staff.is_empty() else read_checks(staff, coded, rubric)
    if coded.submissions.is_empty():
        estimate = Estimate.of_nothing()
        grades = _table(coded, *[np.empty(0)] * 6)
        return Consensus(_with_staff_grades(grades, checks), method, coded, estimate, checks)
    model = None
    if method in PAPER_METHODS:
        from consensus_grading.consensus import paper

        estimate = paper.estimate(coded, method)
    else:
        samples = None if practice is None or practice.is_empty() else read_practice(practice, coded, rubric)
        model = Model(coded, samples)
        estimate = model.estimate() if method == DEFAULT_METHOD else model.plain_estimate(method)
    grades, estimate = _grades(coded, estimate, checks, model if method == DEFAULT_METHOD else None)
    return Consensus(_with_staff_grades(grades, checks), method, coded, estimate, checks)


def _grades(
    ratings: Ratings, estimate: Estimate, checks: Checks | None, model: Model | None
) -> tuple[pl.DataFrame, Estimate]:
    """Only the default method, whose `model` is given, pulls grades towards the class or lets spot checks move it."""
    least, greatest = _guards(ratings)
    from_peers = estimate.quality.clip(least, greatest)
    corrected = from_peers if model is None else _before_class_pull(ratings, estimate, from_peers).clip(least, greatest)
    peers = PeerGrades(from_peers, estimate.expected_error(ratings), ratings.item_share, ratings.item_assignment)
    item, staff, grader = matched_checks(checks, ratings)
    calibration = calibrate(peers, item, staff, grader)
    final, variance = from_peers, peers.variance
    if model is not None and len(item):
        estimate = model.estimate(Anchors(item, from_peers[item] + calibration.own_gap, calibration.own_variance))
        peers = replace(peers, grade=estimate.quality.clip(least, greatest), variance=estimate.expected_error(ratings))
        final, variance = calibration.apply(peers)
    priority = check_priority(peers, calibration, item)
    # A guard moves the grade for fairness, and tells nothing about the work: the interval stays where the evidence is.
    centre = final + estimate.quality.clip(0, 1) - peers.grade
    return _table(ratings, corrected, from_peers, final, centre, variance, priority), estimate


def _guards(ratings: Ratings) -> tuple[Floats, Floats]:
    """The lowest and the highest grade that peers alone can give each item."""
    least, greatest = extremes(ratings.item, ratings.share, len(ratings.submissions))
    where, assignments = ratings.item_assignment, len(ratings.assignments)
    # Where nearly all scores are the same, nothing speaks for a grade well above them.
    used = extremes(where, greatest, assignments)[1] - extremes(where, least, assignments)[0]
    return least, np.where(greatest > 0, np.minimum(greatest + np.minimum(used, MAX_LIFT)[where], 1), 0)


def _before_class_pull(ratings: Ratings, estimate: Estimate, grade: Floats) -> Floats:
    """The weighted mean of the corrected scores, as far as the rest of the way to the grade is towards the class."""
    corrected, say = estimate.corrected_and_weight(ratings)
    mean = sums(ratings.item, say * corrected, len(grade))
    centre = means(ratings.item_assignment, grade, len(ratings.assignments))[ratings.item_assignment]
    return np.where((mean - grade) * (grade - centre) > 0, mean, grade)


def _table(
    ratings: Ratings,
    corrected: Floats,
    from_peers: Floats,
    final: Floats,
    centre: Floats,
    variance: Floats,
    priority: Floats,
) -> pl.DataFrame:
    reach, mean = Z_90 * np.sqrt(variance), ratings.item_mean

    def points(share: Floats) -> Floats:
        # A grade that did not move is the mean to the last digit.
        return np.where(abs(share - ratings.item_share) < 1e-11, mean, ratings.item_points(share))

    corrected, from_peers, final = points(corrected), points(from_peers), points(final)
    return ratings.submissions.with_columns(
        grade=final,
        low=np.minimum(ratings.item_points(centre - reach), final),
        high=np.maximum(ratings.item_points(centre + reach), final),
        mean=mean,
        median=ratings.item_median,
        ratings=ratings.item_reviews,
        reviewer_step=corrected - mean,
        class_step=from_peers - corrected,
        staff_step=final - from_peers,
        checked=np.zeros(len(final), bool),
        check_priority=priority,
    )


def _with_staff_grades(grades: pl.DataFrame, checks: Checks | None) -> pl.DataFrame:
    """A staff grade is final for its submission."""
    if checks is None:
        return grades
    staff, checked = checks.grades.select(*WORK, "staff"), pl.col("staff").is_not_null()
    from_peers = (pl.col("grade") - pl.col("staff_step")).fill_null(0)
    return (
        grades.cast(staff.select(WORK).schema)
        .join(staff, on=WORK, how="full", coalesce=True)
        .with_columns(
            *(pl.coalesce("staff", name).alias(name) for name in ("grade", "low", "high")),
            pl.col("ratings", "reviewer_step", "class_step", "check_priority").fill_null(0),
            staff_step=pl.when(checked).then(pl.col("staff") - from_peers).otherwise("staff_step"),
            checked=checked,
        )
        .drop("staff")
        .sort(WORK)
    )
