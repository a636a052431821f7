"""Peer ratings and staff grades, from a file to a checked table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from consensus_grading.consensus.scale import Criterion, Rubric, Scale
from consensus_grading.errors import InputError
from consensus_grading.files.headings import simplified
from consensus_grading.files.ids import check_ids, mark_own_work, unify_spellings
from consensus_grading.files.layout import find_layout
from consensus_grading.files.ora import read_ora_report
from consensus_grading.files.problems import Problems, at_rows, listing, quoted
from consensus_grading.files.reshaping import one_row_per_score
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import ReadOptions, Source, open_sheet
from consensus_grading.translation import gettext as _

Scales = Scale | Rubric | Mapping[str, Scale | Rubric]
KEY = ["assignment", "submission", "rater", "criterion"]


@dataclass(frozen=True)
class RawRatings:
    """One row per score, still as text. It tells a file's assignments and criteria before any scale is known."""

    table: pl.DataFrame
    notes: tuple[str, ...] = ()

    @property
    def criteria(self) -> dict[str, list[str]]:
        """Per assignment, in the order of the file. A file without such a column has one, named ""."""
        pairs = self.table.filter(pl.col("score").is_not_null()).select("assignment", "criterion")
        pairs = pairs.filter(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())))  # Quicker than hashing them all.
        grouped = pairs.unique(maintain_order=True).group_by("assignment", maintain_order=True).agg("criterion")
        return dict(grouped.iter_rows())


@dataclass(frozen=True)
class RatingsFile:
    table: pl.DataFrame  # Text assignment, submission, rater, criterion, author and comment; score; row.
    rubrics: dict[str, Rubric]  # Per assignment in the file.
    notes: tuple[str, ...]


def read_ratings(source: Source, scales: Scales, options: ReadOptions | None = None) -> RatingsFile:
    """Raises InputError with every problem in the file."""
    options = options or ReadOptions()
    return check_ratings(arrange_ratings(source, options, criteria_of(scales)), scales, options.labels)


def read_staff(source: Source, scales: Scales, options: ReadOptions | None = None) -> RatingsFile:
    """Like `read_ratings`, but the table has `assignment` and `rater` only if the file has.

    Given a rubric, a score without a criterion is a whole grade.
    """
    options = options or ReadOptions()
    raw = arrange_ratings(source, options, criteria_of(scales), staff=True)
    found = check_ratings(raw, scales, options.labels, staff=True)
    absent = [name for name in ("assignment", "rater") if (found.table[name].fill_null("") == "").all()]
    return RatingsFile(found.table.drop(absent), found.rubrics, found.notes)


def criteria_of(scales: Scales) -> set[str]:
    each = scales.values() if isinstance(scales, Mapping) else [scales]
    return {criterion.name for rubric in each if isinstance(rubric, Rubric) for criterion in rubric.criteria}


def arrange_ratings(
    source: Source, options: ReadOptions, criteria: set[str] | None = None, *, staff: bool = False
) -> RawRatings:
    sheet = open_sheet(source, options)
    if report := read_ora_report(sheet, staff=staff):
        return tidy_ratings(report.table, [*sheet.notes, *report.notes])
    layout = find_layout(sheet, options, criteria or (), staff=staff)
    table, notes = one_row_per_score(sheet, layout, staff=staff), list(sheet.notes)
    if layout.grid:
        by_rater = layout.across == "rater"
        notes.append(
            _("Each column was read as one rater.") if by_rater else _("Each column was read as one submission.")
        )
    elif len(layout.columns["score"]) > 1:
        notes.append(_("These columns were read as criteria: %(names)s.") % {"names": listing(layout.columns["score"])})
    if unused := layout.unused(sheet):
        notes.append(_("These columns were not used: %(names)s.") % {"names": listing(unused)})
    return tidy_ratings(table, notes)


def tidy_ratings(table: pl.DataFrame, notes: Sequence[str] = ()) -> RawRatings:
    """From text columns with nulls for blanks, whether they come from a file or from a learning platform."""
    if table["score"].has_nulls():  # Work whose scores are all blank stays, so that staff see that it has no grade.
        table = table.filter(
            pl.col("score").is_not_null() | pl.all_horizontal(pl.col("submission", "rater").is_not_null())
        )
    for name in ("assignment", "criterion"):
        table = unify_spellings(table, [name], codes=False)[0]
    table, remarks = unify_spellings(table, ["rater", "submission", "author"], codes=True)
    return RawRatings(table.with_columns(pl.col("assignment", "criterion").fill_null("")), (*notes, *remarks))


def check_ratings(
    raw: RawRatings, scales: Scales, labels: Mapping[str, float] | None = None, *, staff: bool = False
) -> RatingsFile:
    problems, table = Problems(), raw.table
    if not table["score"].count() and not staff:
        raise InputError(_("The file has no scores."))
    problems.add(table.filter(pl.col("submission").is_null())["row"], _("the submission is blank."))
    if not staff:
        problems.add(table.filter(pl.col("rater").is_null())["row"], _("the rater is blank."))
    check_ids(table, [*KEY, "author"], problems)
    rubrics, ranges = _match_rubrics(raw, scales, problems, staff)
    table = table.join(ranges, on=["assignment", "criterion"], how="left", maintain_order="left")
    table = table.with_columns(criterion=pl.col("name").fill_null(""))
    if table["score"].has_nulls():
        table = table.filter(pl.col("score").is_not_null() | pl.col("assignment").is_in(list(rubrics)))
    table = table.with_columns(ScoreReader(labels or {}).points(table, problems)).select(raw.table.columns)
    problems.raise_if_any()
    is_remark = (pl.col("criterion") == "") & pl.col("comment").is_not_null() & (pl.col("criterion") != "").any()
    notes, blank = list(raw.notes), table.filter(pl.col("score").is_null() & ~is_remark)["row"]
    if len(blank):
        notes.append(at_rows(blank, _("a score is missing. It does not count as zero.")))
    table, repeats = _last_of_repeats(mark_own_work(table))
    return RatingsFile(table, rubrics, (*notes, *repeats))


def _match_rubrics(
    raw: RawRatings, scales: Scales, problems: Problems, staff: bool
) -> tuple[dict[str, Rubric], pl.DataFrame]:
    """Each assignment's rubric; and for each criterion in the file, its name there and its range."""
    rubrics: dict[str, Rubric] = {}
    ranges, faults, criteria = [], [], raw.criteria
    for assignment, names in criteria.items():
        given = _scale_for(assignment, scales)
        if given is None or (not assignment and len(criteria) > 1):
            unknown = _("there is no assignment %(name)s.") % {"name": quoted(assignment)}
            faults += [(assignment, name, unknown if assignment else _("the assignment is blank.")) for name in names]
            continue
        if isinstance(given, Scale):
            given = Rubric(tuple(Criterion(name, given.low, given.high) for name in [*filter(None, names)] or [""]))
        rubrics[assignment] = given
        exact = {criterion.name: criterion for criterion in given.criteria}
        by_spelling = {simplified(name): criterion for name, criterion in exact.items()}
        for name in names:
            match = exact.get(name) or by_spelling.get(simplified(name))
            if not match and len(names) == len(given.criteria) == 1 and not (staff and not name):
                match = given.criteria[0]
            if not match and staff and not name:
                match = Criterion("", given.scale.low, given.scale.high)
            if match:
                ranges.append((assignment, name, match.name, match.low, match.high))
            else:
                faults.append((assignment, name, _not_in_rubric(name, given)))
    pair = {"assignment": pl.String, "criterion": pl.String}
    if faults:
        causes = pl.DataFrame(faults, {**pair, "cause": pl.String}, orient="row")
        faulty = raw.table.drop_nulls("score").join(causes, on=list(pair), maintain_order="left")
        problems.add_each(faulty.select("cause", "row"), str)
    return rubrics, pl.DataFrame(
        ranges, {**pair, "name": pl.String, "low": pl.Float64, "high": pl.Float64}, orient="row"
    )


def _scale_for(assignment: str, scales: Scales) -> Scale | Rubric | None:
    if not isinstance(scales, Mapping):
        return scales
    if not assignment and len(set(scales.values())) == 1:
        return next(iter(scales.values()))
    return scales.get(assignment)


def _not_in_rubric(name: str, rubric: Rubric) -> str:
    if name:
        message = _("the criterion %(name)s is not in the rubric, which has %(names)s.")
    else:
        message = _("the score does not say which criterion it is for: %(names)s.")
    return message % {"name": quoted(name), "names": listing(criterion.name for criterion in rubric.criteria)}


def _last_of_repeats(table: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Of a rater's scores for one submission and criterion, the last in the file counts."""
    if table.select(KEY).hash_rows().n_unique() == len(table):
        return table, []
    scored = pl.col("score").is_not_null()
    counts = pl.struct(*KEY, scored.alias("scored")).is_last_distinct() & (scored | ~scored.any().over(KEY))
    # A comment outlives its row, unless a later one takes its place.
    table = table.with_columns(pl.col("comment").forward_fill().backward_fill().over(KEY), counts=counts)
    replaced = table.filter(~pl.col("counts") & scored)["row"]
    cause = _("this rating is repeated further down, and only the last one counts.")
    return table.filter("counts").drop("counts"), [at_rows(replaced, cause)] if len(replaced) else []
