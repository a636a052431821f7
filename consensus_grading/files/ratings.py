"""Peer ratings and staff grades, from a file to a checked table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from consensus_grading.consensus.scale import Criterion, Rubric, Scale
from consensus_grading.errors import InputError
from consensus_grading.files.draft import MAX_REPEATS
from consensus_grading.files.headings import is_known, names_a_group, simplified
from consensus_grading.files.ids import check_ids, unify_spellings
from consensus_grading.files.layout import Layout, find_layout
from consensus_grading.files.options import MISSING, Assume, Expected, ReadOptions, Scales
from consensus_grading.files.ora import read_ora_report
from consensus_grading.files.own_work import mark_own_work, match_names, match_numbers
from consensus_grading.files.problems import Problems, at_rows, listing, quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.ranges import Stated, check_stated, ranges_within, stated_ranges
from consensus_grading.files.repeats import keep_the_last
from consensus_grading.files.reshaping import mend_decimal_commas, one_row_per_score
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Source, open_sheet
from consensus_grading.files.total_rows import without_totals
from consensus_grading.translation import gettext as _

MAX_MISSING_LABELS = 3
NAMES = ("assignment", "criterion")
KEY = ["assignment", "submission", "rater", "criterion"]


@dataclass(frozen=True)
class RawRatings:
    """One row per score, still as text. It tells a file's assignments and criteria before any scale is known."""

    table: pl.DataFrame
    notes: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    stated: Stated = field(default_factory=dict)  # The ranges that the headings give.
    rated: str = "submission"  # Or "team" or "student".

    @cached_property
    def first_rows(self) -> pl.DataFrame:
        """The first row with a score for each assignment and criterion."""
        scored = self.table.drop_nulls("score") if self.table["score"].has_nulls() else self.table
        rows = scored.select(*NAMES, "row")
        if all(rows[name].eq_missing(rows[name].first()).all() for name in NAMES):  # Quicker than hashing them all.
            return rows.head(1)
        return rows.filter(rows.select(NAMES).hash_rows().is_first_distinct())

    @property
    def criteria(self) -> dict[str, list[str]]:
        """Per assignment, in the order of the file. A file without such a column has one, named ""."""
        return dict(self.first_rows.group_by("assignment", maintain_order=True).agg("criterion").iter_rows())


@dataclass(frozen=True)
class RatingsFile:
    table: pl.DataFrame  # Text assignment, submission, rater, criterion, author and comment; score; row.
    rubrics: dict[str, Rubric]  # Per assignment in the file.
    notes: tuple[str, ...]
    rated: str = "submission"


def read_ratings(source: Source, scales: Scales, options: ReadOptions | None = None) -> RatingsFile:
    """Raises InputError with every problem in the file."""
    return check_ratings(arrange_ratings(source, options or ReadOptions(), Expected.of(scales)), scales)


def read_staff(source: Source, scales: Scales, options: ReadOptions | None = None) -> RatingsFile:
    """Like `read_ratings`, but the table has `assignment` and `rater` only if the file has.

    Given a rubric, a score without a criterion is a whole grade.
    """
    raw = arrange_ratings(source, options or ReadOptions(), Expected.of(scales, staff=True))
    found = check_ratings(raw, scales, staff=True)
    absent = [name for name in ("assignment", "rater") if (found.table[name].fill_null("") == "").all()]
    return replace(found, table=found.table.drop(absent))


def arrange_ratings(source: Source, options: ReadOptions, expected: Expected | None = None) -> RawRatings:
    """Raises Unclear where someone must say what the file means."""
    sheet, expected = open_sheet(source, options), expected or Expected()
    if report := read_ora_report(sheet, staff=expected.staff):
        table, notes = _tidy(report.table, NAMES)
        return RawRatings(mark_own_work(table), (*sheet.notes, *report.notes, *notes), options)
    if sheet.rows.is_empty() and not expected.staff:
        raise InputError(_("The file has no scores."))
    layout = find_layout(sheet, options, expected)
    if layout.question:
        raise Unclear(layout.question)
    layout = mend_decimal_commas(layout, options.assumed)
    table, notes = _tidy(one_row_per_score(layout, staff=expected.staff), [r for r in NAMES if layout.columns[r]])
    if layout.columns["criterion"]:
        table, remarks = without_totals(table, options, expected)
        notes += remarks
    if not expected.staff:
        table, remarks = match_names(table, options.assumed)
        table, notes = mark_own_work(match_numbers(table, options.assumed)), [*notes, *remarks]
    notes = [*layout.sheet.notes, *_how_it_was_read(layout, expected.staff), *notes]
    return RawRatings(table, tuple(notes), options, stated_ranges(layout, options), _what_was_rated(layout))


def _how_it_was_read(layout: Layout, staff: bool) -> Iterator[str]:
    if layout.grid:
        by_rater = layout.across == "rater"
        yield _("Each column was read as one rater.") if by_rater else _("Each column was read as one submission.")
    elif len(layout.columns["score"]) > 1:
        yield _("These columns were read as criteria: %(names)s.") % {"names": listing(layout.columns["score"])}
    if unusual := [heading for heading in layout.columns["comment"] if not is_known(heading)]:
        yield _("These columns were read as comments: %(names)s.") % {"names": listing(unusual)}
    if not (layout.grid or layout.columns["rater"] or staff):
        yield _("The file does not say who rated, so no reviewer's bias can be corrected.")
    if layout.unused:
        yield _("These columns were not used: %(names)s.") % {"names": listing(layout.unused)}


def _what_was_rated(layout: Layout) -> str:
    if work := layout.columns["submission"]:
        return "team" if names_a_group(work[0]) else "submission"
    return "student" if layout.columns["author"] else "submission"


def _tidy(table: pl.DataFrame, typed: Sequence[str]) -> tuple[pl.DataFrame, list[str]]:
    """`typed` are those of NAMES that were typed in each row, and so may be spelled in several ways."""
    if table["score"].has_nulls():  # Work whose scores are all blank stays, so that staff see that it has no grade.
        table = table.filter(
            pl.col("score").is_not_null() | pl.all_horizontal(pl.col("submission", "rater").is_not_null())
        )
    for name in typed:
        table = unify_spellings(table, [name], codes=False)[0]
    table, notes = unify_spellings(table, ["rater", "submission", "author"], codes=True)
    return table.with_columns(pl.col("assignment", "criterion").fill_null("")), notes


def check_ratings(raw: RawRatings, scales: Scales, *, staff: bool = False) -> RatingsFile:
    problems, table, reader = Problems(), raw.table, ScoreReader(raw.options.labels)
    if not table["score"].count() and not staff:
        raise InputError(_("The file has no scores."))
    problems.add(table.filter(pl.col("submission").is_null())["row"], _("the submission is blank."))
    if not staff:
        problems.add(table.filter(pl.col("rater").is_null())["row"], _("the rater is blank."))
    # Names of assignments and criteria are few, so only the first row with each is looked at.
    check_ids(table, ["submission", "rater", "author"], problems)
    check_ids(raw.first_rows, list(NAMES), problems)
    rubrics, ranges = _match_rubrics(raw, scales, problems, staff)
    if len(ranges) == 1 == sum(map(len, raw.criteria.values())) and not table["score"].has_nulls():
        table = table.with_columns(**{n: pl.lit(ranges[n][0]) for n in ("name", "low", "high")})  # Spares a join.
    else:
        table = table.join(ranges, on=["assignment", "criterion"], how="left", maintain_order="left")
    table = table.with_columns(criterion=pl.coalesce("name", "criterion"))
    if table["score"].has_nulls():
        table = table.filter(pl.col("score").is_not_null() | pl.col("assignment").is_in(list(rubrics)))
    table = table.with_columns(reader.points(table, problems))
    try:
        problems.raise_if_any()
    except InputError as error:
        _ask_if_labels_mean_missing(raw.table["score"], reader, error)
        raise
    # A row without a criterion of the rubric holds a comment: on the whole, or on a criterion that takes no score.
    notes, blank = list(raw.notes), table.filter(pl.col("score").is_null() & pl.col("name").is_not_null())["row"]
    if len(blank):
        notes.append(at_rows(blank, _("a score is missing. It does not count as zero.")))
    table, repeats = (_markers_scores if staff else last_of_repeats)(table.select(raw.table.columns), raw.options)
    return RatingsFile(table, rubrics, (*notes, *repeats), raw.rated)


def _ask_if_labels_mean_missing(scores: pl.Series, reader: ScoreReader, error: InputError) -> None:
    """A word or two among numbers may be a form's way to say that there was no answer."""
    labels = reader.unknown_labels(scores)
    are_words = all(re.fullmatch(r"[^\d#]+", label) for label in labels)
    if are_words and len(labels) == len(error.problems) <= MAX_MISSING_LABELS and reader.numbers(scores).count():
        answer = Answer(_("Yes. It does not count."), tuple(("label", f"{label}={MISSING}") for label in labels))
        text = _("Does %(labels)s mean that no score was given?") % {"labels": listing(labels)}
        raise Unclear(Question(text, [answer]), error.problems)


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
            own = ranges_within(given, [*filter(None, names)] or [""], raw.stated, raw.options.assumed)
            given = Rubric(tuple(Criterion(name, scale.low, scale.high) for name, scale in own.items()))
        rubrics[assignment] = given
        exact = {criterion.name: criterion for criterion in given.criteria}
        by_spelling = {simplified(name): criterion for name, criterion in exact.items()}
        for name in names:
            match = exact.get(name) or by_spelling.get(simplified(name))
            open_to = [criterion for criterion in given.criteria if staff or not criterion.by_staff]
            if not match and len(names) == len(open_to) == 1 and not (staff and not name):
                match = open_to[0]
            if not match and staff and not name:
                match = Criterion("", given.scale.low, given.scale.high)
            if match:
                check_stated({name: match.scale}, raw.stated)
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


def _markers_scores(table: pl.DataFrame, options: ReadOptions) -> tuple[pl.DataFrame, list[str]]:
    """A row that names no marker is a marker of its own, as it is in the API."""
    unnamed = pl.col("rater").is_null() & pl.col("score").is_not_null() & (Assume.LAST_COUNTS not in options.assumed)
    named, notes = last_of_repeats(table.filter(~unnamed), options)
    if len(rows := table.filter(unnamed & (pl.col("score").n_unique().over(KEY) > 1))["row"]):
        notes.append(at_rows(rows, _("one submission has several staff scores, and their mean counts.")))
    return pl.concat([named, table.filter(unnamed)]).sort("row", maintain_order=True), notes


def last_of_repeats(table: pl.DataFrame, options: ReadOptions) -> tuple[pl.DataFrame, list[str]]:
    """Of a rater's scores for one submission and criterion, the last in the file counts."""
    if table.select(KEY).hash_rows().n_unique() == len(table):
        return table, []
    scored = pl.col("score").is_not_null()
    counts = pl.struct(*KEY, scored.alias("scored")).is_last_distinct() & (scored | ~scored.any().over(KEY))
    # A comment outlives its row, unless a later one takes its place.
    table = table.with_columns(pl.col("comment").forward_fill().backward_fill().over(KEY), counts=counts)
    replaced = table.filter(~pl.col("counts") & scored)["row"]
    if Assume.LAST_COUNTS not in options.assumed:
        # A file that was pasted in twice loses nothing.
        differs = pl.col("score") != pl.col("score").drop_nulls().last().over(KEY)
        lost = table.filter(differs)["row"].unique()
        if len(lost) > max(1, MAX_REPEATS * table["row"].n_unique()):
            cause = _("the same person rates the same work again further down. Is a column missing or misread?")
            raise Unclear(Question(at_rows(lost, cause), [keep_the_last()]))
    cause = _("this rating is repeated further down, and only the last one counts.")
    return table.filter("counts").drop("counts"), [at_rows(replaced, cause)] if len(replaced) else []
