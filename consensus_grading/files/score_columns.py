"""Tells scores from the other numbers in a file.

A column is left out if both its heading and its values speak against it, and is a score if neither does.
Where they disagree, someone is asked.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from consensus_grading.consensus.scale import Scale
from consensus_grading.files.behaviour import (
    MAX_PARTS,
    TOP_ROWS,
    Groups,
    adds_up,
    computed_columns,
    counts_up,
    is_middle_of,
    may_count,
)
from consensus_grading.files.headings import ID_WORDS, is_summary, is_verdict, simplified, stated_range, words_of
from consensus_grading.files.options import Expected
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.questions import Answer, Question
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Sheet, which_column
from consensus_grading.translation import gettext as _

MAX_LIKELY_SCORE = 1000  # For as long as the scale is not known.
MIN_CERTAIN_ROWS = 6  # In fewer, real scores can add up or count up by chance.

# These match simplified headings.
FORM_STAMP = re.compile("timestamp|completiontime|recordeddate|carimbodedatahora|marcatemporal|horodateur|zeitstempel")
MAXIMUM = re.compile("max(imum)?(score|points|mark)?|pointspossible|outof")
_THING = (
    "rating|review|response|assessment|record|row|user|student|course|sis|rater|reviewer|author|submission|question"
    "|item|section|group|team|class|cohort|week|year|month|day|term|semester|attempt|round|version|session|room|table"
    "|booth|station|stand|desk|poster|lab|campus|school|seat|batch|period|slot|sequence|seq|position|place|rank|ranking"
    "|matricula|turma|grupo|equipe|ano|semestre"
)
_OF_A_REVIEW = "(helpfulness|usefulness|quality)"
_NOT_A_THING_ALONE = {"rating", "review", "response", "assessment"}
_BOOKKEEPING = re.compile(
    rf"(id|your|my)?({_THING}){{0,2}}(id|no|nr|num|number|time|date|order|size|count)?|(column|unnamed)\d+|n|index"
    r"|(start|end|completion|lastmodified)(time|date)|duration.*|(time|hours|minutes|seconds)(spent|taken|to).*"
    r"|hours|minutes|seconds|age|wordcount|words|(your|reviewer|rater)?(confidence|expertise)(level)?"
    rf"|{_OF_A_REVIEW}of(the|this)?(review|feedback).*|(review|feedback){_OF_A_REVIEW}|backevaluation.*"
    rf"|weight|{MAXIMUM.pattern}|dayslate|latedays|(late)?penalty|progress"
    r"|finished|status|location(lat|long)itude|(created|updated|submitted)(at|on)?"
)
_STAFF_WORDS = frozenset(
    [
        "teacher",
        "teachers",
        "instructor",
        "lecturer",
        "tutor",
        "ta",
        "staff",
        "professor",
        "prof",
        "docente",
        "expert",
        "gold",
        "truth",
        "self",
        "yourself",
    ]
)


@dataclass(frozen=True)
class Scores:
    headings: list[str]
    question: Question | None = None


def is_bookkeeping(heading: str) -> bool:
    spelling, words = simplified(heading[:200]), words_of(heading)
    if spelling in _NOT_A_THING_ALONE:
        return False
    numbers_something = bool(words) and (words[-1] in ID_WORDS or words[0] == "id")
    return numbers_something or any(pattern.fullmatch(spelling) for pattern in (_BOOKKEEPING, FORM_STAMP))


def is_headed_as_total(heading: str, numbers: pl.Series) -> bool:
    """In Spanish "Media" is a mean, which has fractions. In English it is a criterion."""
    return is_summary(heading) and not (heading.casefold() == "media" and (numbers % 1 == 0).all())


def seems_scale_of_total(scale: Scale, total: pl.Series, parts: Sequence[pl.Series]) -> bool:
    """Full marks on four criteria of 5 points must not become 20 of 80."""
    are_low = not any((part > 0.6 * scale.high).any() for part in parts)
    return are_low and total.is_between(scale.low, scale.high).all() and adds_up(total, parts)


class ScoreColumns:
    """`work` and `rater` are the headings that say what was rated, and by whom."""

    def __init__(
        self, sheet: Sheet, reader: ScoreReader, expected: Expected, work: Sequence[str], rater: Sequence[str]
    ) -> None:
        self._sheet, self._reader, self._expected = sheet, reader, expected
        self._works, self._raters = Groups(sheet, work), Groups(sheet, rater)
        self._may_lack_raters = not rater and not expected.staff
        self._place = {heading: place for place, heading in enumerate(sheet.columns)}
        self._last_id = max((self._place[heading] for heading in (*work, *rater)), default=-1)
        self._numbers: dict[str, pl.Series] = {}

    def choose(self, named: Sequence[str], free: Sequence[str], *, is_form: bool, one: bool) -> Scores:
        """`named` are headed as the score. With `one`, a column names the criterion, so a row has a single score."""
        found = [
            h for h in free if self._reader.holds_scores(self._sheet.columns[h]) or self._expected.has_criterion(h)
        ]
        found = [h for h in found if not h.startswith("Points - ")]  # A quiz's marks for its answers.
        if not found:
            return Scores(list(named), which_column("score", named) if self._differ(named) else None)
        self._numbers = {h: self._reader.numbers(self._sheet.columns[h]) for h in self._in_order([*named, *found])}
        in_rubric = [heading for heading in self._numbers if self._expected.has_criterion(heading)]
        if (
            in_rubric
            and len(self._expected.ranges) == 1
            and not one
            and self._expected.scale in self._expected.ranges.values()
        ):
            return Scores(in_rubric[:1])
        kept, doubts, totals = self._sort_out()
        rivals = [heading for heading in kept if heading not in named]
        if named and not in_rubric and not (rivals and self._is_quiz_total(named[0])):
            if named[0] not in totals or self._fits(named[0]):
                is_clear = named[0] in totals or (named[0] in kept and named[0] not in doubts and not is_form)
                rivals = [] if is_clear else [heading for heading in rivals if heading not in doubts]
                return self._one_of([*named, *rivals], several=not one)
        else:
            rivals = self._in_order({*rivals, *in_rubric})
        plain = [heading for heading in rivals if heading not in doubts]
        if not rivals or (not plain and totals):
            return Scores(totals[-1:]) if len(rivals) < 2 else self._one_of([*totals[-1:], *rivals], several=not one)
        if one or (len(rivals) == 1 and not in_rubric):  # One criterion needs no total.
            return self._one_of([*(plain or rivals), *(h for h in totals if not self._is_copy(h, rivals[0]))])
        if doubtful := [heading for heading in rivals if heading in doubts]:
            return Scores(plain or rivals, self._ask_about(doubtful, doubts[doubtful[0]], rivals))
        return Scores(rivals, self._ask_what_the_scale_is_for(totals, rivals))

    def _sort_out(self) -> tuple[list[str], dict[str, str], list[str]]:
        """The columns that may be scores, why some of them are in doubt, and the totals."""
        sure = {h for h in self._numbers if self._expected.has_criterion(h) or ((r := stated_range(h)) and not r.bare)}
        totals = [h for h, numbers in self._numbers.items() if is_headed_as_total(h, numbers)]
        totals = [h for h in totals if not self._expected.has_criterion(h)]
        rest = [h for h in self._numbers if h not in totals]
        named_against = {h for h in rest if h not in sure and self._is_named_against(h)}
        kept = [h for h in rest if (h in sure or not self._is_surely_no_score(h, h in named_against))]
        doubts = {}
        # If they all add up to a total, none of them is one, though 15 points may well be 5 and 10.
        are_parts = any(self._is_sum(total, kept) for total in totals)
        computed = {} if are_parts else computed_columns({h: self._numbers[h] for h in kept})
        for heading, (rows, is_sum) in computed.items():
            if self._expected.has_criterion(heading):
                continue
            if (
                rows >= MIN_CERTAIN_ROWS
                or not self._fits(heading)
                or (is_sum and self._has_maximum_of_sum(heading, kept))
            ):
                kept.remove(heading)
                totals.append(heading)
            elif rows >= (2 if is_sum else 3):
                doubts[heading] = _("It can be worked out from the other columns, like a total.")
        if any(computed[h][1] and not self._is_sum(h, kept) for h in totals if h in computed):
            for heading in self._subtotals_of_one_part(kept, totals):
                kept.remove(heading)
                totals.append(heading)
        steady = {
            h: (self._works.hold_steady(self._numbers[h]), self._raters.hold_steady(self._numbers[h])) for h in kept
        }
        some_vary = [any(steady[h][side] is False for h in kept if h not in named_against) for side in (0, 1)]
        for heading in kept if len(kept) > 1 else ():
            if heading in named_against:
                doubts[heading] = _("Its heading does not sound like a score, but its values look like one.")
            elif is_verdict(heading) and not are_parts and not self._expected.has_criterion(heading):
                doubts[heading] = _("It may be a mark for the whole work, and not one more part of it.")
            elif heading not in sure and (doubt := self._doubt(heading, steady[heading], some_vary, kept)):
                doubts.setdefault(heading, doubt)
        return kept, doubts, self._in_order(totals)

    def _subtotals_of_one_part(self, kept: Sequence[str], totals: Sequence[str]) -> list[str]:
        """Of two equal columns, the one that stands nearer to the other subtotals."""
        varied = [h for h in kept[:MAX_PARTS] if self._numbers[h].head(TOP_ROWS).n_unique() > 2]
        varied.sort(key=lambda h: min(abs(self._place[h] - self._place[total]) for total in totals))
        copies = [h for n, h in enumerate(varied) if any(self._is_copy(h, other) for other in varied[n + 1 :])]
        return [h for h in copies if len(self._numbers[h]) >= MIN_CERTAIN_ROWS and not self._expected.has_criterion(h)]

    def _is_named_against(self, heading: str) -> bool:
        words = words_of(heading)
        is_not_a_peers = not self._expected.staff and len(words) <= 4 and not _STAFF_WORDS.isdisjoint(words)
        return self._sheet.has_headings and (is_not_a_peers or is_bookkeeping(heading))

    def _is_surely_no_score(self, heading: str, named_against: bool) -> bool:
        numbers = self._numbers[heading]
        if (named_against and may_count(numbers)) or (len(numbers) >= MIN_CERTAIN_ROWS and counts_up(numbers)):
            return len(self._numbers) > 1
        fits = self._share_on_scale(heading) > 0.5
        if fits and not named_against:
            return False
        steady = [groups.hold_steady(numbers) for groups in (self._works, self._raters)]
        if named_against:
            return not fits or True in steady or False not in steady or self._counts_within(heading)
        is_long_id = numbers.count() > 0 and (numbers.abs() > MAX_LIKELY_SCORE).all()
        return len(self._numbers) > 1 and is_long_id

    def _counts_within(self, heading: str) -> bool:
        return any(groups.each_count(self._numbers[heading]) for groups in (self._works, self._raters))

    def _doubt(self, heading: str, steady: Sequence[bool | None], some_vary: Sequence[bool], kept: list[str]) -> str:
        numbers = self._numbers[heading]
        if not numbers.count():
            return ""  # Labels, which are asked about later.
        if self._expected.ranges and self._expected.scale is None and any(map(self._expected.has_criterion, kept)):
            return _("The rubric has no such criterion.")
        if self._share_on_scale(heading) <= 0.5 and not stated_range(heading) and any(map(self._fits, kept)):
            return _("Most of its values are off the scale.")
        if steady[0] and some_vary[0]:
            return _("It is the same in all reviews of a submission, like an id or a teacher's mark.")
        if steady[1] and some_vary[1]:
            return _("It is the same in all reviews by one person, like their id or their team.")
        numbered = (steady[0] and self._works.are_numbered_by(numbers)) or (
            steady[1] and self._raters.are_numbered_by(numbers)
        )
        if self._may_lack_raters and self._works.never_repeat(numbers, pairs=10):
            return _("No two reviews of a submission have the same, like a reviewer's number.")
        if numbered or may_count(numbers) or (len(numbers) >= 4 and self._counts_within(heading)):
            return _("It counts up, like a number in a list.")
        if len(numbers) >= MIN_CERTAIN_ROWS and any(
            self._is_copy(heading, h) for h in kept[: kept.index(heading)][-3 if len(kept) > MAX_PARTS else 0 :]
        ):
            return _("It repeats another column.") if not any(steady) else ""
        if heading in (kept[0], kept[-1]) and is_middle_of(numbers, [self._numbers[h] for h in kept if h != heading]):
            return _("It can be worked out from the other columns, like a total.")
        if self._place[heading] < self._last_id < self._place[kept[-1]] and (any(steady) or steady[0] is None):
            return _("It stands apart from the other scores, like an id.")
        return ""

    def _ask_about(self, doubtful: Sequence[str], reason: str, rivals: Sequence[str]) -> Question:
        heading = doubtful[0]
        answers = [
            Answer.ignoring(_("Leave %(column)s out.") % {"column": quoted(heading)}, [heading]),
            Answer.columns(_("Add up %(columns)s.") % {"columns": listing(rivals)}, "score", rivals),
        ]
        if is_verdict(heading):
            answers.append(Answer.columns(_("Use only %(column)s.") % {"column": quoted(heading)}, "score", [heading]))
        if 2 < len(doubtful) < len(rivals):  # One at a time, they would take more questions than advice follows.
            answers.insert(0, Answer.ignoring(_("Leave %(column)s out.") % {"column": listing(doubtful)}, doubtful))
        text = _("Is %(column)s a score that counts towards the grade?") % {"column": quoted(heading)}
        return Question(f"{text} {reason}", answers, [heading])

    def _one_of(self, headings: list[str], *, several: bool = False) -> Scores:
        if not self._differ(headings):
            return Scores(headings[:1])
        question = which_column("score", headings)
        answers = list(question.answers)
        for parts in (headings[1:], headings) if several else ():
            if len(parts) > 1:
                answers.append(Answer.columns(_("Add up %(columns)s.") % {"columns": listing(parts)}, "score", parts))
        return Scores(headings[:1], Question(question.text, answers, headings))

    def _ask_what_the_scale_is_for(self, totals: Sequence[str], parts: Sequence[str]) -> Question | None:
        scale = self._expected.scale
        if not scale or not totals or self._expected.ranges or any(map(stated_range, parts)):
            return None
        if not seems_scale_of_total(scale, self._numbers[totals[-1]], [self._numbers[part] for part in parts]):
            return None
        facts = {"high": scale.high, "total": quoted(totals[-1])}
        answers = [
            Answer.columns(_("%(total)s is out of %(high)g.") % facts, "score", totals[-1:]),
            Answer.columns(_("Each criterion is out of %(high)g.") % facts, "score", parts),
        ]
        return Question(_("Is each criterion out of %(high)g, or is %(total)s?") % facts, answers, [*parts, totals[-1]])

    def _share_on_scale(self, heading: str) -> float:
        numbers, scale = self._numbers[heading].drop_nulls().head(TOP_ROWS).to_list(), self._expected.scale
        low, high = (scale.low, scale.high) if scale else (-MAX_LIKELY_SCORE, MAX_LIKELY_SCORE)
        return sum(low <= number <= high for number in numbers) / len(numbers) if numbers else 1

    def _fits(self, heading: str) -> bool:
        return self._share_on_scale(heading) == 1

    def _is_sum(self, total: str, parts: Sequence[str]) -> bool:
        return adds_up(self._numbers[total], [self._numbers[part] for part in parts])

    def _has_maximum_of_sum(self, heading: str, kept: Sequence[str]) -> bool:
        maxima = {h: stated.high for h in kept if (stated := stated_range(h))}
        return len(maxima) == len(kept) and 2 * maxima[heading] == sum(maxima.values())

    def _is_copy(self, heading: str, other: str) -> bool:
        one, two = self._numbers[heading], self._numbers[other]
        return one.head(20).equals(two.head(20)) and one.equals(two)

    def _differ(self, headings: Sequence[str]) -> bool:
        return any(not self._sheet.columns[h].equals(self._sheet.columns[headings[0]]) for h in headings[1:])

    def _is_quiz_total(self, heading: str) -> bool:
        """Google Forms puts a quiz's own marks, as in "4 / 5", before the questions."""
        return self._place[heading] < 3 and self._sheet.columns[heading].str.contains("/").all()

    def _in_order(self, headings: Sequence[str] | set[str]) -> list[str]:
        return sorted(headings, key=self._place.__getitem__)
