"""Class lists: one's own, or the gradebook that a learning platform exports."""

import polars as pl

from consensus_grading.errors import InputError
from consensus_grading.files.headings import simplified
from consensus_grading.files.ids import EMAIL, check_ids, comparable
from consensus_grading.files.options import ReadOptions
from consensus_grading.files.problems import Problems, at_rows, quoted
from consensus_grading.files.sheet import Sheet, Source, open_sheet
from consensus_grading.files.tables import TableFile
from consensus_grading.translation import gettext as _

ROLES = ("email", "username", "id", "first_name", "last_name", "name", "role", "section", "team")
COLUMNS = ("id", "email", "username", "name", "section", "team", "canvas_id")
STAFF_ROLES = (
    r"(?i)teach|instruct|lectur|assist[ae]nt|tutor|grader|admin|manager|observer|designer|staff|^ta$"
    r"|professor|docente|instrutor|monitor|moderador"
)
CANVAS_NOT_STUDENTS = ("points possible", "test student")


def read_roster(source: Source, options: ReadOptions | None = None) -> TableFile:
    """One row per student: text id, email, username, name, section, team and canvas_id, and `row`.

    `id` is always filled: by the username or the email, where there is no other.
    """
    sheet = open_sheet(source, options)
    table = people_in(sheet, options).filter(pl.coalesce("id", "name").is_not_null())
    is_staff = pl.col("role").str.contains(STAFF_ROLES).fill_null(False)
    staff, table = table.filter(is_staff)["row"], table.filter(~is_staff).select(*COLUMNS, "row")
    if table.is_empty():
        raise InputError(_("The file lists nobody."))
    problems = Problems()
    problems.add(table.filter(pl.col("id").is_null())["row"], _("there is no id, username or email."))
    check_ids(table, list(COLUMNS), problems)
    problems.add_each(table.filter(~pl.col("email").str.contains(EMAIL)).select("email", "row"), _not_an_email)
    is_first = pl.struct("id", pl.coalesce("email", comparable(pl.col("name")))).is_first_distinct()
    repeats, table = table.filter(~is_first)["row"], table.filter(is_first)
    shared = [table.drop_nulls(key).filter(pl.col(key).is_duplicated()).select("row", value=key) for key in COLUMNS[:2]]
    problems.add_each(pl.concat(shared).unique(maintain_order=True), _shared)
    problems.raise_if_any()
    notes = [at_rows(repeats, _("this person is already listed above."))] if len(repeats) else []
    if len(staff):
        notes.append(at_rows(staff, _("this person's role is not that of a student, so they were left out.")))
    return TableFile(table, (*sheet.notes, *notes))


def people_in(sheet: Sheet, options: ReadOptions | None = None) -> pl.DataFrame:
    """Who each row of the sheet is about, unchecked. All is null in the rows that Canvas adds."""
    found = sheet.find(ROLES, options or ReadOptions())
    if not (found["id"] or found["email"] or found["username"]):
        raise InputError([sheet.missing("id"), _("A class list needs a column of ids, usernames or email addresses.")])
    table = pl.DataFrame([*(sheet.only(role, found[role]) for role in ROLES), sheet.rows])
    cell = pl.col(ROLES)
    table = table.with_columns(pl.when(cell.str.contains(r"\w") & (cell.str.to_lowercase() != "n/a")).then(cell))
    headings = {simplified(heading): heading for heading in sheet.columns}
    if "endoflineindicator" in headings:  # Brightspace
        table = table.with_columns(pl.col("id", "username").str.strip_prefix("#"))
    is_canvas = {"id", "sisloginid", "section"} <= headings.keys()
    table = table.with_columns(sheet.only("canvas_id", [headings["id"]] if is_canvas else []))
    table = table.with_columns(id=pl.coalesce("id", "canvas_id"))  # For those without a student number.
    if not found["first_name"]:  # Beside "Surname", "Name" or "Nome" is the first name, unless it holds both.
        is_partial = ~pl.col("name").str.to_lowercase().str.contains(
            pl.col("last_name").str.to_lowercase(), literal=True
        )
        table = table.with_columns(
            name=pl.when(is_partial).then(pl.col("name") + " " + pl.col("last_name")).otherwise("name")
        )
    parts = pl.concat_str("first_name", "last_name", separator=" ", ignore_nulls=True).replace("", None)
    login_email = pl.when(pl.col("username").str.contains(EMAIL)).then("username")
    table = table.with_columns(
        name=pl.coalesce(parts, "name") if found["first_name"] and found["last_name"] else pl.coalesce("name", parts),
        email=pl.coalesce("email", login_email).str.to_lowercase(),
    )
    is_email = pl.col("id").str.contains(EMAIL)
    table = table.with_columns(id=pl.coalesce("id", "username", "email")).with_columns(
        id=pl.when(is_email).then(pl.col("id").str.to_lowercase()).otherwise("id")
    )
    is_student = ~comparable(pl.col("name")).is_in(CANVAS_NOT_STUDENTS).fill_null(False)
    return table.with_columns(pl.when(is_student).then(pl.col(COLUMNS)))


def team_members(submissions: pl.Series, roster: pl.DataFrame) -> pl.DataFrame:
    """`submission` and the roster's `id`, for work that is named after a team: "Team 3" and "3" are the same.

    Empty unless nearly all of it is, since essays 1 to 30 have nothing to do with teams 1 to 5.
    """

    def key(name: str) -> pl.Expr:
        return pl.col(name).str.to_lowercase().str.replace(r"^(team|group|grupo|equipe)\W*0*(\w)", "$2").alias("key")

    work = submissions.unique(maintain_order=True).to_frame("submission").with_columns(key("submission"))
    found = work.join(roster.select("id", key("team")), on="key", maintain_order="left_right").drop("key")
    return found if found["submission"].n_unique() >= 0.8 * len(work) else found.clear()


def _not_an_email(text: str) -> str:
    return _("%(text)s is not an email address.") % {"text": quoted(text)}


def _shared(text: str) -> str:
    return _("%(text)s is given for more than one person.") % {"text": quoted(text)}
