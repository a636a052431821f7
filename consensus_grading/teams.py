"""Each student's part in their team's work, from how team-mates rate each other.

A student's factor is fitted without any rating that they gave, so nothing that they do or leave undone can move it.
This is impartiality in the sense of de Clippel, Moulin and Tideman, "Impartial division of a dollar" (2008).
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from consensus_grading.consensus.scale import Scale
from consensus_grading.errors import InputError
from consensus_grading.grade_rules import LARGEST_TEAM
from consensus_grading.translation import gettext as _

Floats = NDArray[np.float64]

ROUNDS = 45
MAX_CELLS = 200_000  # Of the teams that are fitted at once.
# These are in equal shares.
OUTLIER = 0.25  # A rating this far from the fit has half the weight.
PRIOR_SPREAD = 0.3
# With a studentised residual above this, a team's ratings cannot all be true. More ratings have more room for chance.
CONFLICT, CONFLICT_PER_MEMBER = 0.3, 0.05
OVERCLAIM = 0.25
# These are in parts of the scale.
FAR_ABOVE = 0.3
LOW_SCORE = 0.25
TINY = 1e-9


def team_factors(ratings: pl.DataFrame, scale: Scale, *, min_raters: int = 1) -> pl.DataFrame:
    """One row per student, from a table of `team`, `author` (who is rated), `rater` and `score`.

    `factor` is 1 for an equal share. It stays 1 unless `min_raters` team-mates compared the student with someone else,
    and `raters` counts those who did. In a team of two nobody can. `received` is the plain mean from team-mates, `own`
    the self-rating, and `rated` how many team-mates the student rated. `inflated` marks a self-rating far above what
    the others say, and `conflict` every member of a team whose ratings contradict each other.
    """
    ratings = _checked(ratings, scale)
    sides = [ratings.select("team", student=side) for side in ("author", "rater")]
    members = pl.concat(sides).unique().sort("team", "student")
    members = members.with_columns(size=pl.len().over("team"), seat=pl.int_range(pl.len()).over("team"))
    if len(large := members.filter(pl.col("size") > LARGEST_TEAM)):
        message = _("The team “%(team)s” has %(size)s members. A team has at most %(most)s.")
        raise InputError(message % {"team": large["team"][0], "size": large["size"][0], "most": LARGEST_TEAM})
    cells = ratings.join(members.rename({"student": "author"}), on=["team", "author"]).join(
        members.select("team", rater="student", by="seat"), on=["team", "rater"]
    )
    parts = []
    # Teams of one size are fitted together. Size 1 is always there, so that an empty table has its columns.
    for size in {1, *members["size"].unique()}:
        seated, given = members.filter(size=size), cells.filter(size=size)
        scores = np.full((len(seated) // size, size, size), np.nan)
        team = (given["team"].rank("dense") - 1).to_numpy()
        scores[team, given["by"].to_numpy(), given["seat"].to_numpy()] = given["score"].to_numpy()
        batches = np.array_split(scores, 1 + len(scores) * size**3 // MAX_CELLS)
        found = pl.concat(_describe(batch, scale, min_raters) for batch in batches)
        parts.append(seated.select("team", "student").hstack(found))
    return pl.concat(parts).sort("team", "student")


def _checked(ratings: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    key = ["team", "author", "rater"]
    if missing := [name for name in (*key, "score") if name not in ratings.columns]:
        raise InputError(_("The table has no column “%(name)s”.") % {"name": missing[0]})
    ratings = ratings.select(*key, pl.col("score").cast(pl.Float64).fill_nan(None))
    if any(ratings[name].has_nulls() for name in key):
        raise InputError(_("Every rating needs a team, an author and a rater."))
    if not ratings["score"].is_between(scale.low - TINY, scale.high + TINY).all():
        raise InputError(_("A score is not between %(low)g and %(high)g.") % {"low": scale.low, "high": scale.high})
    if ratings.select(key).is_duplicated().any():
        raise InputError(_("Someone rates the same team-mate twice."))
    return ratings


def _mean(values: Floats, axis: int) -> Floats:
    """Of those that are not NaN, and NaN if there are none."""
    count = np.isfinite(values).sum(axis)
    return np.where(count, np.nansum(values, axis) / np.maximum(count, 1), np.nan)


def _describe(scores: Floats, scale: Scale, min_raters: int) -> pl.DataFrame:
    """`scores` runs over teams, raters and authors, with NaN for no rating."""
    size, zero = scores.shape[1], min(scale.low, 0)
    others = ~np.eye(size, dtype=bool)
    own, given = np.diagonal(scores, axis1=1, axis2=2), np.where(others, scores, np.nan)
    received, level, rated = _mean(given, 1), _mean(given, 2) - zero, np.isfinite(given).sum(2)
    # A single score says only how generous its rater is.
    compared = np.isfinite(given) & (rated > 1)[..., None]
    relative = np.divide(given - zero, level[..., None], np.ones_like(given), where=compared & (level > 0)[..., None])

    without_own = compared[:, None] & others[:, :, None]
    shares = np.diagonal(_fit(relative[:, None], without_own, robust=True)[0], axis1=1, axis2=2)
    if size == 3:
        # Two raters always fit exactly, so no residual shows a grudge. What only one of them says counts for less.
        variance = np.nanvar(np.where(others, relative, np.nan), axis=1)
        shares = 1 + (shares - 1) * PRIOR_SPREAD**2 / (PRIOR_SPREAD**2 + variance)
    raters = compared.sum(1)
    factor = np.where(raters >= max(min_raters, 1), shares.round(6), 1.0)

    claim = size * (own - zero) / np.maximum(own - zero + (size - 1) * level, TINY)
    # Whoever gives everyone full marks is generous, and claims no more than an equal share.
    inflated = (own - received >= FAR_ABOVE * scale.span) & ~((raters > 0) & (claim - shares < OVERCLAIM))
    conflict = _fit(relative, compared, robust=False)[1] > CONFLICT + CONFLICT_PER_MEMBER * min(size, 8)
    if size == 2:
        conflict = (received <= scale.low + LOW_SCORE * scale.span).any(1)
    columns = {"factor": factor, "received": received, "own": own, "raters": raters, "rated": rated}
    columns |= {"inflated": inflated, "conflict": conflict.repeat(size)}
    return pl.DataFrame({name: values.ravel() for name, values in columns.items()}, nan_to_null=True)


def _spectral_shares(relative: Floats, weight: Floats) -> Floats:
    """Where the fit starts, and exact if the raters agree.

    It is the stationary distribution of a chain that moves to a team-mate at the rate of their scores, as in Maystre
    and Grossglauser, "Fast and accurate inference of Plackett-Luce models" (2015).
    """
    size = weight.shape[-1]
    rates = np.einsum("...ra,...rb->...ba", weight, weight * relative) + TINY**0.75  # Links those whom nobody compared.
    balance = rates - np.eye(size) * rates.sum(-2, keepdims=True)
    balance[..., 0, :] = 1 / size
    shares: Floats = np.linalg.inv(balance)[..., 0]
    return shares.clip(0)


def _fit(relative: Floats, seen: NDArray[np.bool_], *, robust: bool) -> tuple[Floats, Floats]:
    """Fit score = the rater's generosity × the author's share, by alternating least squares over the last two axes.

    Returns the shares, whose mean is 1, and the largest studentised residual. `robust` reweights as for Cauchy
    errors, and shrinks towards equal shares as far as the raters disagree. The number of rounds is fixed, so that a
    team's result does not depend on which teams are fitted beside it.
    """
    is_rated = seen.any(-2)
    members = np.maximum(is_rated.sum(-1, keepdims=True), 1)
    freedom = np.maximum(seen.sum((-2, -1)) - seen.any(-1).sum(-1) - members[..., 0] + 1, 1)
    weight = seen.astype(np.float64)
    share = _spectral_shares(relative, weight)
    prior_precision = np.full(members.shape, TINY)
    for round_ in range(ROUNDS):
        weighted = weight * relative
        generosity = (np.einsum("...ra,...a->...r", weighted, share) + TINY) / (
            np.einsum("...ra,...a->...r", weight, share**2) + TINY
        )
        share = (np.einsum("...ra,...r->...a", weighted, generosity) + prior_precision) / (
            np.einsum("...ra,...r->...a", weight, generosity**2) + prior_precision
        )
        squares = seen * (relative - generosity[..., None] * share[..., None, :]) ** 2
        share = np.where(is_rated, share * members / np.maximum((share * is_rated).sum(-1, keepdims=True), TINY), 1)
        # Until the plain fit has settled, a large residual is no sign of an outlier.
        if robust and round_ >= ROUNDS // 3:
            weight = seen / (1 + squares / OUTLIER**2)
            variance = (weight * squares).sum((-2, -1)) / freedom
            prior_precision = variance[..., None] / PRIOR_SPREAD**2 + TINY
    return share, np.sqrt(squares.max((-2, -1)) * seen.sum((-2, -1)) / freedom)
