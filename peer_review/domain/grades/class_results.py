"""How a class did: the spread of its grades, their average, and each criterion."""

from typing import TypedDict, cast

import polars as pl
from django.db.models import Case, Exists, F, OuterRef, Q, TextField, When
from django.db.models.functions import Cast

from peer_review.db.bulk import read_frame, read_matching
from peer_review.db.cached_counts import remembered
from peer_review.domain.grades.rounding import rounded
from peer_review.models import Assignment, Authorship, Result
from peer_review.models.grades import DIFFERS, KEPT, ON_HOLD
from peer_review.models.student_grades import RELEASABLE, GradeState


class ClassResults(TypedDict):
    """Of `count` grades, the `unreleased` are not yet what their students see, and the `zeros` are for missing work.

    `bars` count them between the `edges`. `criteria` pairs each criterion's key with its average, on its own scale.
    """

    count: int
    unreleased: int
    zeros: int
    average: float
    median: float
    lowest: float
    highest: float
    edges: list[float]
    bars: list[int]
    criteria: list[tuple[int, float]]


@remembered
def class_results(assignment: Assignment) -> ClassResults | None:
    """The grades as the next release would leave them, so without those that are held. It reads the whole class."""
    from consensus_grading.report.charts.distributions import bin_counts

    grades = _grades(assignment)
    if grades.is_empty():
        return None
    value = pl.col("value")
    figures = grades.select(
        count=pl.len(),
        unreleased=pl.col("unreleased").sum(),
        zeros=(pl.col("state") == GradeState.MISSING.value).sum(),
        average=rounded(value.mean(), assignment),
        median=rounded(value.median(), assignment),
        lowest=value.min(),
        highest=value.max(),
    ).row(0, named=True)
    edges, bars = bin_counts(grades["value"], (assignment.low, assignment.high))
    spread = {"edges": edges.tolist(), "bars": bars, "criteria": _criteria(assignment, grades["result"].drop_nulls())}
    return cast(ClassResults, figures | spread)


def _grades(assignment: Assignment) -> pl.DataFrame:
    """Each student's own grade, and the work's where it has no author to have one."""

    def side(due: Q, **kinds: type[pl.DataType]) -> dict[str, tuple[Case, type[pl.DataType]]]:
        return {name: (Case(When(due, then=F(name)), default=F(f"released_{name}")), k) for name, k in kinds.items()}

    students = assignment.student_grades.all()
    works = assignment.grades.filter(~Exists(Authorship.objects.filter(submission=OuterRef("submission"))))
    moves = Q(status__in=RELEASABLE)
    frames = []
    for rows, due, more in ((students, moves, {"state": pl.String}), (works, DIFFERS & ~ON_HOLD & ~KEPT, {})):
        columns = side(due, value=pl.Float64, result=pl.Int64, **more)
        columns["unreleased"] = Case(When(due, then=True), default=False), pl.Boolean
        chosen = rows.annotate(**{f"shown_{name}": column for name, (column, _kind) in columns.items()})
        frames.append(read_frame(chosen, **{name: (f"shown_{name}", kind) for name, (_case, kind) in columns.items()}))
    return pl.concat(frames, how="diagonal").drop_nulls("value")


def _criteria(assignment: Assignment, results: pl.Series) -> list[tuple[int, float]]:
    """A team's work counts once. A rubric of one score has nothing to compare."""
    if sum(line.takes_score for line in assignment.criteria.all()) < 2:
        return []
    rows = Result.objects.annotate(text=Cast("criteria", TextField()))
    texts = read_matching(rows, "pk", results.unique().sort(), text=("text", pl.String))
    cells = texts.select(cell=pl.col("text").str.json_decode(pl.List(pl.List(pl.Float64))).explode()).drop_nulls()
    scores = cells.select(key=pl.col("cell").list.get(0).cast(pl.Int64), score=pl.col("cell").list.get(1)).drop_nulls()
    return scores.group_by("key").mean().sort("key").rows()
