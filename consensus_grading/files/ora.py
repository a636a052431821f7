"""The two reports of Open edX's Open Response Assessments."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import polars as pl

from consensus_grading.files.problems import Problems
from consensus_grading.files.reshaping import TEXT_COLUMNS
from consensus_grading.files.sheet import Sheet
from consensus_grading.files.tables import TableFile
from consensus_grading.translation import gettext as _

PEER, SELF, STAFF = "PE", "SE", "ST"
_SCHEMA = {**dict.fromkeys((*TEXT_COLUMNS, "kind"), pl.String), "row": pl.Int64}
_DETAILS = re.compile(
    r"^Assessment #(?P<number>\d+)\n-- scored_at: .*\n-- type: (?P<kind>\w+)\n(?:-- used to calculate.*\n)?"
    r"(?:-- scorer_username: ?(?P<username>.*)\n)?-- scorer_id: (?P<scorer>.+)\n?(?:-- overall_feedback: )?",
    re.MULTILINE,
)
_HEADING = re.compile(r"Assessment #(\d+)(?:\n|\Z)")
_SCORE = re.compile(r"-- (.+: .*) \((\d+)\)")
_KIND = "assessment type"
_FEEDBACK = "-- feedback: "
_CRITERION = re.compile(r"[^\d:]+ (\d+) ?: (.+)")


def read_ora_report(sheet: Sheet, *, staff: bool) -> TableFile | None:
    """Peer and self assessments, or else the staff's. None if the sheet is not such a report."""
    columns = {heading.casefold(): cells for heading, cells in sheet.columns.items()}
    if {"submission id", "assessment details", "assessment scores", "anonymized student id"} <= columns.keys():
        table = _course_report(columns, sheet.rows)
    elif place := _place_of_kind(sheet):
        table = _problem_report(sheet, place)
    else:
        return None
    by_staff = pl.col("kind") == STAFF
    notes = [_("The file was read as an Open edX assessment report.")]
    if not staff and table.select(by_staff.any()).item():
        notes.append(_("Its staff assessments are not peer ratings. To use them, also give it as the staff grades."))
    table = table.filter(by_staff == staff).with_columns(
        rater=pl.when(pl.col("kind") == SELF).then("author").otherwise("rater")
    )
    return TableFile(table.drop("kind"), tuple(notes))


def is_ora_report(sheet: Sheet) -> bool:
    return "assessment details" in map(str.casefold, sheet.columns) or bool(_place_of_kind(sheet))


def _place_of_kind(sheet: Sheet) -> int | None:
    """The per-problem report's headings are translated, so it is known by its column of PE, SE and ST."""
    if any(_CRITERION.fullmatch(heading) for heading in sheet.columns):
        for place, (heading, cells) in enumerate(sheet.columns.items()):
            could_be = heading.casefold() == _KIND or place >= 6  # Six of the report's columns come before it.
            if could_be and cells.count() and cells.drop_nulls().is_in([PEER, SELF, STAFF]).all():
                return place
    return None


def _problem_report(sheet: Sheet, kind: int) -> pl.DataFrame:
    headings, named = list(sheet.columns), {heading.casefold(): cells for heading, cells in sheet.columns.items()}

    def column(english: str, place: int) -> pl.Series:
        if english in named:
            return named[english]
        if _KIND not in named:
            return sheet.only(english, headings[place : place + 1])
        # In English, a column that is not there was deleted, and its neighbour must not stand in for it.
        return sheet.only(english, [] if "feedback" in english else [sheet.heading(english.title())])

    people = pl.DataFrame(
        {
            "assignment": column("item id", kind - 6),
            "submission": column("submission id", kind - 5),
            "author": column("anonymized student id", kind - 4),
            "rater": column("anonymous scorer id", kind + 1),
            "kind": sheet.columns[headings[kind]],
            "row": sheet.rows,
        }
    )
    people = people.with_columns(assignment=_problem_names(people["assignment"], named.get("title")))
    if "username" in named:  # The download adds it. Scorers are authors too, so it names them as well.
        usernames = pl.DataFrame({"id": people["author"], "name": named["username"]}).drop_nulls().unique("id")
        people = people.with_columns(pl.col("author", "rater").replace(usernames["id"], usernames["name"]))
    parts, last = [], kind
    for place, heading in enumerate(headings):
        if match := _CRITERION.fullmatch(heading):
            points, feedback = column(f"points {match[1]}", place + 1), column(f"feedback {match[1]}", place + 3)
            # A criterion that takes only feedback shows no option, and 0 points.
            score = pl.when(sheet.columns[heading].is_not_null()).then(points)
            parts.append(people.with_columns(criterion=pl.lit(match[2]), score=score, comment=feedback))
            last = place
    overall = people.with_columns(criterion=None, score=None, comment=column("overall feedback", last + 4))
    table = pl.concat(part.select(*_SCHEMA).cast(pl.Schema(_SCHEMA)) for part in [*parts, overall])
    return _with_general_comments(table.drop_nulls("kind").sort("row", maintain_order=True), ["row"])


def _with_general_comments(table: pl.DataFrame, review: list[str]) -> pl.DataFrame:
    """Feedback that belongs to no score gets one row, without a criterion. Beside a lone score, it joins that one."""
    scored = pl.col("score").is_not_null()
    table = table.filter(scored | pl.col("comment").is_not_null()).with_columns(
        part=pl.when(scored & (scored.sum().over(review) > 1)).then("criterion"),
        criterion=pl.when(scored).then("criterion"),
    )
    merged = table.group_by(*review, "part", maintain_order=True).agg(
        pl.exclude("comment").drop_nulls().first(), pl.col("comment").str.join("\n\n")
    )
    return merged.with_columns(pl.col("comment").replace("", None)).select(*_SCHEMA)


def _problem_names(locations: pl.Series, titles: pl.Series | None) -> pl.Series:
    """Problems are told apart by their location, since two can have the same title."""
    if titles is None:
        return locations
    title, location = pl.col("title").drop_nulls().first().over("location"), pl.col("location")
    table = pl.DataFrame({"location": locations, "title": titles}).with_columns(title)
    marked = pl.format("{} ({})", "title", location.str.split("@").list.last())
    name = pl.when(location.n_unique().over("title") > 1).then(marked).otherwise("title")
    return table.select(pl.coalesce(name, location)).to_series()


@dataclass
class _Assessment:
    number: str
    kind: str
    scorer: str
    feedback: list[str]  # On the whole, or on a criterion without points.
    lines: list[list[str]]  # Per criterion: "criterion: option", points, feedback.

    @property
    def outline(self) -> tuple[str, ...]:
        return tuple(labels.split(": ")[0] for labels, _points, _feedback in self.lines)


def _course_report(columns: dict[str, pl.Series], rows: pl.Series) -> pl.DataFrame:
    locations = columns.get("location", columns.get("item id", pl.Series([None] * len(rows), dtype=pl.String)))
    authors = columns["anonymized student id"]
    submissions = zip(
        _problem_names(locations, columns.get("problem name")),
        columns["submission id"],
        columns["username"].fill_null(authors) if "username" in columns else authors,
        rows,
        columns["assessment details"].fill_null(""),
        columns["assessment scores"].fill_null(""),
        strict=True,
    )
    unclear: list[int] = []
    by_problem: dict[str, list[tuple[str, str, int, _Assessment]]] = {}
    for problem, submission, author, row, details, scores in submissions:
        assessments = _assessments(details, scores)
        if assessments is None:
            unclear.append(row)
        by_problem.setdefault(problem, []).extend((submission, author, row, one) for one in assessments or ())
    numbers = Counter(one.number for found in by_problem.values() for *_work, one in found)
    records = []
    for problem, found in by_problem.items():
        outline, names = _usual_criteria([one for *_work, one in found])
        for submission, author, row, one in found:
            if one.outline != outline or numbers[one.number] > 1:
                unclear.append(row)
                continue
            cells = [
                (name, words.strip(), points) for name, (_labels, points, words) in zip(names, one.lines, strict=True)
            ]
            for name, words, points in [*cells, ("", "".join(one.feedback).strip(), None)]:
                record = (problem, submission, one.scorer, name, author, words or None, points, one.kind, row)
                records.append((*record, one.number))
    problems = Problems()
    cause = _(
        "the scores cannot be told apart from the feedback, or the criteria differ from the other rows. "
        "Use the report for this one problem instead, or remove the lines of feedback that look like scores."
    )
    problems.add(unclear, cause)
    problems.raise_if_any()
    return _with_general_comments(pl.DataFrame(records, {**_SCHEMA, "number": pl.String}, orient="row"), ["number"])


def _assessments(details: str, scores: str) -> list[_Assessment] | None:
    """Joins the two cells of a row. None if they disagree, as when feedback imitates a heading."""
    described = list(_blocks(list(_DETAILS.finditer(details)), details))
    numbers = [match["number"] for match, _text in described]
    scored = list(_blocks([match for match in _HEADING.finditer(scores) if match[1] in numbers], scores))
    if numbers != [match[1] for match, _text in scored] or ((details or scores) and not numbers):
        return None
    found = []
    for (match, overall), (_heading, block) in zip(described, scored, strict=True):
        one = _Assessment(match["number"], match["kind"], match["username"] or match["scorer"], [overall], [])
        _read_scores(block, one)
        found.append(one)
    return found


def _blocks(headings: list[re.Match[str]], text: str) -> Iterator[tuple[re.Match[str], str]]:
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        yield heading, text[heading.end() : following.start() if following else None]


def _read_scores(block: str, one: _Assessment) -> None:
    """A criterion without options gets no line break, so its label runs into whatever follows."""
    lines = block.split("\n")
    if lines[-1].startswith("-- ") and _FEEDBACK not in lines[-1] and not _SCORE.fullmatch(lines[-1]):
        lines.pop()
    writing = one.feedback
    for line in lines:
        label, has_feedback, words = line.partition(_FEEDBACK)
        if has_feedback and (not label or label.startswith("-- ")):
            writing = one.lines[-1] if one.lines and not label else one.feedback
            writing[-1] += f"\n{words}"
        elif line.startswith("-- ") and (score := _SCORE.fullmatch(re.split(r"(?<=\S)(?=-- )", line)[-1])):
            one.lines.append([score[1], score[2], ""])
        else:
            writing[-1] += f"\n{line}"


def _usual_criteria(assessments: list[_Assessment]) -> tuple[tuple[str, ...], list[str]]:
    """Labels may hold colons, so a criterion's name is as much as all its lines have in common."""
    outline = max(Counter(one.outline for one in assessments).items(), key=lambda pair: pair[1], default=((), 0))[0]
    usual = [one for one in assessments if one.outline == outline]
    names = []
    for place in range(len(outline)):
        spellings = {tuple(one.lines[place][0].split(": ")[:-1]) for one in usual}
        shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*spellings, strict=False))
        names.append(": ".join(parts[0] for parts in shared))
    return outline, names
