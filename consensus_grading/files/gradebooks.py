"""Grades as the file that a learning platform's gradebook imports."""

import io
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import polars as pl

from consensus_grading.errors import InputError
from consensus_grading.files.headings import headings_for, simplified
from consensus_grading.files.ids import EMAIL, comparable, split_authors
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.roster import people_in, team_members
from consensus_grading.files.sheet import Sheet, Source, open_sheet
from consensus_grading.files.tables import TableFile
from consensus_grading.files.writing import write_csv
from consensus_grading.grade_rules import half_up
from consensus_grading.translation import gettext as _

PLATFORMS = {"canvas": "Canvas", "moodle": "Moodle", "blackboard": "Blackboard", "brightspace": "Brightspace"}
IDS = ("id", "username", "email")
END_OF_LINE = "End-of-Line Indicator"
POINTS_POSSIBLE = "Points Possible"
# The maximum of a grade item that Moodle makes from a file.
NEW_MOODLE_ITEM = 100
# Canvas drops a column silently if its heading contains one of these.
_RESERVED_IN_CANVAS = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")


@dataclass(frozen=True)
class _Format:
    identity: tuple[str, ...]  # The headings to keep from the platform's own export, in the order that it wants.
    needed: tuple[str, ...]  # One of these is a must.
    item: re.Pattern[str]  # A grade column in that export.
    heading: Callable[[re.Match[str]], str]  # The same column in a file to import.


_FORMATS = {
    "canvas": _Format(
        ("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Section"),
        ("SIS Login ID", "Section"),
        re.compile(r"(?P<title>.+) \(\d+\)"),
        lambda item: _RESERVED_IN_CANVAS.sub(r"\1-\2", item[0]),
    ),
    "moodle": _Format(
        ("ID number", "Username", "Email address"),
        ("Email address", "ID number", "Username"),
        # The word in brackets is translated: "Real" is "Punkte" in German.
        re.compile(r"(?i)(?:[^:]+ ?: )?(?P<title>.+) \((?!Feedback\))[^()]+\)"),
        lambda item: item["title"],
    ),
    "blackboard": _Format(
        ("Last Name", "First Name", "Username", "Student ID"),
        ("Username",),
        re.compile(r"(?i)(?P<title>.+) \[Total Pts: (?:up to )?(?P<maximum>[\d.,]*\d)[^\]]*\] ?\|\d+"),
        lambda item: item[0],
    ),
    "brightspace": _Format(
        ("OrgDefinedId", "Username"),
        ("OrgDefinedId", "Username"),
        re.compile(r"(?i)(?P<title>.+) Points Grade(?: <.*?(?:MaxPoints:(?P<maximum>[\d.,]*\d).*)?>)?"),
        lambda item: f"{item['title']} Points Grade",
    ),
}


@dataclass(frozen=True)
class Column:
    """One assignment's `grades`, and who is `excused` from it, in the order of the students."""

    title: str
    maximum: float
    grades: pl.Series
    excused: pl.Series | None = None


def gradebook(
    platform: str, grades: pl.DataFrame, title: str, maximum: float, export: Source | None = None
) -> TableFile:
    """A table to write as CSV. `grades` has one row per student: id, username, email, name, canvas_id and grade.

    `export` is the gradebook as the platform exports it. Its own ids and column then go back to it, which is surer.
    Students without a grade are left out, since a blank cell can erase one.
    """
    grades = grades.drop_nulls("grade")
    return gradebook_of_columns(platform, grades, [Column(title, maximum, grades["grade"])], export)


def gradebook_of_columns(
    platform: str, students: pl.DataFrame, columns: Sequence[Column], export: Source | None = None
) -> TableFile:
    """`gradebook` for several assignments. A student without a grade keeps the `export`'s cell, or has a blank one."""
    if students.is_empty() or not columns:
        raise InputError(_("There are no grades to export yet."))
    if export is not None:
        return _fill_in(platform, students, columns, open_sheet(export))
    # An id may be an email address, as when it came from a form.
    is_email = pl.col("id").str.contains(EMAIL)
    students = students.with_columns(email=pl.coalesce("email", pl.when(is_email).then("id")))
    number, login = pl.when(~is_email).then("id"), pl.coalesce("username", "email")
    blank, notes = pl.lit(None, pl.String), []
    headings = [column.title for column in columns]
    if platform == "canvas":
        headings = [_RESERVED_IN_CANVAS.sub(r"\1-\2", title) for title in headings]
        number = pl.when(pl.col("id").ne_missing(pl.col("canvas_id"))).then(number)
        identity = {"Student": pl.coalesce("name", "id"), "ID": pl.col("canvas_id"), "SIS User ID": number}
        identity |= {"SIS Login ID": login, "Section": blank}
    elif platform == "moodle":
        identity = {"ID number": number, "Username": pl.col("username"), "Email address": pl.col("email")}
        identity = {name: cells for name, cells in identity.items() if students.select(cells.count()).item()}
    elif platform == "blackboard":
        identity = {"Username": pl.coalesce("username", "id")}
        notes.append(_("Blackboard makes this a new text column. To fill a graded one, give the downloaded gradebook."))
    else:
        headings = [f"{title} Points Grade" for title in headings]
        identity = {
            "OrgDefinedId": "#" + number,
            "Username": "#" + pl.coalesce("username", pl.when(is_email).then("id")),
        }
        identity = {name: cells for name, cells in identity.items() if students.select(cells.count()).item()}
    cells = [cells_of(platform, column).alias(heading) for heading, column in zip(headings, columns, strict=True)]
    maxima = [column.maximum for column in columns]
    if platform == "moodle" and (others := [column for column in columns if column.maximum != NEW_MOODLE_ITEM]):
        cells += [
            cells_of(platform, _rescaled(one, NEW_MOODLE_ITEM, [])).alias(f"{one.title} (out of 100)") for one in others
        ]
        notes.append(
            _("Moodle's “New grade item” is always out of 100. If you use it, map the column that says “out of 100”.")
        )
    return TableFile(_finished(platform, students.select(**identity), cells, maxima), tuple(notes))


def as_csv(platform: str, table: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    write_csv(table, file, bom=platform == "blackboard")  # As in its own downloads.
    return file.getvalue()


def grades_by_student(grades: pl.DataFrame, ratings: pl.DataFrame, roster: pl.DataFrame | None = None) -> TableFile:
    """One assignment's grades as `gradebook` takes them. Work without an author bears its author's or team's name."""
    authors = ratings.select("submission", id=split_authors(pl.col("author"))).explode("id").drop_nulls().unique()
    if roster is not None and authors.is_empty():
        authors = team_members(ratings["submission"], roster)
    table = grades.select("submission", half_up(pl.col("grade"), 2))
    table = table.join(authors.sort("id"), on="submission", how="left", maintain_order="left_right")
    blank = dict.fromkeys(("username", "email", "name", "canvas_id"), pl.lit(None, pl.String))
    table = table.select("grade", id=pl.coalesce("id", "submission"), **blank)
    if twice := table.filter(pl.col("id").is_duplicated())["id"].unique().sort().to_list():
        message = _("These students have more than one submission, so their grade is not clear: %(ids)s.")
        raise InputError(message % {"ids": listing(twice)})
    if roster is None:
        return TableFile(table, ())
    matched, notes = _match_students(table, roster)
    return TableFile(roster[matched["line"]].with_columns(table["grade"].gather(matched["student"])), tuple(notes))


def _as_text(points: float) -> str:
    return f"{points:z.4f}".rstrip("0").removesuffix(".")


def cells_of(platform: str, column: Column) -> pl.Series:
    cells = pl.Series([None if points is None else _as_text(points) for points in column.grades], dtype=pl.String)
    # Only Canvas reads an excuse from a file.
    return cells.set(column.excused, "EX") if platform == "canvas" and column.excused is not None else cells


def _finished(platform: str, who: pl.DataFrame, cells: Sequence[pl.Series], maxima: Sequence[float]) -> pl.DataFrame:
    table = who
    for column in cells:
        heading = column.name
        while heading in (*table.columns, END_OF_LINE):
            heading += " grade"
        table = table.with_columns(column.alias(heading))
    if platform == "canvas" and maxima:
        points = dict(zip(table.columns[who.width :], map(_as_text, maxima), strict=True))
        first = pl.DataFrame([{who.columns[0]: POINTS_POSSIBLE} | points])
        return pl.concat([table.clear(), first, table], how="diagonal")
    return table.with_columns(pl.lit("#").alias(END_OF_LINE)) if platform == "brightspace" else table


def _fill_in(platform: str, students: pl.DataFrame, columns: Sequence[Column], sheet: Sheet) -> TableFile:
    form, notes = _FORMATS[platform], list(sheet.notes)
    kept = {name: h for name in form.identity for h in sheet.columns if simplified(h) == simplified(name)}
    if platform == "moodle":  # Its headings are translated.
        roles = zip(form.identity, IDS, strict=True)
        kept = {name: h for name, role in roles for h in headings_for(role, sheet.columns)[:1]} | kept
    if kept.keys().isdisjoint(form.needed):
        message = _("This does not look like a gradebook from %(platform)s: it has no column %(column)s.")
        raise InputError(message % {"platform": PLATFORMS[platform], "column": quoted(form.needed[0])})
    items = _find_items(form, grade_columns(platform, sheet).values(), [column.title for column in columns])
    if homeless := [column.title for column in columns if column.title not in items]:
        notes.append(_("Left out, since no single column has their title: %(titles)s.") % {"titles": listing(homeless)})
    matched, absent = _match_students(students, people_in(sheet))
    notes += absent
    cells = []
    for column in columns:
        if item := items.get(column.title):
            ours = cells_of(platform, _rescaled(column, _maximum_of(item, sheet), notes)).gather(matched["student"])
            if platform != "canvas" and column.excused is not None and column.excused.any():
                message = _("This file cannot say “excused”. In %(title)s, excuse these students there: %(ids)s.")
                ids = listing(students["id"].filter(column.excused))
                notes.append(message % {"title": quoted(column.title), "ids": ids})
            cells.append(ours.fill_null(sheet.columns[item[0]].gather(matched["line"])).alias(form.heading(item)))
    who = pl.DataFrame({name: sheet.columns[heading].gather(matched["line"]) for name, heading in kept.items()})
    return TableFile(_finished(platform, who, cells, ()), tuple(dict.fromkeys(notes)))


def _rescaled(column: Column, theirs: float | None, notes: list[str]) -> Column:
    ours = column.maximum
    if not theirs:
        message = _("The gradebook does not say what its column is out of. These grades are out of %(ours)g.")
        notes.append(message % {"ours": ours})
    elif abs(theirs - ours) > 1e-9:
        message = _("The gradebook's column is out of %(theirs)g, so the grades were rescaled from %(ours)g.")
        notes.append(message % {"theirs": theirs, "ours": ours})
        return replace(column, grades=pl.select(half_up(pl.lit(column.grades) * theirs / ours, 2)).to_series())
    return column


def grade_columns(platform: str, export: Sheet) -> dict[str, re.Match[str]]:
    """The assignments in a platform's exported gradebook, by their heading."""
    pattern = _FORMATS[platform].item
    return {heading: item for heading in export.columns if (item := pattern.fullmatch(heading[:500]))}


def _find_items(form: _Format, items: Collection[re.Match[str]], titles: Sequence[str]) -> dict[str, re.Match[str]]:
    """By title, its one column in the gradebook. Two titles that would share a column get none."""
    if not items:
        raise InputError(_("That gradebook has no column for an assignment. Add one there, and export it again."))
    chosen = {}
    for title in titles:
        found = [item for item in items if item[0] == title] or [
            item for item in items if simplified(item["title"]) == simplified(title)
        ]
        if len({form.heading(item) for item in found}) == 1:
            chosen[title] = found[0]
    wanted = [chosen[title][0] for title in titles if title in chosen]
    chosen = {title: item for title, item in chosen.items() if wanted.count(item[0]) == 1}
    if not chosen:
        message = _("No single column of the gradebook is called %(title)s. Give one of these as the title: %(all)s.")
        raise InputError(message % {"title": listing(titles), "all": listing(item[0] for item in items)})
    return chosen


def _maximum_of(item: re.Match[str], sheet: Sheet) -> float | None:
    top = pl.DataFrame({str(place): cells.head(3) for place, cells in enumerate(sheet.columns.values())})
    is_maximum = top.select(pl.any_horizontal(pl.all().str.to_lowercase() == POINTS_POSSIBLE.lower())).to_series()
    stated = [item.groupdict().get("maximum"), *sheet.columns[item[0]].head(3).filter(is_maximum)]
    for text in stated:
        # Before three digits, a comma separates thousands. Otherwise the last comma or point is the decimal mark.
        if text and (number := re.fullmatch(r"(\d[\d.,]*?)(?:[.,](\d{1,2}|\d{4,}))?", text)):
            return float(f"{re.sub('[.,]', '', number[1])}.{number[2] or 0}")
    return None


def _match_students(grades: pl.DataFrame, people: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Pairs each `student` in the grades with the `line` in `people` that shares an id or, failing that, the name."""

    def keys(table: pl.DataFrame, index: str, columns: Sequence[str]) -> pl.DataFrame:
        found = table.unpivot(list(columns), index=index, value_name="key").drop_nulls("key")
        return found.select(index, comparable(pl.col("key")))

    students, lines = grades.with_row_index("student"), people.with_row_index("line")
    pairs = keys(students, "student", IDS).join(keys(lines, "line", IDS), on="key")
    by_canvas_id = keys(students, "student", ["canvas_id"]).join(keys(lines, "line", ["canvas_id"]), on="key")
    pairs = pl.concat([pairs, by_canvas_id])
    # In a form, students are often known only by a name, which is then their id.
    unmatched = students.join(pairs, on="student", how="anti")
    pairs = pl.concat([pairs, keys(unmatched, "student", ["id"]).join(keys(lines, "line", ["name"]), on="key")])
    pairs = pairs.select("student", "line").unique().sort("line")
    doubtful = pairs.filter(pl.col("student").is_duplicated() | pl.col("line").is_duplicated())
    if len(doubtful):
        ids = grades["id"].gather(doubtful["student"].unique().sort())
        raise InputError(
            _("These students do not match exactly one row in the list of students: %(ids)s.") % {"ids": listing(ids)}
        )
    if pairs.is_empty():
        raise InputError(_("Nobody in that list has the id, username, email or name of a student with a grade."))
    absent = students.join(pairs, on="student", how="anti")["id"].sort()
    note = _("Left out, since they are not in the list of students: %(ids)s.")
    return pairs, [note % {"ids": listing(absent)}] if len(absent) else []
