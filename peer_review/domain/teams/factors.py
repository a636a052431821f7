"""From team-mates' ratings to the factor in each student's grade."""

import polars as pl
from django.db.models import QuerySet

from consensus_grading.consensus.scale import Scale
from peer_review.db.bulk import read_frame, read_matching
from peer_review.models import Assignment
from peer_review.models.teams import Contribution, TeamRating, TeamRule

SCALE = Scale(Contribution.FAR_LESS.value, Contribution.FAR_MORE.value)
# With one rater, a student's grade would tell them what that team-mate gave.
MIN_RATERS = 2
# An exact share could be traced back to the few scores behind it.
SHARE_STEP = 0.05

_COLUMNS = {
    "team": ("submission_id", pl.Int64),
    "author": ("teammate_id", pl.Int64),
    "rater": ("rater_id", pl.Int64),
    "score": ("score", pl.Float64),
}


def ratings_in(assignment: Assignment) -> QuerySet[TeamRating]:
    return TeamRating.objects.filter(submission__assignment=assignment)


def with_teammates(rule: TeamRule, people: list[int] | None) -> list[int] | None:
    """Whatever changes these people's ratings changes their team-mates' grades too."""
    if people is None or not rule.moves_grades:
        return people
    ratings, team = ratings_in(rule.assignment), {"team": _COLUMNS["team"]}
    works = pl.concat(read_matching(ratings, side, people, **team) for side in ("rater_id", "teammate_id"))
    rated = read_matching(ratings, "submission_id", works["team"].unique(), author=_COLUMNS["author"])
    return list({*people, *rated["author"]})


def standings(rule: TeamRule, works: list[int] | None = None) -> pl.DataFrame:
    """The library's table by `submission_id` and `rater_id`, with its factor as `share`, and the grade's `factor`."""
    from consensus_grading.teams import team_factors

    counted = ratings_in(rule.assignment).filter(counted=True)
    ratings = (
        read_frame(counted, **_COLUMNS) if works is None else read_matching(counted, "submission_id", works, **_COLUMNS)
    )
    share = (pl.col("factor") / SHARE_STEP).round() * SHARE_STEP
    factor = (1 + rule.strength / 100 * (share - 1)).clip(1 - rule.max_loss / 100, 1 + rule.max_gain / 100)
    return (
        team_factors(ratings, SCALE, min_raters=MIN_RATERS)
        .with_columns(share=share, factor=factor.round(4) if rule.moves_grades else pl.lit(1.0))
        .rename({"team": "submission_id", "student": "rater_id"})
    )


def with_factor(rule: TeamRule, rows: pl.DataFrame) -> pl.DataFrame:
    """For the pending side of some students' grades."""
    if not rule.moves_grades:
        return rows.with_columns(factor=pl.lit(1.0))
    key = ["submission_id", "rater_id"]
    factors = standings(rule, rows["submission_id"].drop_nulls().unique().to_list()).select(*key, "factor")
    return rows.join(factors, on=key, how="left").with_columns(
        factor=pl.when(pl.col("work").is_not_null()).then("factor").fill_null(1.0)
    )
