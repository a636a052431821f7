"""Works out what each column of a ratings file is."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from consensus_grading.files.headings import headings_for, is_known, is_summary, simplified
from consensus_grading.files.problems import listing
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import ReadOptions, Sheet
from consensus_grading.translation import gettext as _

ROLES = ("rater", "author", "submission", "assignment", "criterion", "score", "comment")

# These match simplified headings.
_RESPONDENT = ("emailaddress", "email", "username", "enderecodeemail", "name")
_FORM_STAMP = re.compile("timestamp|completiontime|carimbodedatahora|marcatemporal|horodateur|zeitstempel")
_BOOKKEEPING = re.compile(
    r"(column|unnamed)\d+|(rating|review|response|assessment|record|row|user|student|course|sisuser)?(id|no|number)"
    r"|index|row|(section|group|team|class|cohort|week|year|term|semester|attempt|round|version)(id|no|number)?"
    r"|timestamp|(start|completion|lastmodified)?time|date|duration|timespent.*|minutes|seconds|age|wordcount|words"
    r"|weight|confidence|max(imum)?(score|points)?|pointspossible|outof|dayslate|latedays"
    r"|(rater|reviewer|author|submission)(id|no|number|time|date)|matricula|turma|grupo|equipe|ano|semestre"
)
_PERSON = re.compile(r"(r|u|rater|reviewer|judge|marker|grader|student|peer)\d+")
# These search headings as they are written.
_ASKS_FOR_COMMENT = re.compile(r"\b(comments?|feedback|coment[aá]rios?|suggestions?)\b", re.IGNORECASE)
_NOT_FOR_AUTHORS = re.compile(
    r"^Feedback - |staff|instructor|teacher|professor|docente|\bTAs?\b|priva[td]|confiden[tc]ia|intern[ao]", re.I
)
_ASKS_FOR_WORK = re.compile(
    r"\b(who|whose|which|name of)\b.*\b(review|rat|assess|evaluat|grad|mark)(ing|ed)\b"
    r"|\b(quem|nome d[oa])\b.*\bavalia(ndo|d[oa])\b",
    re.IGNORECASE,
)
_ASKS_FOR_RATER = re.compile(r"(what is )?your (own |full |student )?(name|id|number|e-?mail( address)?)\W*", re.I)


@dataclass(frozen=True)
class Layout:
    """The headings in each role. Several score columns are criteria, or in a grid the raters or the submissions."""

    columns: Mapping[str, Sequence[str]]
    grid: bool = False
    doubts: Sequence[str] = ()  # Why a guess must be confirmed before it is used.

    @property
    def across(self) -> str:
        """The role that the headings of the score columns have."""
        if not self.grid:
            return "criterion"
        return "submission" if self.columns["rater"] else "rater"

    def unused(self, sheet: Sheet) -> list[str]:
        used = {heading for headings in self.columns.values() for heading in headings}
        return [heading for heading, cells in sheet.columns.items() if heading not in used and cells.count()]

    def rater_aliases(self, sheet: Sheet) -> list[str]:
        """Unused columns that also say who rated, such as a name beside the address."""
        return [h for h in self.unused(sheet) if headings_for("rater", [h]) or _ASKS_FOR_RATER.fullmatch(h)]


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
        rated = _person_rated(free()) if columns["rater"] or staff else []
        columns["submission" if rated and _is_group(rated[0]) else "author"] = rated
    if "comment" not in given:
        reader = ScoreReader(options.labels)
        asked = [h for h in free() if _ASKS_FOR_COMMENT.search(h) and not reader.holds_scores(sheet.columns[h])]
        columns["comment"] = [h for h in [*columns["comment"], *asked] if not _NOT_FOR_AUTHORS.search(h)]
    rivals = headings_for("score", columns["score"]) if "score" not in given else []
    if "score" not in given and not columns["criterion"]:
        named = {simplified(name) for name in criteria if name}
        in_rubric = [h for h in [*columns["score"], *free()] if simplified(criterion_in(h)) in named]
        found = _score_columns(sheet, free(), options) if is_form or not columns["score"] else []
        totals = [heading for heading in found if is_summary(heading)]
        others = [heading for heading in found if heading not in totals]
        if in_rubric:
            rivals = headings_for("score", in_rubric)
            columns["score"] = [h for h in sheet.columns if h in in_rubric or (h in others and len(named) > 1)]
        elif columns["score"] and not (others and _is_quiz_total(sheet, columns["score"][0])):
            rivals += others
        else:
            rivals = others + totals if len(others) == 1 else []  # One criterion needs no total.
            columns["score"] = others or totals[:1]
    grid = options.grid if options.grid is not None else not staff and _is_grid(sheet, columns)
    if grid and "score" not in given:
        # In a sparse column, one mistyped score can be most of the cells. It must be reported, not left out.
        sparse = [h for h in free() if sheet.columns[h].has_nulls() and not _is_bookkeeping(h)]
        columns["score"] += [h for h in sparse if sheet.columns[h].str.contains(r"\d").any() and not is_summary(h)]
    return Layout(columns, grid, list(_doubts(sheet, Layout(columns, grid), given, rivals)))


def _doubts(sheet: Sheet, layout: Layout, given: Collection[str], rivals: Sequence[str]) -> Iterator[str]:
    columns = layout.columns
    if len(rivals) > 1:
        message = _("Several columns could be %(role)s: %(columns)s. Choose one.")
        yield message % {"role": '"score"', "columns": listing(rivals)}

    def distinct(*headings: str) -> int:
        return pl.DataFrame([sheet.columns[heading].head(5000) for heading in dict.fromkeys(headings)]).n_unique()

    work, author = [*columns["assignment"], *columns["submission"]], columns["author"]
    if "submission" not in given and columns["submission"] and author:
        pairs, works = distinct(*work, *author), distinct(*work)
        # "Project" can head a title that many share, and "Presentation" a criterion.
        if pairs > 2.5 * works or pairs > 1.5 * max(works, distinct(*columns["assignment"], *author)):
            message = _(
                "Each value in %(column)s has several authors. Say whether it is the submission, or something else."
            )
            yield message % {"column": listing(columns["submission"])}
    key = [*work, *author, *columns["rater"], *columns["criterion"]]
    if key and not {"assignment", "criterion"} & set(given) and (unused := layout.unused(sheet)):
        rows, ratings = len(sheet.rows.head(5000)), distinct(*key)
        for heading in unused if rows >= max(1.3 * ratings, ratings + 3) else ():
            if distinct(heading) <= rows / 3 and distinct(*key, heading) > (rows + ratings) / 2:
                message = _(
                    "Many ratings repeat, and differ in %(column)s. Say if it is the criterion or the assignment."
                )
                yield message % {"column": listing([heading])}


def _is_bookkeeping(heading: str) -> bool:
    return any(pattern.fullmatch(simplified(heading)) for pattern in (_BOOKKEEPING, _FORM_STAMP))


def _is_quiz_total(sheet: Sheet, heading: str) -> bool:
    """Google Forms puts a quiz's own marks, as in "4 / 5", before the questions."""
    return heading in list(sheet.columns)[:3] and sheet.columns[heading].str.contains("/").all()


def _is_group(heading: str) -> bool:
    return bool(re.search(r"\b(group|team|grupo|equipe)", heading, re.IGNORECASE))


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
    return (asked or sorted(student, key=_is_group))[:1]


def _score_columns(sheet: Sheet, free: Sequence[str], options: ReadOptions) -> list[str]:
    reader = ScoreReader(options.labels)
    found = [h for h in free if not _is_bookkeeping(h) and reader.holds_scores(sheet.columns[h])]
    return [heading for heading in found if not heading.startswith("Points - ")]  # A quiz's marks for its answers.


def _is_grid(sheet: Sheet, columns: Mapping[str, Sequence[str]]) -> bool:
    work, scores = columns["submission"] or columns["author"], columns["score"]
    if len(scores) < 2 or bool(columns["rater"]) == bool(work):
        return False
    # Columns could also be criteria in a file that names only one side, so a grid needs a sign.
    down = sheet.columns[(columns["rater"] or work)[0]]
    blanks = sum(sheet.columns[heading].null_count() for heading in scores) / (len(scores) * max(len(down), 1))
    once_each = down.n_unique() == len(down)
    if down.is_in(scores).any() or (blanks >= 0.2 and once_each):
        return True
    unknown = [h for h in Layout(columns).unused(sheet) if not (is_known(h) or is_summary(h) or _is_bookkeeping(h))]
    if not all(sheet.columns[heading].has_nulls() for heading in unknown):
        return False  # It may name the other side.
    if blanks >= 0.2:
        return True
    if work:
        return all(_PERSON.fullmatch(simplified(heading)) for heading in scores)
    return once_each or bool(columns["assignment"] or columns["criterion"])


def criterion_in(heading: str) -> str:
    """A form's grid question heads its columns "Question [Row]", and people add hints such as "(1-5)"."""
    row = re.search(r"\[([^\[\]]+)\]$", heading)
    name = row[1] if row else heading
    return re.sub(r" ?\((?:\d+ ?(?:-|–|to) ?|out of |max |/)\d+\)$", "", name) or heading
