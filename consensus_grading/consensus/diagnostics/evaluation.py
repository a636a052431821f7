"""How close each method comes to staff grades that it has not seen."""

import math

import numpy as np
import polars as pl

from consensus_grading import Consensus
from consensus_grading.consensus.arrays import Floats
from consensus_grading.consensus.pg1 import pg1

MIN_FOR_RANGE = 5  # staff grades
NO_ERROR = 1e-12  # A sum of squared shares of the scale that is below this is rounding.
COLUMNS = {"method": str, "error": float, "share_of_mean": float, "share_low": float, "share_high": float}
COLUMNS |= {"inside": float, "checks": int}


def evaluate(*gradings: Consensus) -> pl.DataFrame:
    """A row for each grading of the same ratings and staff grades, and one for PG1. docs/command.md has the columns."""
    if gradings[0].held_out.is_empty():
        return pl.DataFrame(schema=COLUMNS)
    methods = {grading.method: grading.held_out for grading in gradings} | {"pg1": _by_pg1(gradings[0])}
    return pl.DataFrame([{"method": name} | accuracy(table) for name, table in methods.items()], COLUMNS)


def _by_pg1(consensus: Consensus) -> pl.DataFrame:
    ratings, item = consensus.ratings, consensus.held_out["item"].to_numpy()
    mean, draws = pg1(ratings.rater, ratings.item, ratings.share, item)
    shares = np.vstack([mean[item], np.quantile(draws, [0.05, 0.95], axis=0)]).clip(0, 1)
    grade, low, high = ratings.item_low[item] + ratings.item_span[item] * shares
    return consensus.held_out.with_columns(grade=grade, low=low, high=high)


def accuracy(unseen: pl.DataFrame) -> dict[str, float | None]:
    """For any rows of `Consensus.held_out`. Each counts as a share of its scale, and `error` is on their mean scale."""
    staff, span = pl.col("staff"), pl.col("span")
    ours, plain = (unseen.select(((pl.col(name) - staff) / span) ** 2)[name].to_numpy() for name in ("grade", "mean"))
    share = math.sqrt(ours.sum() / plain.sum()) if plain.sum() > NO_ERROR else None
    reach = _log_reach(ours, plain)
    return {
        "error": math.sqrt(ours.mean()) * unseen.select(span.mean()).item(),
        "share_of_mean": share,
        "share_low": None if share is None or reach is None else share * math.exp(-reach),
        "share_high": None if share is None or reach is None else share * math.exp(reach),
        "inside": unseen.select(staff.is_between(pl.col("low") - 1e-9, pl.col("high") + 1e-9).mean()).item(),
        "checks": len(unseen),
    }


def _log_reach(ours: Floats, plain: Floats) -> float | None:
    """Half of a 90% interval for the logarithm of the ratio of two errors, by the paired jackknife."""
    from scipy.special import stdtrit

    without_each = np.array([ours.sum() - ours, plain.sum() - plain])
    if len(ours) < MIN_FOR_RANGE or without_each.min() < NO_ERROR:
        return None
    logarithms, freedom = np.log(without_each[0] / without_each[1]) / 2, len(ours) - 1
    return float(stdtrit(freedom, 0.95) * np.sqrt(freedom * logarithms.var()))
