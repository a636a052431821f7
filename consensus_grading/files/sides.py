"""The two sides of a rating, where no usual heading names them: who rated, and who or what was rated."""

import re
from collections.abc import Sequence

from consensus_grading.files.behaviour import Groups, is_prose, shared_values
from consensus_grading.files.comment_columns import asks_for_comment
from consensus_grading.files.headings import headings_for, names_a_group, simplified, subject_of, words_of
from consensus_grading.files.score_columns import FORM_STAMP
from consensus_grading.files.sheet import Sheet

_COLLECTED = ("emailaddress", "email", "username", "enderecodeemail", "name")
_PEOPLE = (
    "student|aluno|pupil|learner|person|examinee|candidate|participant|presenter|speaker|classmate|teammate|teammember"
    "|groupmember|member|peer|partner|colleague|colega|target|recipient"
)
_GROUPS = "group|team|grupo|equipe"
# These search a heading's words.
_ASKS_FOR_WORK = re.compile(
    r"\b(who|whom|whose|which|name of|select)\b.*\b(review|rat|assess|evaluat|grad|mark|scor|present)(ing|ed)\b"
    rf"|^(?=.*\b({_PEOPLE}|{_GROUPS}|work|essay|project|paper)\b)(\S+ ){{0,6}}"
    r"((review|rat|assess|evaluat|grad|mark)ed(?! by)|(are|re) (review|rat|assess|evaluat|grad|mark)ing"
    r"|to (review|rate|assess|evaluate|grade))( (id|name|number|#))?$"
    rf"|^presenting ({_GROUPS})|\b(quem|nome d[oa])\b.*\bavalia(ndo|d[oa])\b"
)
_ASKS_FOR_RATER = re.compile(
    r"(what is |what |please |enter |select |type |choose )*"
    r"(your|my|seu) (own |full |student |first |and |last |university )*"
    r"(name|id|number|nome|(e mail|email)( address)?)( (first|and|last|here|number))*"
)


def _phrase(heading: str) -> str:
    return " ".join(words_of(heading))


def is_form(sheet: Sheet) -> bool:
    return any(FORM_STAMP.fullmatch(simplified(heading[:50])) for heading in sheet.columns)


def is_about_a_person(heading: str) -> bool:
    words = rf"\b(name|nome|who|{_PEOPLE}|{_GROUPS})\b"
    return bool(re.search(words, _phrase(heading))) and not _ASKS_FOR_RATER.fullmatch(_phrase(heading))


def find_respondent(sheet: Sheet, free: Sequence[str]) -> list[str]:
    """Whoever filled in a form is the rater. An address that the form collected is surer than a typed name."""
    collected = [h for name in _COLLECTED for h in free if simplified(h[:50]) == name] if is_form(sheet) else []
    asked = [heading for heading in free if _ASKS_FOR_RATER.fullmatch(_phrase(heading))]
    return [heading for heading in (*collected, *asked) if not is_anonymous(sheet, heading)][:1]


def is_anonymous(sheet: Sheet, heading: str) -> bool:
    cells = sheet.columns[heading]
    return not cells.count() or (cells.drop_nulls().head(200).str.to_lowercase() == "anonymous").all()


def aliases(sheet: Sheet, role: str, own: Sequence[str], free: Sequence[str]) -> list[str]:
    """Unused columns that hold another name of the rater or the author, such as a name beside the address."""
    named = [h for h in free if headings_for(role, [h]) or (role == "rater" and _ASKS_FOR_RATER.fullmatch(_phrase(h)))]
    if role == "rater" and is_form(sheet):
        people = Groups(sheet, own)
        others = [h for h in free if h not in named and not subject_of(h) and h.casefold() != "id"]
        named += [h for h in others if people.hold_steady(sheet.columns[h]) or (h == "Name" and own == ["Email"])]
    return named


def find_work_by_heading(free: Sequence[str]) -> list[str]:
    """Columns that ask who or what was rated."""
    return [heading for heading in free if _ASKS_FOR_WORK.search(_phrase(heading)) and not asks_for_comment(heading)]


def find_rated(sheet: Sheet, free: Sequence[str], rater: Sequence[str], within: Sequence[str]) -> list[str]:
    """The columns that may say who was rated, the likeliest first. `within` tell one rater's rows for a work apart."""
    names = [*rater, *aliases(sheet, "rater", rater, free)] if rater else []
    free = [heading for heading in free if heading not in names]
    reviews = Groups(sheet, [*rater, *within]) if rater else None

    def holds_classmates(heading: str) -> bool:
        cells = sheet.columns[heading]
        if cells.has_nulls() or cells.head(200).str.contains(r"^[\d.,]{1,5}$").any():
            return False
        shared = [sheet.columns[name] for name in names if shared_values(cells, sheet.columns[name]) >= 0.5]
        return any((cells.str.to_lowercase() != other.str.to_lowercase()).any() for other in shared)

    def is_the_raters_own(heading: str) -> bool:
        """As their student number is, or their own team."""
        if reviews is None:
            return False
        steady, values = reviews.hold_steady(sheet.columns[heading]), sheet.columns[heading].n_unique()
        return bool(steady) or (steady is None and values == Groups(sheet, rater).count > 2)

    def is_named_so(heading: str) -> bool:
        spelling = subject_of(heading) or simplified(heading[:50])
        return bool(re.fullmatch(f"({_PEOPLE}|{_GROUPS})(id|name|number|email)?", spelling))

    asked = [heading for heading in find_work_by_heading(free) if not is_prose(sheet.columns[heading])]
    named = [h for h in free if is_named_so(h) and sheet.columns[h].count() and not is_the_raters_own(h)]
    return list(dict.fromkeys([*asked, *filter(holds_classmates, free), *sorted(named, key=names_a_group)]))
