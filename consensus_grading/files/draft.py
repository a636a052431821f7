"""A layout while it is being worked out."""

import re
from collections.abc import Mapping, Sequence

from consensus_grading.files.behaviour import Groups
from consensus_grading.files.headings import subject_of
from consensus_grading.files.options import Expected, ReadOptions
from consensus_grading.files.own_work import keys_of_people, name_keys
from consensus_grading.files.problems import quoted
from consensus_grading.files.questions import Answer, Question
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Sheet
from consensus_grading.translation import gettext as _

ROLES = ("rater", "author", "submission", "assignment", "criterion", "score", "comment")
MAX_REPEATS = 0.15  # Of the rows. People do send a form twice, but not this often.
_CRITERION = re.compile(
    r"(rubric)?(q|question|item|part|category|skill|measure|metric|row|pergunta|questao)(text|title)?"
)


class Draft:
    def __init__(self, sheet: Sheet, options: ReadOptions, expected: Expected) -> None:
        self.sheet, self.options, self.expected, self.given = sheet, options, expected, options.columns
        self.scores = ScoreReader(options.labels)
        self.columns = sheet.find(ROLES, options)
        self.ignored = set(map(sheet.heading, options.ignored))
        self.questions: list[Question] = []

    @property
    def free(self) -> list[str]:
        return [heading for heading in unused_columns(self.sheet, self.columns) if heading not in self.ignored]

    @property
    def work(self) -> list[str]:
        rated = self.columns["submission"] or self.columns["author"]
        return [*self.columns["assignment"], *rated] if rated else []

    def distinct(self, *headings: str) -> int:
        return Groups(self.sheet, headings).count

    def names_a_criterion(self, heading: str) -> bool:
        is_open = not self.columns["criterion"] and "criterion" not in self.given
        return is_open and bool(_CRITERION.fullmatch(subject_of(heading)))

    def heads_scores(self, headings: Sequence[str]) -> bool:
        """Whether the people in these columns are also the headings of the scores."""
        cells, scores = [self.sheet.columns[heading] for heading in headings], self.columns["score"]
        people = keys_of_people(cells)
        return cells[0].is_in(scores).any() or sum(not people.isdisjoint(name_keys(h)[0]) for h in scores) > 1

    def as_assignment_or_criterion(self, heading: str) -> list[Answer]:
        texts = {
            "assignment": _("%(column)s is the assignment: each has its own grades."),
            "criterion": _("%(column)s is the criterion: the scores are added up."),
        }
        roles = [role for role in texts if not self.columns[role]]
        return [Answer.columns(texts[role] % {"column": quoted(heading)}, role, [heading]) for role in roles]


def unused_columns(sheet: Sheet, columns: Mapping[str, Sequence[str]]) -> list[str]:
    used = {heading for headings in columns.values() for heading in headings}
    return [heading for heading, cells in sheet.columns.items() if heading not in used and cells.count()]
