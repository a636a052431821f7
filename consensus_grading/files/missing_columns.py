"""Asks for the columns that a layout still lacks, and offers those that could be them."""

from collections.abc import Iterator, Sequence

from consensus_grading.files.behaviour import Groups, is_prose
from consensus_grading.files.draft import MAX_REPEATS, ROLES, Draft
from consensus_grading.files.headings import headings_for, is_summary, words_of
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.questions import Answer, Question
from consensus_grading.files.score_columns import is_bookkeeping
from consensus_grading.files.sheet import which_column
from consensus_grading.translation import gettext as _

MAX_OFFERED = 5


def ask_for_missing(draft: Draft, grid: bool) -> Iterator[Question]:
    columns, has_rater = draft.columns, bool(draft.columns["rater"])
    if grid and has_rater == bool(draft.work):
        text = _("A grid needs one column of raters or one of submissions, with the other kind as its headings.")
        first = [h for h in draft.sheet.columns if h not in columns["score"]][:1] if not has_rater else []
        yield Question(text, [_as(role, h) for h in first for role in ("submission", "rater")], first)
    yield from _ask_which_way_round(draft)
    if not grid and not draft.work:
        yield _ask_for(draft, "submission", _("Which column says who or what was rated?"), _could_be_ids(draft))
    if not grid and not has_rater and not draft.expected.staff and "rater" not in draft.given:
        works = Groups(draft.sheet, [*draft.work, *columns["criterion"]])
        offered = [h for h in _could_be_ids(draft) if not works.hold_steady(draft.sheet.columns[h])]
        if works.count == len(draft.sheet.rows):  # Then a column that never repeats is another name of the work.
            offered = [heading for heading in offered if draft.distinct(heading) < works.count]
        # Raters' numbers come again and again, unlike a response's number or a total.
        numbers = [h for h in offered if is_bookkeeping(h) or draft.scores.holds_scores(draft.sheet.columns[h])]
        offered = [h for h in offered if h not in numbers or draft.distinct(h) <= len(draft.sheet.rows) * 2 / 3]
        if offered or works.count == len(draft.sheet.rows):
            yield _ask_for(draft, "rater", _("Which column says who gave the rating?"), offered)
    if not columns["score"]:
        numbers = [h for h in draft.free if draft.scores.holds_scores(draft.sheet.columns[h])]
        yield _ask_for(draft, "score", _("Which column holds the score?"), numbers[::-1])
    if len(columns["score"]) > 1 and not grid and columns["criterion"]:
        yield which_column("score", columns["score"])


def _ask_which_way_round(draft: Draft) -> Iterator[Question]:
    first = next(iter(draft.sheet.columns))
    is_said = {"rater", "submission", "author"} & draft.given.keys() or draft.columns["rater"] or draft.expected.staff
    is_named = first in draft.columns["score"] or any(headings_for(role, [first]) for role in ROLES)
    if not (is_said or is_named) and draft.heads_scores([first]):
        text = _("The same people head the rows and the columns. Is a row the scores that one gave, or got?")
        yield Question(text, [_as(role, first) for role in ("rater", "submission")], [first])


def _could_be_ids(draft: Draft) -> list[str]:
    """Unused columns that could name someone, words before numbers. Without headings, a number may be an id too."""
    cells, unsure = draft.sheet.columns, [h for question in draft.questions for h in question.columns[:1]]
    found = [*draft.free, *(draft.columns["score"][:-1] if not draft.sheet.has_headings else unsure)]
    found = [h for h in cells if h in found and h not in (*draft.work, *draft.columns["rater"])]
    found = [h for h in found if cells[h].count() > 0.9 * len(cells[h])]
    found = [h for h in found if cells[h].n_unique() > 1 or not draft.sheet.has_headings]
    dated = {"time", "timestamp", "date", "hora"}
    found = [h for h in found if not (is_summary(h) or is_prose(cells[h]) or dated & set(words_of(h)))]
    return sorted(found, key=lambda h: draft.scores.holds_scores(cells[h]))[:MAX_OFFERED]


def _as(role: str, heading: str) -> Answer:
    texts = {
        "submission": _("%(column)s is what was rated."),
        "rater": _("%(column)s is who rated."),
        "score": _("%(column)s is the score."),
    }
    return Answer.columns(texts[role] % {"column": quoted(heading)}, role, [heading])


def _ask_for(draft: Draft, role: str, text: str, offered: Sequence[str]) -> Question:
    answers, scores = [_as(role, heading) for heading in offered], draft.columns["score"]
    if role == "rater":
        answers.append(Answer.columns(_("The file does not say who rated."), "rater", []))
    if role != "score" and len(scores) > 1 and (draft.work or draft.columns["rater"]) and draft.sheet.has_headings:
        each = _("Each score column is one reviewer.") if draft.work else _("Each score column is one submission.")
        side = [*(draft.work or draft.columns["rater"]), *draft.columns["criterion"]]
        if draft.options.grid is None and draft.distinct(*side) >= (1 - MAX_REPEATS) * len(draft.sheet.rows):
            answers.append(Answer(each, (("grid", "true"),)))
    return Question(
        f"{text} " + _("The columns are %(columns)s.") % {"columns": listing(draft.sheet.columns)}, answers, offered
    )
