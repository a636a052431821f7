"""What staff see of team-mates' ratings."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from django.db.models import Count, F

from peer_review.db.cached_counts import remembered
from peer_review.domain.teams.factors import MIN_RATERS, ratings_in, standings
from peer_review.models import Assignment, Authorship, Rater, Submission
from peer_review.models.teams import TeamNote, TeamRating, TeamRule


@dataclass(frozen=True)
class Overview:
    """`works` are the keys of all work by teams, with those that need a look first."""

    works: list[int]
    in_conflict: int
    inflated: int
    students: int
    rated: int

    @property
    def unrated(self) -> int:
        return self.students - self.rated


@dataclass
class Member:
    """`standing` is their row of `standings`, if they have one. `received` is from team-mates."""

    student: Rater
    is_author: bool = False
    standing: dict[str, Any] = field(default_factory=dict)
    received: list[TeamRating] = field(default_factory=list)
    given: list[TeamRating] = field(default_factory=list)
    own: int | None = None
    note: str = ""

    @property
    def is_left_out(self) -> bool:
        return any(not rating.counted for rating in self.given)

    @property
    def has_share(self) -> bool:
        return bool(self.standing.get("raters", 0) >= MIN_RATERS)

    @property
    def change(self) -> float:
        """To the team's grade, in percent."""
        return float(round(100 * (self.standing.get("factor", 1) - 1), 2))


@dataclass(frozen=True)
class TeamReport:
    work: Submission
    members: list[Member]

    @property
    def in_conflict(self) -> bool:
        return any(member.standing.get("conflict") for member in self.members)


@remembered
def overview(assignment: Assignment) -> Overview:
    authors = Authorship.objects.filter(submission__assignment=assignment).values_list("submission")
    sizes = dict(authors.annotate(size=Count("pk")).filter(size__gt=1))
    found = standings(TeamRule.of(assignment))
    teams = found.group_by("submission_id").agg(pl.col("conflict", "inflated").any())
    urgency = {key: 2 * conflict + inflated for key, conflict, inflated in teams.iter_rows()}
    by_name = assignment.submissions.order_by("sort_name", "pk").values_list("pk", flat=True)
    works = sorted((key for key in by_name if key in sizes or key in urgency), key=lambda key: -urgency.get(key, 0))
    rated = ratings_in(assignment).filter(submission__authors=F("rater")).values("submission", "rater").distinct()
    return Overview(
        works, int(teams["conflict"].sum()), int(found["inflated"].sum()), sum(sizes.values()), rated.count()
    )


def team_reports(assignment: Assignment, works: list[int]) -> list[TeamReport]:
    teams: dict[int, dict[int, Member]] = defaultdict(dict)

    def member(work: int, student: Rater) -> Member:
        return teams[work].setdefault(student.pk, Member(student))

    written = Authorship.objects.filter(submission__in=works).select_related("rater")
    for each in written.order_by("rater__sort_name", "pk"):
        member(each.submission_id, each.rater).is_author = True
    ratings = TeamRating.objects.filter(submission__in=works).select_related("rater", "teammate")
    for rating in ratings.order_by("rater__sort_name", "pk"):
        member(rating.submission_id, rating.rater).given.append(rating)
        rated = member(rating.submission_id, rating.teammate)
        if rating.rater_id == rating.teammate_id:
            rated.own = rating.score
        else:
            rated.received.append(rating)
    for note in TeamNote.objects.filter(submission__in=works).select_related("student"):
        member(note.submission_id, note.student).note = note.text
    for row in standings(TeamRule.of(assignment), works).iter_rows(named=True):
        if known := teams[row["submission_id"]].get(row["rater_id"]):
            known.standing = row
    found = assignment.submissions.defer("text").in_bulk(works)
    return [TeamReport(found[key], list(teams[key].values())) for key in works if key in found]
