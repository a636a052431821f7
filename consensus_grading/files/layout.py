"""Decides what each column of a ratings file is, from its values as well as its heading.

The command, the pages and the API all come through `find_layout`. It reads what is certain, and asks about the rest.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from consensus_grading.errors import InputError
from consensus_grading.files.comment_columns import find_comments
from consensus_grading.files.draft import MAX_REPEATS, ROLES, Draft, unused_columns
from consensus_grading.files.headings import is_known, is_summary, names_a_group, simplified, subject_of
from consensus_grading.files.missing_columns import ask_for_missing
from consensus_grading.files.options import Expected, ReadOptions
from consensus_grading.files.own_work import SMALL_NUMBER
from consensus_grading.files.problems import quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.repeats import tell_repeats_apart
from consensus_grading.files.score_columns import ScoreColumns, is_bookkeeping
from consensus_grading.files.sheet import Sheet
from consensus_grading.files.sides import aliases, find_rated, find_respondent, is_anonymous, is_form
from consensus_grading.files.unfolding import unfold
from consensus_grading.translation import gettext as _

_NUMBERED_PERSON = re.compile(r"(r|u|rater|reviewer|judge|marker|grader|student|peer)\d+")


@dataclass(frozen=True)
class Layout:
    """The headings in each role. Several score columns are criteria, or in a grid the raters or the submissions."""

    sheet: Sheet  # With one review in each row, unless it is a grid.
    columns: Mapping[str, Sequence[str]]
    grid: bool = False
    question: Question | None = None  # The first that must be answered before this reading is used.
    names_criterion: bool = False  # Whether a lone score column is headed by one of the rubric's criteria.

    @property
    def across(self) -> str:
        """The role that the headings of the score columns have."""
        if not self.grid:
            return "criterion"
        return "submission" if self.columns["rater"] else "rater"

    @property
    def unused(self) -> list[str]:
        return unused_columns(self.sheet, self.columns)


def find_layout(sheet: Sheet, options: ReadOptions, expected: Expected) -> Layout:
    """The best reading, even if it is incomplete."""
    if unknown := sorted(set(options.columns) - set(ROLES)):
        raise InputError(
            _("%(role)s is not one of %(roles)s.") % {"role": quoted(unknown[0]), "roles": ", ".join(ROLES)}
        )
    try:
        return _read(Draft(unfold(sheet, options), options, expected))
    except Unclear as unclear:
        return Layout(sheet, sheet.find(ROLES, options), question=unclear.question)


def _read(draft: Draft) -> Layout:
    _free_misnamed_columns(draft)
    if not (draft.columns["rater"] or "rater" in draft.given or draft.expected.staff):
        draft.columns["rater"] = find_respondent(draft.sheet, draft.free)
    _find_work(draft)
    tell_repeats_apart(draft)
    if "comment" not in draft.given:
        draft.columns["comment"] = find_comments(
            draft.sheet, draft.scores, draft.columns["comment"], draft.free, draft.work
        )
    _find_scores(draft)
    grid = draft.options.grid if draft.options.grid is not None else not draft.expected.staff and _is_grid(draft)
    if grid and "score" not in draft.given:
        # In a sparse column, one mistyped score can be most of the cells. It must be reported, not left out.
        sparse = [h for h in draft.free if draft.sheet.columns[h].has_nulls() and not is_bookkeeping(h)]
        mistyped = [h for h in sparse if not (is_summary(h) or draft.scores.holds_scores(draft.sheet.columns[h]))]
        draft.columns["score"] += [h for h in mistyped if draft.sheet.columns[h].str.contains(r"\d").any()]
    questions = [*ask_for_missing(draft, grid), *draft.questions]
    is_criterion = not draft.columns["criterion"] and any(map(draft.expected.has_criterion, draft.columns["score"]))
    return Layout(draft.sheet, draft.columns, grid, questions[0] if questions else None, is_criterion)


def _free_misnamed_columns(draft: Draft) -> None:
    """A column headed "Essay" can hold the essay itself, and a form may have recorded no names."""
    columns, cells = draft.columns, draft.sheet.columns
    if "submission" not in draft.given:
        columns["submission"] = [h for h in columns["submission"] if (cells[h].head(20).str.len_chars() <= 300).all()]
    if "rater" not in draft.given and len(draft.sheet.rows):
        columns["rater"] = [heading for heading in columns["rater"] if not is_anonymous(draft.sheet, heading)]


def _find_work(draft: Draft) -> None:
    columns, given = draft.columns, draft.given
    submission = [] if "submission" in given else columns["submission"]
    could_be_criterion = bool(submission) and draft.names_a_criterion(submission[0])
    rated = columns["author"]
    if not (rated or {"submission", "author"} & given.keys()) and (could_be_criterion or not submission):
        within = [*columns["assignment"], *columns["criterion"], *submission]
        rated = find_rated(draft.sheet, draft.free, columns["rater"], within)[:1]
    if submission and rated:
        pairs, works = draft.distinct(*draft.work, *rated), draft.distinct(*draft.work)
        is_crossed = pairs > 1.5 * max(works, draft.distinct(*columns["assignment"], *rated))
        if is_crossed and could_be_criterion:
            columns["criterion"], columns["submission"] = submission, []
        elif columns["author"] and (is_crossed or pairs > 2.5 * works):
            draft.questions.append(_ask_about_shared_title(draft, submission[0]))
    if rated and not draft.work:
        # Rater 1 and student 1 need not be one person, as they would be if the column were the author's.
        is_numbered = draft.sheet.columns[rated[0]].head(200).str.contains(SMALL_NUMBER).all()
        columns["submission" if is_numbered or names_a_group(rated[0]) else "author"] = rated


def _ask_about_shared_title(draft: Draft, heading: str) -> Question:
    """A column headed "Project" can hold a title that many share, and one headed "Presentation" a score."""
    own, column = [heading], {"column": quoted(heading)}
    answers = [
        Answer.columns(_("Each author was rated alone."), "submission", []),
        Answer.columns(_("It is a piece of group work, with one grade."), "submission", own),
        *draft.as_assignment_or_criterion(heading),
    ]
    return Question(_("Each value in %(column)s has several authors. What is it?") % column, answers, own)


def _find_scores(draft: Draft) -> None:
    columns = draft.columns
    if "score" not in draft.given:
        chooser = ScoreColumns(draft.sheet, draft.scores, draft.expected, draft.work, columns["rater"])
        is_long = bool(columns["criterion"] and (draft.expected.staff or (columns["rater"] and draft.work)))
        found = chooser.choose(columns["score"], draft.free, is_form=is_form(draft.sheet), one=is_long)
        columns["score"] = found.headings
        draft.questions += [found.question] if found.question else []


def _is_grid(draft: Draft) -> bool:
    sheet, columns = draft.sheet, draft.columns
    scores, side = columns["score"], columns["rater"] or draft.work[-1:]
    if (
        len(scores) < 2
        or bool(columns["rater"]) == bool(draft.work)
        or ("rater" in draft.given and not columns["rater"])
    ):
        return False
    # Columns could also be criteria in a file that names only one side, so a grid needs a sign.
    down = [*side, *(aliases(sheet, "rater", side, draft.free) if columns["rater"] else ())]
    if draft.heads_scores(down):
        return True
    rows = max(len(sheet.rows), 1)
    if draft.distinct(*side, *columns["assignment"], *columns["criterion"]) < rows * (1 - MAX_REPEATS):
        return False
    if sum(sheet.columns[heading].null_count() for heading in scores) >= 0.2 * len(scores) * rows:
        return True
    unknown = [h for h in draft.free if h not in down and not (is_known(h) or is_summary(h) or is_bookkeeping(h))]
    unknown = [heading for heading in unknown if not draft.scores.holds_scores(sheet.columns[heading])]
    if not all(sheet.columns[heading].has_nulls() for heading in unknown):
        return False  # It may name the other side.
    if draft.work:
        return all(_NUMBERED_PERSON.fullmatch(simplified(heading)) for heading in scores)
    if is_form(sheet) and not all(re.search(r"\d", heading) and names_a_group(heading) for heading in scores):
        return False  # Its headings are more likely "Clarity" and "Style", and it does not say what was rated.
    others = [heading for heading in draft.free if heading not in down and heading.casefold() != "id"]
    return not any(not subject_of(heading) or names_a_group(heading) for heading in others)
