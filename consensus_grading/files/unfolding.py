"""Forms with several reviews in a row are unfolded into a row per review, and then read like any other file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from consensus_grading.files.behaviour import is_prose
from consensus_grading.files.comment_columns import asks_for_comment
from consensus_grading.files.headings import headings_for, is_summary, simplified, split_range, words_of
from consensus_grading.files.options import Assume, ReadOptions
from consensus_grading.files.own_work import keys_of_people, name_keys
from consensus_grading.files.problems import listing
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Sheet
from consensus_grading.files.sides import aliases, find_respondent, find_work_by_heading, is_about_a_person
from consensus_grading.translation import gettext as _

Review = Mapping[str, pl.Series]  # One review's columns, by their new heading.

_ORDINALS = (
    r"\b(first|second|third|fourth|fifth|sixth|seventh|eighth|next|another)\b(?! name)|#? ?\d+(st|nd|rd|th)\b"
    r"| \(column \d+\)$"
)
_REVIEWER = r"(?i:r|rater|reviewer|judge|marker|grader|assessor|evaluator) ?#?\d+"
# A heading in two parts. One may be a name.
_TWO_PARTS = [
    re.compile(pattern)
    for pattern in (
        r"(.+?) ?\[(.+)\]",
        r"(.+?) ?\((.+)\)",
        r"(.+)(?: [-–] |: )(.+)",
        r"(.+)[_.](.+)",
        rf"({_REVIEWER}) (.+)",
        rf"(.+) ({_REVIEWER})",
    )
]
_PLAINLY_PARTED = 3  # The first of these, whose marks leave no doubt that there are two parts.
_NUMBERED = {
    "Submission": re.compile(
        r"(team|group|grupo|equipe|project|poster|talk|presentation|essay) ?#?(\d+|[a-z])\b.*", re.I
    ),
    "Reviewer": re.compile(_REVIEWER),
}


def unfold(sheet: Sheet, options: ReadOptions) -> Sheet:
    """The sheet as it is, unless it has a block of questions or a column for each person."""
    if Assume.ONE_REVIEW_PER_ROW in options.assumed or options.grid is not None or not sheet.has_headings:
        return sheet
    reader = ScoreReader(options.labels)
    # The options may also name columns that only the unfolded sheet has.
    headings = set(map(simplified, sheet.columns))
    given = {role: names for role, names in options.columns.items() if headings.issuperset(map(simplified, names))}
    unfolded = _by_blocks(sheet, reader) or _by_names(sheet, reader, replace(options, columns=given, ignored=()))
    if unfolded is None:
        return sheet
    # Whoever names a column that unfolding would take away wants it as it is.
    gone = headings - set(map(simplified, unfolded.columns))
    return sheet if any(simplified(h) in gone for given in options.columns.values() for h in given) else unfolded


def _stacked(sheet: Sheet, reviews: Sequence[Review], used: set[str], answers: Sequence[str]) -> Sheet:
    """Leaves out the reviews in which all of `answers` are blank."""
    names = list(dict.fromkeys(name for review in reviews for name in review))
    lines = pl.int_range(len(sheet.rows), eager=True)
    parts = []
    for review in reviews:
        part = pl.DataFrame({"line": lines} | {str(names.index(name)): cells for name, cells in review.items()})
        given = [str(names.index(name)) for name in answers if name in review]
        parts.append(part.filter(pl.any_horizontal(False, *(pl.col(name).is_not_null() for name in given))))
    table = pl.concat(parts, how="diagonal").sort("line", maintain_order=True)
    shared = {heading: cells.gather(table["line"]) for heading, cells in sheet.columns.items() if heading not in used}
    columns = dict(shared)
    for place, name in enumerate(names):
        columns[f"{name} (of each)" if name in shared else name] = table[str(place)].alias(f"unfolded {place}")
    note = _("Each row holds up to %(count)s reviews, which were read one by one.") % {"count": len(reviews)}
    return replace(sheet, columns=columns, rows=sheet.rows.gather(table["line"]), notes=(*sheet.notes, note))


def _stem(heading: str) -> str:
    """What a question's heading has in common with the same question about the next person."""
    return re.sub(r"\d", "", simplified(re.sub(_ORDINALS, "", heading[:300], flags=re.I)))


def _by_blocks(sheet: Sheet, reader: ScoreReader) -> Sheet | None:
    """As in "Teammate, Effort, Quality, Teammate, Effort, Quality", where a column of names starts each block."""
    headings = list(sheet.columns)
    stems = [_stem(heading) for heading in headings]
    for stem, count in Counter(stems).items():
        starts = [place for place, other in enumerate(stems) if other == stem] if count > 1 and stem else []
        # Microsoft Forms has a "Name" of its own, before the questions.
        starts = starts[1:] if starts and headings[starts[0] - 1 : starts[0] + 1] == ["Email", "Name"] else starts
        if len(starts) < 2 or starts[1] - starts[0] < 2 or not _starts_a_block(sheet, headings[starts[0]], reader):
            continue
        lead = 0  # The name need not be a block's first question.
        while (
            lead < min(starts[0], starts[1] - starts[0] - 1)
            and stems[starts[0] - lead - 1] == stems[starts[1] - lead - 1]
        ):
            lead += 1
        ends = [start - lead for start in starts[1:]]
        spans = [range(start - lead, end) for start, end in zip(starts, [*ends, len(headings)], strict=True)]
        blocks = [_by_stem(span, stems) for span in spans]
        asked = [key for key in blocks[0] if key in blocks[1]]
        if not any(reader.holds_scores(sheet.columns[headings[blocks[0][key]]]) for key in asked if key != (stem, 0)):
            continue
        names = _shared_names([[headings[block[key]] for block in blocks[:2]] for key in asked])
        name_of = dict(zip(asked, names, strict=True))
        if not any(headings_for(role, [name_of[stem, 0]]) for role in ("rater", "submission", "author", "criterion")):
            name_of[stem, 0] = "Team rated" if re.fullmatch("(team|group)(name|number)?", stem) else "Person rated"
        reviews = [{name_of[k]: sheet.columns[headings[block[k]]] for k in asked if k in block} for block in blocks]
        used = {headings[block[key]] for block in blocks for key in asked if key in block}
        return _stacked(sheet, reviews, used, [name_of[key] for key in asked if key != (stem, 0)])
    return None


def _starts_a_block(sheet: Sheet, heading: str, reader: ScoreReader) -> bool:
    cells, stem = sheet.columns[heading], _stem(heading)
    if any(headings_for(role, [stem]) for role in ("rater", "author", "criterion")):
        return not (headings_for("criterion", [stem]) and reader.holds_scores(cells))
    if reader.holds_scores(cells):
        return bool(re.fullmatch(r"(team|group|student|member|teammate|peer|submission)(id|number|no)", stem))
    is_named = is_about_a_person(heading) or bool(headings_for("submission", [stem]))
    return is_named and bool(cells.count()) and not asks_for_comment(heading) and not is_prose(cells)


def _by_stem(span: range, stems: Sequence[str]) -> dict[tuple[str, int], int]:
    """Each column's place, by its stem and by how many before it have the same, as Q1 and Q2 do."""
    seen, places = Counter[str](), {}
    for place in span:
        places[stems[place], seen[stems[place]]] = place
        seen[stems[place]] += 1
    return places


def _shared_names(pairs: Sequence[Sequence[str]]) -> list[str]:
    """Each question's heading in the first block, without the number that tells it from the second's."""
    names = []
    for first, second in pairs:
        numbers = iter(re.findall(r"\d+", second))
        name = "".join(p for p in re.split(r"(\d+)", first) if not p.isdecimal() or p == next(numbers, None))
        names.append(" ".join(re.sub(_ORDINALS, "", name, flags=re.I).replace("#", "").split()).strip("_-.: "))
    return names if len(set(filter(None, names))) == len(names) else [first for first, _second in pairs]


def _by_names(sheet: Sheet, reader: ScoreReader, options: ReadOptions) -> Sheet | None:
    """As in "Effort [Ada], Effort [Ben]", where the headings name the side that no column names."""
    found = sheet.find(("rater", "author", "submission"), options)
    rater = found["rater"] or find_respondent(sheet, list(sheet.columns))
    work = found["author"] or found["submission"] or find_work_by_heading([h for h in sheet.columns if h not in rater])
    if bool(rater) == bool(work):
        return None
    scores = [h for h, cells in sheet.columns.items() if h not in (*rater, *work) and reader.holds_scores(cells)]
    others = [heading for heading in sheet.columns if heading not in (*rater, *work)]
    own = [*rater, *aliases(sheet, "rater", rater, [h for h in others if h not in scores])] if rater else work
    people = keys_of_people([sheet.columns[heading] for heading in own])
    if len(scores) < 2 or sum(_is_one_of(people, heading) for heading in scores) > 1:
        return None  # A grid headed by full names, in which "Ada" and "Moss" are not a person and a question.
    numbered = "Submission" if rater else "Reviewer"
    splitters = [*(partial(_split, pattern) for pattern in _TWO_PARTS), partial(_fill_frame, _frames(scores, people))]
    splits = [{h: pair for h in others if (pair := split(split_range(h)[0][:400]))} for split in splitters]
    for place, parts in enumerate(splits):
        for side, assumption in ((1, Assume.NAME_LAST), (0, Assume.NAME_FIRST)):
            names = list(dict.fromkeys(pair[side] for heading, pair in parts.items() if heading in scores))
            is_numbered = all(map(_NUMBERED[numbered].fullmatch, names))
            is_chosen = assumption in options.assumed and place < _PLAINLY_PARTED
            known = sum(_is_one_of(people, name) for name in names)
            if len(names) > 1 and (is_chosen or is_numbered or known >= min(2, len(names) / 2)):
                title = numbered if is_numbered or not rater else "Person rated"
                return _stack_by_name(sheet, {h: (p[side], p[1 - side]) for h, p in parts.items()}, names, title)
    for parts in splits[:_PLAINLY_PARTED] if rater and not {"author", "submission"} & options.columns.keys() else ():
        scored = [pair for heading, pair in parts.items() if heading in scores]
        if len(scored) >= max(2, len(scores) / 2):
            _ask_which_part(sheet, scored, rater, scores)
    return None


def _split(pattern: re.Pattern[str], heading: str) -> Sequence[str]:
    return match.groups() if (match := pattern.fullmatch(heading)) else ()


def _is_one_of(people: set[str], name: str) -> bool:
    return not people.isdisjoint(name_keys(name[:100])[0] | {name.casefold()})


def _frames(headings: Sequence[str], people: set[str]) -> list[tuple[str, str]]:
    """The words around a name, as in "How well did Ada Moss work?". They also find those who sent no form."""
    frames: dict[tuple[str, str], None] = {}
    for heading in (split_range(heading)[0][:400] for heading in headings[:200]):
        words = list(re.finditer(r"[^\W_]+(?:-\w+)?", heading))
        spans = ((a.start(), b.end()) for size in (3, 2, 1) for a, b in zip(words, words[size - 1 :], strict=False))
        if span := next(((start, end) for start, end in spans if _is_one_of(people, heading[start:end])), None):
            frames[heading[: span[0]], heading[span[1] :]] = None
    return sorted(filter(any, frames), key=lambda frame: -len("".join(frame)))


def _fill_frame(frames: Sequence[tuple[str, str]], heading: str) -> Sequence[str]:
    for before, after in frames:
        if heading.startswith(before) and heading.endswith(after) and len(heading) > len(before + after):
            return f"{before}…{after}", heading[len(before) : len(heading) - len(after)]
    return ()


def _ask_which_part(sheet: Sheet, scored: Sequence[Sequence[str]], rater: Sequence[str], scores: Sequence[str]) -> None:
    """Unless another column may say who was rated, in which case the parts are a question and its rows."""
    for heading, cells in sheet.columns.items():
        is_identity = not {"time", "timestamp", "date", "email", "your", "name", "hora"}.isdisjoint(words_of(heading))
        is_open = heading not in (*rater, *scores) and not (is_identity or cells.has_nulls() or is_prose(cells))
        if is_open and cells.n_unique() > 1 and sheet.columns[rater[0]].n_unique() < len(cells):
            return
    answers = []
    for side, assumption in ((1, Assume.NAME_LAST), (0, Assume.NAME_FIRST)):
        if len(names := list(dict.fromkeys(pair[side] for pair in scored))) > 1:
            answers.append(Answer.assuming(_("%(names)s were rated.") % {"names": listing(names[:6])}, assumption))
    criteria = Answer.assuming(_("The headings name criteria."), Assume.ONE_REVIEW_PER_ROW)
    answers.append(replace(criteria, choices=(*criteria.choices, ("grid", "false"))))
    raise Unclear(Question(_("Do the headings name who or what was rated?"), answers, scores[:4]))


def _stack_by_name(sheet: Sheet, parts: Mapping[str, tuple[str, str]], names: Sequence[str], title: str) -> Sheet:
    """`parts` has the name and the question in each heading."""
    reviews: dict[str, dict[str, pl.Series]] = {name: {} for name in names if not is_summary(name)}
    used, questions = set(), {}
    for heading, cells in sheet.columns.items():
        name, question = parts.get(heading, ("", ""))
        if name not in reviews and asks_for_comment(heading):  # Such as "Comments for Ada".
            named = [name for name in reviews if set(words_of(name)) <= set(words_of(heading))]
            name, question = max(named, key=len, default=""), "Comments"
        question += heading[len(split_range(heading)[0]) :]
        if name in reviews and question not in reviews[name]:
            reviews[name][question] = questions[question] = cells
            used.add(heading)
    rows = len(sheet.rows)
    titled = [{title: pl.repeat(name, rows, eager=True)} | review for name, review in reviews.items()]
    return _stacked(sheet, titled, used, list(questions))
