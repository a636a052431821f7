"""Works out what each column of a ratings file is, and turns any layout into one row per score."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from consensus_grading.files.headings import headings_for, is_summary, simplified
from consensus_grading.files.problems import listing
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import ReadOptions, Sheet, UnclearColumns
from consensus_grading.translation import gettext as _

ROLES = ("rater", "author", "submission", "assignment", "criterion", "score", "comment")
TEXT_COLUMNS = ("assignment", "submission", "rater", "criterion", "author", "comment", "score")

# These match simplified headings.
_RESPONDENT = ("emailaddress", "email", "username", "enderecodeemail", "name")
_FORM_STAMP = re.compile("timestamp|completiontime|carimbodedatahora|marcatemporal|horodateur|zeitstempel")
_BOOKKEEPING = re.compile(
    r"(column|unnamed)\d+|(rating|review|response|assessment|record|row|user|student|course|sisuser)?(id|no|number)"
    r"|index|row|(section|group|team|class|cohort|week|year|term|semester|attempt|round|version)(id|no|number)?"
    r"|timestamp|(start|completion|lastmodified)?time|date|duration|timespent|minutes|seconds|age|wordcount|words"
    r"|weight|confidence|max(imum)?(score|points)?|pointspossible|outof"
)
_PERSON = re.compile(r"(r|u|rater|reviewer|judge|marker|grader|student|peer)\d+")
# These search headings as they are written.
_ASKS_FOR_COMMENT = re.compile(r"\b(comments?|feedback|coment[aá]rios?|suggestions?)\b", re.IGNORECASE)
_NOT_FOR_AUTHORS = re.compile(r"^Feedback - |staff|instructor|teacher|private|confidential|internal", re.IGNORECASE)
_ASKS_FOR_WORK = re.compile(r"\b(who|whose|which|name of)\b.*\b(review|rat|assess|evaluat|grad|mark)(ing|ed)\b", re.I)
_ASKS_FOR_RATER = re.compile(r"(what is )?your (own |full |student )?(name|id|number|e-?mail( address)?)\W*", re.I)


@dataclass(frozen=True)
class Layout:
    """The headings in each role. Several score columns are criteria, or in a grid the raters or the submissions."""

    columns: Mapping[str, Sequence[str]]
    grid: bool = False
    rival_scores: bool = False  # As with "Score (raw)" beside "Score (%)", which may or may not be criteria.

    @property
    def across(self) -> str:
        """The role that the headings of the score columns have."""
        if not self.grid:
            return "criterion"
        return "submission" if self.columns["rater"] else "rater"

    def unused(self, sheet: Sheet) -> list[str]:
        used = {heading for headings in self.columns.values() for heading in headings}
        return [heading for heading, cells in sheet.columns.items() if heading not in used and cells.count()]


def find_layout(sheet: Sheet, options: ReadOptions, criteria: Collection[str] = (), *, staff: bool = False) -> Layout:
    """The best reading of the headings, even if it is incomplete. `criteria` are the rubric's, where it is known."""
    given = options.columns
    columns = sheet.find(ROLES, given)
    if "submission" not in given and columns["submission"] and _is_prose(sheet.columns[columns["submission"][0]]):
        columns["submission"] = []  # "Essay" can head the essay itself.

    def free() -> list[str]:
        return Layout(columns).unused(sheet)

    is_form = any(_FORM_STAMP.fullmatch(simplified(heading)) for heading in sheet.columns)
    if not columns["rater"] and "rater" not in given and not staff:
        columns["rater"] = _respondent(sheet, free(), is_form)
    if not columns["submission"] and not columns["author"] and not {"submission", "author"} & set(given):
        columns["author"] = _person_rated(free()) if columns["rater"] or staff else []
    if "comment" not in given:
        reader = ScoreReader(options.labels)
        asked = [h for h in free() if _ASKS_FOR_COMMENT.search(h) and not reader.holds_scores(sheet.columns[h])]
        columns["comment"] += [h for h in asked if not _NOT_FOR_AUTHORS.search(h)]
    if "score" not in given and not columns["criterion"]:
        named = {simplified(name) for name in criteria if name}
        in_rubric = [h for h in [*columns["score"], *free()] if simplified(criterion_in(h)) in named]
        # In a form, a column named Score is the quiz's own total.
        others = _score_columns(sheet, free(), options) if is_form or not columns["score"] else []
        if in_rubric and len(named) > 1:
            columns["score"] = [h for h in sheet.columns if h in in_rubric or h in others]
        else:
            columns["score"] = in_rubric or others or columns["score"]
    grid = options.grid if options.grid is not None else not staff and _is_grid(sheet, columns)
    if grid and "score" not in given:
        # In a sparse column, one mistyped score can be most of the cells. It must be reported, not left out.
        sparse = [h for h in free() if sheet.columns[h].has_nulls() and not _BOOKKEEPING.fullmatch(simplified(h))]
        columns["score"] += [h for h in sparse if sheet.columns[h].str.contains(r"\d").any() and not is_summary(h)]
    return Layout(columns, grid, "score" not in given and len(headings_for("score", columns["score"])) > 1)


def _is_prose(cells: pl.Series) -> bool:
    return bool((cells.head(20).str.len_chars() > 300).any())


def _respondent(sheet: Sheet, free: Sequence[str], is_form: bool) -> list[str]:
    """Whoever filled in a form is the rater. An address that the form collected is surer than a typed name."""
    collected = [h for name in _RESPONDENT for h in free if is_form and simplified(h) == name]
    asked = [heading for heading in free if _ASKS_FOR_RATER.fullmatch(heading)]
    candidates = [*collected, *asked]
    return [h for h in candidates if (sheet.columns[h].head(200).str.to_lowercase() != "anonymous").any()][:1]


def _person_rated(free: Sequence[str]) -> list[str]:
    asked = [heading for heading in free if _ASKS_FOR_WORK.search(heading[:200])]
    student = [h for h in free if re.fullmatch("(student|aluno|group|team)(id|name|number|email)?", simplified(h))]
    return (asked or sorted(student, key=lambda h: simplified(h).startswith(("group", "team"))))[:1]


def _score_columns(sheet: Sheet, free: Sequence[str], options: ReadOptions) -> list[str]:
    reader = ScoreReader(options.labels)
    found = [h for h in free if not _BOOKKEEPING.fullmatch(simplified(h)) and reader.holds_scores(sheet.columns[h])]
    found = [heading for heading in found if not heading.startswith("Points - ")]  # A quiz's marks for its answers.
    return [heading for heading in found if not is_summary(heading)] or found[:1]


def _is_grid(sheet: Sheet, columns: Mapping[str, Sequence[str]]) -> bool:
    work, scores = columns["submission"] or columns["author"], columns["score"]
    if len(scores) < 2 or bool(columns["rater"]) == bool(work):
        return False
    # Columns could also be criteria in a file that names only one side, so a grid needs a sign.
    down = sheet.columns[(columns["rater"] or work)[0]]
    blanks = sum(sheet.columns[heading].null_count() for heading in scores) / (len(scores) * max(len(down), 1))
    if blanks >= 0.2 or down.is_in(scores).any():
        return True
    if work:
        return all(_PERSON.fullmatch(simplified(heading)) for heading in scores)
    return down.n_unique() == len(down) or bool(columns["assignment"] or columns["criterion"])


def criterion_in(heading: str) -> str:
    """A form's grid question heads its columns "Question [Row]", and people add hints such as "(1-5)"."""
    row = re.search(r"\[([^\[\]]+)\]$", heading)
    name = row[1] if row else heading
    return re.sub(r" ?\((?:\d+ ?(?:-|–|to) ?|out of |max |/)\d+\)$", "", name) or heading


def one_row_per_score(sheet: Sheet, layout: Layout, *, staff: bool = False) -> pl.DataFrame:
    """TEXT_COLUMNS and `row`, with nothing checked but that the needed columns exist."""
    columns, scores = layout.columns, layout.columns["score"]
    _require_columns(sheet, layout, staff)
    single = [sheet.only(role, columns[role]) for role in ("assignment", "submission", "rater", "criterion", "author")]
    table = pl.DataFrame([*single, _joined_comments(sheet, columns["comment"]), sheet.rows])
    if not columns["submission"]:
        table = table.with_columns(submission="author")
    if len(scores) == 1 and not layout.grid:
        return table.with_columns(score=sheet.columns[scores[0]]).select(*TEXT_COLUMNS, "row")
    names = list(scores) if layout.grid else [criterion_in(heading) for heading in scores]
    names = names if len(set(names)) == len(names) else list(scores)
    cells = pl.DataFrame({str(place): sheet.columns[heading] for place, heading in enumerate(scores)})
    stacked = cells.with_row_index("line").unpivot(index="line", value_name="score")
    if layout.grid:
        stacked = stacked.drop_nulls("score")
    stacked = stacked.sort("line", maintain_order=True)
    across = pl.Series(layout.across, names).gather(stacked["variable"].cast(pl.UInt32))
    table = table[stacked["line"]].with_columns(across, stacked["score"])
    if not layout.grid:  # A row's comment is about the whole review: it goes with one of its scores.
        rank = pl.col("score").is_null().rank("ordinal").over("row")
        table = table.with_columns(comment=pl.when(rank == 1).then("comment")) if columns["comment"] else table
    return table.select(*TEXT_COLUMNS, "row")


def _require_columns(sheet: Sheet, layout: Layout, staff: bool) -> None:
    columns = layout.columns
    has = {
        "submission": bool(columns["submission"] or columns["author"]),
        "rater": bool(columns["rater"]) or staff,
        "score": bool(columns["score"]),
    }
    if layout.grid:
        if has["submission"] == has["rater"]:
            raise UnclearColumns(_("A grid needs one column of raters or one of submissions, and the others across."))
        has[layout.across] = True
    problems = [sheet.missing(role) for role, found in has.items() if not found]
    if problems and len(columns["score"]) > 1 and not layout.grid:
        problems.append(_("If each score column is one rater or one submission, read the file as a grid."))
    if len(columns["score"]) > 1 and not layout.grid and (columns["criterion"] or layout.rival_scores):
        message = _("Several columns could be %(role)s: %(columns)s. Choose one.")
        problems.append(message % {"role": '"score"', "columns": listing(columns["score"])})
    if problems:
        raise UnclearColumns(problems)


def _joined_comments(sheet: Sheet, headings: Sequence[str]) -> pl.Series:
    if len(headings) < 2:
        return sheet.only("comment", headings)
    joined = pl.concat_str([pl.lit(sheet.columns[h]) for h in headings], separator="\n\n", ignore_nulls=True)
    return pl.select(comment=pl.when(joined != "").then(joined)).to_series()
