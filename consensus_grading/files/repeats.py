"""Finds the column that tells apart what would otherwise be the same rating twice."""

import re

from consensus_grading.files.behaviour import Groups
from consensus_grading.files.draft import MAX_REPEATS, Draft
from consensus_grading.files.headings import names_a_group, subject_of
from consensus_grading.files.options import Assume
from consensus_grading.files.problems import quoted
from consensus_grading.files.questions import Answer, Question
from consensus_grading.files.score_columns import is_bookkeeping
from consensus_grading.files.sides import find_rated
from consensus_grading.translation import gettext as _

_OCCASION = re.compile("week|event|round|sprint|session|milestone|phase|lab|unit|module|semester|term|semana|etapa")


def tell_repeats_apart(draft: Draft) -> None:
    """A reading that drops many rows as repeats has missed a column."""
    columns, free, rows = draft.columns, draft.free, len(draft.sheet.rows)
    if not draft.work or not free or len(free) > 100 or Assume.LAST_COUNTS in draft.options.assumed:
        return
    key = [*draft.work, *columns["rater"], *columns["criterion"]]
    allowed = max(1, MAX_REPEATS * rows)
    if (repeats := rows - draft.distinct(*key)) <= allowed:
        _ask_about_occasions(draft)
        return
    few_valued = [h for h in free if not draft.sheet.columns[h].has_nulls() and draft.distinct(h) <= rows / 2]
    left = {heading: rows - draft.distinct(*key, heading) for heading in few_valued}
    # A real score tells some repeats apart too, but not all of them in a file that is half repeats.
    scorelike = [h for h in few_valued if draft.scores.holds_scores(draft.sheet.columns[h]) and not is_bookkeeping(h)]
    telling = [h for h in few_valued if h not in scorelike and left[h] <= repeats / 4]
    telling += [h for h in scorelike if not left[h] and repeats >= rows / 2]
    is_named = bool(columns["rater"]) or draft.expected.staff
    for heading in filter(draft.names_a_criterion, telling if is_named else few_valued):
        if draft.distinct(*draft.work, heading) > 1.5 * draft.distinct(*draft.work):
            columns["criterion"] = [heading]
            tell_repeats_apart(draft)
            return
    if not is_named or not telling:
        return
    people = find_rated(draft.sheet, telling, columns["rater"], [])
    if people and "submission" not in draft.given and not columns["author"] and names_a_group(draft.work[-1]):
        columns["author"], columns["submission"] = people[:1], []
        return
    heading = (people or telling)[0]
    rated = Answer.columns(_("%(column)s is what was rated.") % {"column": quoted(heading)}, "submission", [heading])
    answers = [*draft.as_assignment_or_criterion(heading), keep_the_last()]
    if not columns["rater"] and "rater" not in draft.given:
        marker = _("%(column)s is who rated.") % {"column": quoted(heading)}
        answers.insert(0, Answer.columns(marker, "rater", [heading]))
    if "submission" not in draft.given:
        answers.insert(0 if people else -1, rated)
    message = _("Many ratings repeat, and differ in %(column)s. What is it?") % {"column": quoted(heading)}
    draft.questions.append(Question(message, answers, [heading]))


def _ask_about_occasions(draft: Draft) -> None:
    """Where each week has other reviewers, merging the weeks repeats nothing."""
    if draft.columns["assignment"] or "assignment" in draft.given:
        return
    for heading in (h for h in draft.free if _OCCASION.fullmatch(subject_of(h))):
        cells = draft.sheet.columns[heading]
        if Groups(draft.sheet, draft.columns["rater"]).hold_steady(cells) or draft.distinct(heading) > len(cells) / 3:
            continue
        if draft.distinct(*draft.work, heading) > 1.5 * draft.distinct(*draft.work):
            column = {"column": quoted(heading)}
            together = Answer.ignoring(_("No. All reviews count towards one grade."), [heading])
            answers = [*draft.as_assignment_or_criterion(heading)[:1], together]
            draft.questions.append(
                Question(_("Does each %(column)s have its own grades?") % column, answers, [heading])
            )


def keep_the_last() -> Answer:
    return Answer.assuming(_("They are corrections: only the last rating counts."), Assume.LAST_COUNTS)
