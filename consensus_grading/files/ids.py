"""Ids stay text. Only what cannot be two different things is merged."""

import polars as pl

from consensus_grading.files.problems import Problems, listing, quoted
from consensus_grading.translation import gettext as _

MAX_LENGTH = 255
EMAIL = r"^[^@\s]+@[^@\s]+\.[^@\s]+$"
_SUMMARY = "(?i:average|avg|mean|median|total|média)"
_EMAILS = r"^[^@\s]+@[^@\s]+(?: ?; ?[^@\s]+@[^@\s]+)*$"


def check_ids(table: pl.DataFrame, names: list[str], problems: Problems) -> None:
    """Refuses what is too long for an id, and what a spreadsheet has made of one."""
    cause = _("an id or a name is longer than %(limit)s characters.") % {"limit": MAX_LENGTH}
    for name in (name for name in names if table[name].count()):
        if (table[name].str.len_bytes() > MAX_LENGTH).any():
            problems.add(table.filter(pl.col(name).str.len_chars() > MAX_LENGTH)["row"], cause)
        if name == "rater" and _holds(table[name], _SUMMARY):
            summary = _("the rater is a total or an average of other rows. Remove the row, or rename the rater.")
            problems.add(table.filter(pl.col(name).str.contains(f"^{_SUMMARY}:?$"))["row"], summary)
        if _holds(table[name], r"E\+|#"):
            damaged = pl.col(name).str.contains(r"^(?:\d[.,]\d+E\+\d\d|#(?:N/A|REF!|VALUE!|NAME\?))$")
            problems.add_each(table.filter(damaged).select(name, "row"), _damaged)


def _holds(cells: pl.Series, pattern: str) -> bool:
    """One search of the whole column is several times as fast as one per cell."""
    cells = cells.filter(cells.ne_missing(cells.shift())) if cells.count() else cells  # Equal ids come in runs.
    return bool(cells.count() and cells.str.join("\n").str.contains(pattern).item())


def _damaged(text: str) -> str:
    return _("a spreadsheet has replaced an id with %(text)s. Restore it, as text.") % {"text": quoted(text)}


def unify_spellings(table: pl.DataFrame, names: list[str], *, codes: bool) -> tuple[pl.DataFrame, list[str]]:
    """Gives one spelling to values that differ only in letter case or spacing: the first, or for an email lower case.

    With `codes`, single words are left apart and reported, since aB3 and Ab3 can be two platform ids.
    """
    if not any(_holds(table[name], r"[^\n!-@\[-~]|[.:](?:\n|\z)") for name in names):
        return table, []
    value = pl.col("value")
    values = pl.concat([table[name] for name in names]).drop_nulls().unique(maintain_order=True).to_frame("value")
    key = value.str.to_lowercase().str.replace_all(r"\s+", " ").str.replace_all("’", "'")
    values = values.with_columns(key=key if codes else key.str.normalize("NFKC").str.strip_chars_end(".:"))
    stays = ~pl.col("key").str.contains(" ", literal=True) & codes
    unified = (
        pl.when(value.str.contains(_EMAILS)).then("key").when(stays).then(value).otherwise(value.first().over("key"))
    )
    values = values.with_columns(unified=unified)
    changed = values.filter(value != pl.col("unified"))
    if len(changed):
        table = table.with_columns(pl.col(names).replace(changed["value"], changed["unified"]))
    apart = (
        values.filter(stays)
        .unique("unified", maintain_order=True)
        .filter(pl.col("key").is_duplicated())
        .sort("key")["value"]
    )
    note = _("These ids differ only in letter case, and were kept apart: %(ids)s.")
    return table, [note % {"ids": listing(apart)}] if len(apart) else []


def comparable(name: pl.Expr) -> pl.Expr:
    """In lower case, with plain apostrophes, and with Canvas's "Okafor, Ada" turned round."""
    return name.str.to_lowercase().str.replace_all("’", "'").str.replace(r"^([^,]+), ([^,]+)$", "$2 $1")


def split_authors(author: pl.Expr) -> pl.Expr:
    """Group work lists its authors with semicolons. A comma could be part of a name."""
    return author.str.split(";").list.eval(pl.element().str.strip_chars()).list.filter(pl.element() != "")
