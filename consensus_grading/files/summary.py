"""What was understood of a file, in words that let a person notice a misreading."""

from collections.abc import Mapping

import polars as pl

from consensus_grading.consensus.scale import Rubric
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.ratings import RatingsFile
from consensus_grading.files.reshaping import UNKNOWN_RATER
from consensus_grading.translation import gettext as _

CRITERIA_SHOWN = 8
_COUNTS = pl.col("score").is_not_null() & ~(pl.col("rater") == pl.col("author")).fill_null(False)


def summary(found: RatingsFile) -> str:
    """Such as "10 teams, rated by 18 people on 2 criteria, out of 20." Without rubrics, it leaves out the maximum."""
    table, rubrics = found.table, found.rubrics
    if table["score"].has_nulls() or table["author"].count():
        table = table.filter(_COUNTS)
    assignments = len(rubrics) or table["assignment"].n_unique()
    works = _distinct(table, "assignment", "submission") if assignments > 1 else _distinct(table, "submission")
    one, many = {
        "team": (_("1 team"), _("%(count)s teams")),
        "student": (_("1 student"), _("%(count)s students")),
    }.get(found.rated if assignments == 1 else "", (_("1 submission"), _("%(count)s submissions")))
    rated = _counted(works, one, many)
    if assignments > 1:
        rated = _("%(rated)s in %(count)s assignments") % {"rated": rated, "count": assignments}
    if len(table) and not table["rater"].count():
        raters = _("staff")
    elif table["rater"].head(1).str.starts_with(UNKNOWN_RATER).any():
        raters = _("unknown people")
    else:
        raters = _counted(_distinct(table, "rater"), _("1 person"), _("%(count)s people"))
    facts = {"rated": rated, "raters": raters, "criteria": _criteria(table, rubrics)}
    if not rubrics:
        return _("%(rated)s, rated by %(raters)s on %(criteria)s.") % facts
    highs = _span([rubric.scale.high for rubric in rubrics.values()])
    text = _("%(rated)s, rated by %(raters)s on %(criteria)s, out of %(high)s.") % (facts | {"high": highs})
    by_staff = dict.fromkeys(each.name for rubric in rubrics.values() for each in rubric.criteria if each.by_staff)
    return f"{text} " + _("Staff mark %(names)s.") % {"names": listing(by_staff)} if by_staff else text


def _criteria(scored: pl.DataFrame, rubrics: Mapping[str, Rubric]) -> str:
    sizes = [len(rubric.criteria) for rubric in rubrics.values()]
    given = sizes
    if max(sizes, default=2) > 1:
        given = scored.group_by("assignment").agg(pl.col("criterion").n_unique())["criterion"].to_list() or [1]
    if sizes and max(given) < max(sizes) and (scored["criterion"] != "").all():
        return _("%(count)s of %(all)s criteria") % {"count": _span(given), "all": _span(sizes)}
    counts = sizes or given
    return _("1 criterion") if max(counts) == 1 else _("%(count)s criteria") % {"count": _span(counts)}


def worked_example(found: RatingsFile) -> str:
    """The plain mean of the first submission that has a score that counts, or "" if none has."""
    first = found.table.head(10_000).filter(_COUNTS).drop_nulls("submission")
    if first.is_empty():
        return ""
    assignment, submission = first["assignment"][0], first["submission"][0]
    rows = found.table.filter(submission=submission).filter(_COUNTS, assignment=assignment)
    means = dict(rows.group_by("criterion", maintain_order=True).agg(pl.col("score").mean()).iter_rows())
    weights = _weights(found.rubrics.get(assignment))
    parts = [
        f"{quoted(name)} {_figure(mean)}" + (f" × {weight:g}" if (weight := weights.get(name, 1)) != 1 else "")
        for name, mean in means.items()
    ]
    total = _figure(sum(mean * weights.get(name, 1) for name, mean in means.items()))
    if len(parts) > 1:
        total = " + ".join([*parts[:CRITERIA_SHOWN], *["…"][: len(parts) > CRITERIA_SHOWN]]) + f" = {total}"
    reviews = _counted(rows["rater"].n_unique(), _("1 review"), _("%(count)s reviews"))
    facts = {"name": quoted(submission), "reviews": reviews, "total": total}
    return _("For example, %(name)s has %(reviews)s, with a plain mean of %(total)s.") % facts


def _weights(rubric: Rubric | None) -> Mapping[str, float]:
    return {criterion.name: criterion.weight for criterion in rubric.criteria} if rubric else {}


def _distinct(table: pl.DataFrame, *names: str) -> int:
    return table.select(names).hash_rows().n_unique()


def _counted(count: int, one: str, many: str) -> str:
    return one if count == 1 else many % {"count": count}


def _figure(number: float) -> str:
    return f"{round(number, 2):zg}"


def _span(numbers: list[float] | list[int]) -> str:
    least, most = _figure(min(numbers)), _figure(max(numbers))
    return least if least == most else _("%(least)s to %(most)s") % {"least": least, "most": most}
