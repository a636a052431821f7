"""Ratings in, grades out."""

from dataclasses import replace

import numpy as np
import polars as pl

from consensus_grading.consensus import model
from consensus_grading.consensus.arrays import Floats, Groups
from consensus_grading.consensus.calibration import Calibrated, PeerGrades, StaffGrades, calibrate
from consensus_grading.consensus.cells import WORK
from consensus_grading.consensus.design import Reviews
from consensus_grading.consensus.estimate import Z_90, Estimate
from consensus_grading.consensus.gaps import peers_part
from consensus_grading.consensus.methods import DEFAULT_METHOD, METHODS, PAPER_METHODS
from consensus_grading.consensus.practice import Practice, read_practice
from consensus_grading.consensus.priority import check_priority
from consensus_grading.consensus.priors import Priors
from consensus_grading.consensus.ratings import Ratings
from consensus_grading.consensus.result import Consensus
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.consensus.staff import NO_ONE_GRADER, Checks, matched_checks
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

DEFAULT_PRIORS = Priors()


def grade(
    ratings: pl.DataFrame,
    rubric: Rubrics,
    *,
    staff: pl.DataFrame | None = None,
    practice: pl.DataFrame | None = None,
    method: str = DEFAULT_METHOD,
    priors: Priors = DEFAULT_PRIORS,
) -> Consensus:
    """Grade a course. docs/library.md describes the tables."""
    if method not in METHODS:
        raise InputError(_("There is no grading method named “%(name)s”.") % {"name": method})
    part = peers_part(ratings, rubric, staff, practice)
    coded, checks = part.ratings, part.checks
    if coded.submissions.is_empty():
        grades, estimate, calibrated = _table(coded, *[np.empty(0)] * 6), Estimate.of_nothing(), None
    else:
        samples = read_practice(None if method in PAPER_METHODS else part.practice, coded, part.rubric)
        grades, estimate, calibrated = _grades(coded, checks, samples, method, priors)
    grades = _with_staff_grades(grades, checks)
    grades = part.gaps.add_marks(grades) if part.gaps else grades.with_columns(staff_part=0.0)
    return Consensus(grades, method, coded, estimate, checks, part.gaps, calibrated)


def _grades(
    ratings: Ratings, checks: Checks | None, practice: Practice, method: str, priors: Priors
) -> tuple[pl.DataFrame, Estimate, Calibrated]:
    reviews, staff = _with_practice(ratings, StaffGrades(*matched_checks(checks, ratings)), practice)
    estimate = _estimate(ratings, reviews, method, priors)
    peers = _peer_grades(reviews, estimate, priors)
    calibration = calibrate(peers, staff, priors)
    by_staff, variance = peers.grade + calibration.move(peers), calibration.variance(peers)
    priority = check_priority(peers, calibration, np.setdiff1d(np.flatnonzero(~reviews.is_sample), staff.item, True))

    # Under the other methods, staff grades move the interval and no grade.
    corrected = final = peers.grade
    if method == DEFAULT_METHOD:
        corrected, final = reviews.by_item.sum(np.multiply(*estimate.corrected_and_weight(ratings))), by_staff
    columns = np.array([corrected, peers.grade, final, by_staff, variance, priority])[:, ~reviews.is_sample]
    estimate = estimate.without_practice(ratings) if len(practice.item) else estimate
    return _table(ratings, *columns), estimate, Calibrated(peers, staff, priors, calibration)


def _with_practice(ratings: Ratings, checks: StaffGrades, practice: Practice) -> tuple[Reviews, StaffGrades]:
    items, samples = len(ratings.submissions), len(practice.assignment)
    reviews = Reviews(
        np.append(ratings.share, practice.score),
        Groups(np.append(ratings.item, practice.item)),
        Groups(np.append(ratings.rater, practice.rater)),
        Groups(np.append(ratings.item_assignment, practice.assignment)),
        np.arange(items + samples) >= items,
    )
    return reviews, StaffGrades(
        np.append(checks.item, items + np.arange(samples)),
        np.append(checks.grade, practice.staff_grade),
        np.append(checks.grader, np.full(samples, NO_ONE_GRADER)),
    )


def _estimate(ratings: Ratings, reviews: Reviews, method: str, priors: Priors) -> Estimate:
    if method in PAPER_METHODS:
        from consensus_grading.consensus import paper

        return paper.estimate(ratings, method)
    estimate = model.fit(reviews, priors)
    if method == DEFAULT_METHOD:
        return estimate
    # The mean or the median is the grade, and the model still describes the raters.
    by_item = reviews.by_item
    quality, weight = by_item.mean(reviews.score), by_item.each(1 / by_item.sizes)
    if method == "median":
        quality[~reviews.is_sample] = (ratings.item_median - ratings.item_low) / ratings.item_span
    return replace(estimate, quality=quality, explained=(reviews.score, weight))


def _peer_grades(reviews: Reviews, estimate: Estimate, priors: Priors) -> PeerGrades:
    return PeerGrades(
        estimate.quality.clip(*model.score_bounds(reviews, priors)),
        model.error_variance(reviews, estimate, priors),
        np.ones(len(estimate.quality)) if estimate.membership is None else estimate.membership,
        reviews.items_by_assignment,
        reviews.in_class,
    )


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
