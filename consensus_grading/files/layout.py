"""Decides what each column of a ratings file is, from its values as well as its heading.

The command, the pages and the API all come through `find_layout`. It reads what is certain, and asks about the rest.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from consensus_grading.errors import InputError
from consensus_grading.files.behaviour import Groups, is_prose
from consensus_grading.files.comment_columns import find_comments
from consensus_grading.files.headings import (
    headings_for,
    is_known,
    is_summary,
    names_a_group,
    simplified,
    subject_of,
    words_of,
)
from consensus_grading.files.options import Assume, Expected, ReadOptions
from consensus_grading.files.own_work import SMALL_NUMBER, keys_of_people, name_keys
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.score_columns import ScoreColumns, is_bookkeeping
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Sheet, which_column
from consensus_grading.files.sides import aliases, find_rated, find_respondent, is_anonymous, is_form
from consensus_grading.files.unfolding import unfold
from consensus_grading.translation import gettext as _

ROLES = ("rater", "author", "submission", "assignment", "criterion", "score", "comment")
MAX_REPEATS = 0.15  # Of the rows. People do send a form twice, but not this often.
MAX_OFFERED = 5

# These match simplified headings, or their subjects.
_CRITERION = re.compile(
    r"(rubric)?(q|question|item|part|category|skill|measure|metric|row|pergunta|questao)(text|title)?"
)
_OCCASION = re.compile("week|event|round|sprint|session|milestone|phase|lab|unit|module|semester|term|semana|etapa")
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
        used = {heading for headings in self.columns.values() for heading in headings}
        return [heading for heading, cells in self.sheet.columns.items() if heading not in used and cells.count()]


def find_layout(sheet: Sheet, options: ReadOptions, expected: Expected) -> Layout:
    """The best reading, even if it is incomplete."""
    if unknown := sorted(set(options.columns) - set(ROLES)):
        raise InputError(
            _("%(role)s is not one of %(roles)s.") % {"role": quoted(unknown[0]), "roles": ", ".join(ROLES)}
        )
    try:
        return _Reader(unfold(sheet, options), options, expected).read()
    except Unclear as unclear:
        return Layout(sheet, sheet.find(ROLES, options), question=unclear.question)


class _Reader:
    def __init__(self, sheet: Sheet, options: ReadOptions, expected: Expected) -> None:
        self.sheet, self.options, self.expected, self.given = sheet, options, expected, options.columns
        self.scores = ScoreReader(options.labels)
        self.columns = sheet.find(ROLES, options)
        self.ignored = set(map(sheet.heading, options.ignored))
        self.questions: list[Question] = []

    def read(self) -> Layout:
        self._free_misnamed_columns()
        if not (self.columns["rater"] or "rater" in self.given or self.expected.staff):
            self.columns["rater"] = find_respondent(self.sheet, self.free)
        self._find_work()
        self._tell_repeats_apart()
        if "comment" not in self.given:
            self.columns["comment"] = find_comments(
                self.sheet, self.scores, self.columns["comment"], self.free, self.work
            )
        self._find_scores()
        grid = self.options.grid if self.options.grid is not None else not self.expected.staff and self._is_grid()
        if grid and "score" not in self.given:
            # In a sparse column, one mistyped score can be most of the cells. It must be reported, not left out.
            sparse = [h for h in self.free if self.sheet.columns[h].has_nulls() and not is_bookkeeping(h)]
            mistyped = [h for h in sparse if not (is_summary(h) or self.scores.holds_scores(self.sheet.columns[h]))]
            self.columns["score"] += [h for h in mistyped if self.sheet.columns[h].str.contains(r"\d").any()]
        questions = [*self._missing(grid), *self.questions]
        is_criterion = not self.columns["criterion"] and any(map(self.expected.has_criterion, self.columns["score"]))
        return Layout(self.sheet, self.columns, grid, questions[0] if questions else None, is_criterion)

    @property
    def free(self) -> list[str]:
        return [heading for heading in Layout(self.sheet, self.columns).unused if heading not in self.ignored]

    @property
    def work(self) -> list[str]:
        rated = self.columns["submission"] or self.columns["author"]
        return [*self.columns["assignment"], *rated] if rated else []

    def distinct(self, *headings: str) -> int:
        return Groups(self.sheet, headings).count

    def _free_misnamed_columns(self) -> None:
        """A column headed "Essay" can hold the essay itself, and a form may have recorded no names."""
        columns, cells = self.columns, self.sheet.columns
        if "submission" not in self.given:
            columns["submission"] = [
                h for h in columns["submission"] if (cells[h].head(20).str.len_chars() <= 300).all()
            ]
        if "rater" not in self.given and len(self.sheet.rows):
            columns["rater"] = [heading for heading in columns["rater"] if not is_anonymous(self.sheet, heading)]

    def _find_work(self) -> None:
        columns, given = self.columns, self.given
        submission = [] if "submission" in given else columns["submission"]
        could_be_criterion = bool(submission) and self._names_a_criterion(submission[0])
        rated = columns["author"]
        if not (rated or {"submission", "author"} & given.keys()) and (could_be_criterion or not submission):
            within = [*columns["assignment"], *columns["criterion"], *submission]
            rated = find_rated(self.sheet, self.free, columns["rater"], within)[:1]
        if submission and rated:
            pairs, works = self.distinct(*self.work, *rated), self.distinct(*self.work)
            is_crossed = pairs > 1.5 * max(works, self.distinct(*columns["assignment"], *rated))
            if is_crossed and could_be_criterion:
                columns["criterion"], columns["submission"] = submission, []
            elif columns["author"] and (is_crossed or pairs > 2.5 * works):
                self.questions.append(self._ask_about_shared_title(submission[0]))
        if rated and not self.work:
            # Rater 1 and student 1 need not be one person, as they would be if the column were the author's.
            is_numbered = self.sheet.columns[rated[0]].head(200).str.contains(SMALL_NUMBER).all()
            columns["submission" if is_numbered or names_a_group(rated[0]) else "author"] = rated

    def _names_a_criterion(self, heading: str) -> bool:
        is_open = not self.columns["criterion"] and "criterion" not in self.given
        return is_open and bool(_CRITERION.fullmatch(subject_of(heading)))

    def _ask_about_shared_title(self, heading: str) -> Question:
        """A column headed "Project" can hold a title that many share, and one headed "Presentation" a score."""
        own, column = [heading], {"column": quoted(heading)}
        answers = [
            Answer.columns(_("Each author was rated alone."), "submission", []),
            Answer.columns(_("It is a piece of group work, with one grade."), "submission", own),
            *self._as_assignment_or_criterion(heading),
        ]
        return Question(_("Each value in %(column)s has several authors. What is it?") % column, answers, own)

    def _as_assignment_or_criterion(self, heading: str) -> list[Answer]:
        texts = {
            "assignment": _("%(column)s is the assignment: each has its own grades."),
            "criterion": _("%(column)s is the criterion: the scores are added up."),
        }
        roles = [role for role in texts if not self.columns[role]]
        return [Answer.columns(texts[role] % {"column": quoted(heading)}, role, [heading]) for role in roles]

    def _tell_repeats_apart(self) -> None:
        """A reading that drops many rows as repeats has missed a column."""
        columns, free, rows = self.columns, self.free, len(self.sheet.rows)
        if not self.work or not free or len(free) > 100 or Assume.LAST_COUNTS in self.options.assumed:
            return
        key = [*self.work, *columns["rater"], *columns["criterion"]]
        allowed = max(1, MAX_REPEATS * rows)
        if (repeats := rows - self.distinct(*key)) <= allowed:
            self._ask_about_occasions()
            return
        few_valued = [h for h in free if not self.sheet.columns[h].has_nulls() and self.distinct(h) <= rows / 2]
        left = {heading: rows - self.distinct(*key, heading) for heading in few_valued}
        # A real score tells some repeats apart too, but not all of them in a file that is half repeats.
        scorelike = [h for h in few_valued if self.scores.holds_scores(self.sheet.columns[h]) and not is_bookkeeping(h)]
        telling = [h for h in few_valued if h not in scorelike and left[h] <= repeats / 4]
        telling += [h for h in scorelike if not left[h] and repeats >= rows / 2]
        is_named = bool(columns["rater"]) or self.expected.staff
        for heading in filter(self._names_a_criterion, telling if is_named else few_valued):
            if self.distinct(*self.work, heading) > 1.5 * self.distinct(*self.work):
                columns["criterion"] = [heading]
                self._tell_repeats_apart()
                return
        if not is_named or not telling:
            return
        people = find_rated(self.sheet, telling, columns["rater"], [])
        if people and "submission" not in self.given and not columns["author"] and names_a_group(self.work[-1]):
            columns["author"], columns["submission"] = people[:1], []
            return
        heading = (people or telling)[0]
        rated = Answer.columns(
            _("%(column)s is what was rated.") % {"column": quoted(heading)}, "submission", [heading]
        )
        answers = [*self._as_assignment_or_criterion(heading), keep_the_last()]
        if "submission" not in self.given:
            answers.insert(0 if people else -1, rated)
        message = _("Many ratings repeat, and differ in %(column)s. What is it?") % {"column": quoted(heading)}
        self.questions.append(Question(message, answers, [heading]))

    def _ask_about_occasions(self) -> None:
        """Where each week has other reviewers, merging the weeks repeats nothing."""
        if self.columns["assignment"] or "assignment" in self.given:
            return
        for heading in (h for h in self.free if _OCCASION.fullmatch(subject_of(h))):
            cells = self.sheet.columns[heading]
            if Groups(self.sheet, self.columns["rater"]).hold_steady(cells) or self.distinct(heading) > len(cells) / 3:
                continue
            if self.distinct(*self.work, heading) > 1.5 * self.distinct(*self.work):
                column = {"column": quoted(heading)}
                together = Answer.ignoring(_("No. All reviews count towards one grade."), [heading])
                answers = [*self._as_assignment_or_criterion(heading)[:1], together]
                self.questions.append(
                    Question(_("Does each %(column)s have its own grades?") % column, answers, [heading])
                )

    def _find_scores(self) -> None:
        columns = self.columns
        if "score" not in self.given:
            chooser = ScoreColumns(self.sheet, self.scores, self.expected, self.work, columns["rater"])
            is_long = bool(columns["criterion"] and (self.expected.staff or (columns["rater"] and self.work)))
            found = chooser.choose(columns["score"], self.free, is_form=is_form(self.sheet), one=is_long)
            columns["score"] = found.headings
            self.questions += [found.question] if found.question else []

    def _is_grid(self) -> bool:
        sheet, columns = self.sheet, self.columns
        scores, side = columns["score"], columns["rater"] or self.work[-1:]
        if (
            len(scores) < 2
            or bool(columns["rater"]) == bool(self.work)
            or ("rater" in self.given and not columns["rater"])
        ):
            return False
        # Columns could also be criteria in a file that names only one side, so a grid needs a sign.
        down = [*side, *(aliases(sheet, "rater", side, self.free) if columns["rater"] else ())]
        if self._heads_scores(down):
            return True
        rows = max(len(sheet.rows), 1)
        if self.distinct(*side, *columns["assignment"], *columns["criterion"]) < rows * (1 - MAX_REPEATS):
            return False
        if sum(sheet.columns[heading].null_count() for heading in scores) >= 0.2 * len(scores) * rows:
            return True
        unknown = [h for h in self.free if h not in down and not (is_known(h) or is_summary(h) or is_bookkeeping(h))]
        unknown = [heading for heading in unknown if not self.scores.holds_scores(sheet.columns[heading])]
        if not all(sheet.columns[heading].has_nulls() for heading in unknown):
            return False  # It may name the other side.
        if self.work:
            return all(_NUMBERED_PERSON.fullmatch(simplified(heading)) for heading in scores)
        if is_form(sheet) and not all(re.search(r"\d", heading) and names_a_group(heading) for heading in scores):
            return False  # Its headings are more likely "Clarity" and "Style", and it does not say what was rated.
        others = [heading for heading in self.free if heading not in down and heading.casefold() != "id"]
        return not any(not subject_of(heading) or names_a_group(heading) for heading in others)

    def _heads_scores(self, headings: Sequence[str]) -> bool:
        """Whether the people in these columns are also the headings of the scores."""
        cells, scores = [self.sheet.columns[heading] for heading in headings], self.columns["score"]
        people = keys_of_people(cells)
        return cells[0].is_in(scores).any() or sum(not people.isdisjoint(name_keys(h)[0]) for h in scores) > 1

    def _missing(self, grid: bool) -> Iterator[Question]:
        columns, has_rater = self.columns, bool(self.columns["rater"])
        if grid and has_rater == bool(self.work):
            text = _("A grid needs one column of raters or one of submissions, with the other kind as its headings.")
            first = [h for h in self.sheet.columns if h not in columns["score"]][:1] if not has_rater else []
            yield Question(text, [self._as(role, h) for h in first for role in ("submission", "rater")], first)
        yield from self._ask_which_way_round()
        if not grid and not self.work:
            yield self._ask_for("submission", _("Which column says who or what was rated?"), self._could_be_ids())
        if not grid and not has_rater and not self.expected.staff and "rater" not in self.given:
            works = Groups(self.sheet, [*self.work, *columns["criterion"]])
            offered = [h for h in self._could_be_ids() if not works.hold_steady(self.sheet.columns[h])]
            if works.count == len(self.sheet.rows):  # Then a column that never repeats is another name of the work.
                offered = [heading for heading in offered if self.distinct(heading) < works.count]
            # Raters' numbers come again and again, unlike a response's number or a total.
            numbers = [h for h in offered if is_bookkeeping(h) or self.scores.holds_scores(self.sheet.columns[h])]
            offered = [h for h in offered if h not in numbers or self.distinct(h) <= len(self.sheet.rows) * 2 / 3]
            if offered or works.count == len(self.sheet.rows):
                yield self._ask_for("rater", _("Which column says who gave the rating?"), offered)
        if not columns["score"]:
            numbers = [h for h in self.free if self.scores.holds_scores(self.sheet.columns[h])]
            yield self._ask_for("score", _("Which column holds the score?"), numbers[::-1])
        if len(columns["score"]) > 1 and not grid and columns["criterion"]:
            yield which_column("score", columns["score"])

    def _ask_which_way_round(self) -> Iterator[Question]:
        first = next(iter(self.sheet.columns))
        is_said = {"rater", "submission", "author"} & self.given.keys() or self.columns["rater"] or self.expected.staff
        is_named = first in self.columns["score"] or any(headings_for(role, [first]) for role in ROLES)
        if not (is_said or is_named) and self._heads_scores([first]):
            text = _("The same people head the rows and the columns. Is a row the scores that one gave, or got?")
            yield Question(text, [self._as(role, first) for role in ("rater", "submission")], [first])

    def _could_be_ids(self) -> list[str]:
        """Unused columns that could name someone, words before numbers. Without headings, a number may be an id too."""
        cells, unsure = self.sheet.columns, [h for question in self.questions for h in question.columns[:1]]
        found = [*self.free, *(self.columns["score"][:-1] if not self.sheet.has_headings else unsure)]
        found = [h for h in cells if h in found and h not in (*self.work, *self.columns["rater"])]
        found = [h for h in found if cells[h].count() > 0.9 * len(cells[h])]
        found = [h for h in found if cells[h].n_unique() > 1 or not self.sheet.has_headings]
        dated = {"time", "timestamp", "date", "hora"}
        found = [h for h in found if not (is_summary(h) or is_prose(cells[h]) or dated & set(words_of(h)))]
        return sorted(found, key=lambda h: self.scores.holds_scores(cells[h]))[:MAX_OFFERED]

    def _as(self, role: str, heading: str) -> Answer:
        texts = {
            "submission": _("%(column)s is what was rated."),
            "rater": _("%(column)s is who rated."),
            "score": _("%(column)s is the score."),
        }
        return Answer.columns(texts[role] % {"column": quoted(heading)}, role, [heading])

    def _ask_for(self, role: str, text: str, offered: Sequence[str]) -> Question:
        answers, scores = [self._as(role, heading) for heading in offered], self.columns["score"]
        if role == "rater":
            answers.append(Answer.columns(_("The file does not say who rated."), "rater", []))
        if role != "score" and len(scores) > 1 and (self.work or self.columns["rater"]) and self.sheet.has_headings:
            each = _("Each score column is one reviewer.") if self.work else _("Each score column is one submission.")
            side = [*(self.work or self.columns["rater"]), *self.columns["criterion"]]
            if self.options.grid is None and self.distinct(*side) >= (1 - MAX_REPEATS) * len(self.sheet.rows):
                answers.append(Answer(each, (("grid", "true"),)))
        return Question(
            f"{text} " + _("The columns are %(columns)s.") % {"columns": listing(self.sheet.columns)}, answers, offered
        )


def keep_the_last() -> Answer:
    return Answer.assuming(_("They are corrections: only the last rating counts."), Assume.LAST_COUNTS)
