"""Ids stay text. Only what cannot be two different things is merged."""

import polars as pl

from consensus_grading.files.problems import Problems, listing, quoted
from consensus_grading.translation import gettext as _

MAX_LENGTH = 255
EMAIL = r"^[^@\s]+@[^@\s]+\.[^@\s]+$"


def check_ids(table: pl.DataFrame, names: list[str], problems: Problems) -> None:
    """Refuses what is too long for an id, and what a spreadsheet has made of one."""
    long = pl.any_horizontal(pl.col(names).str.len_chars() > MAX_LENGTH)
    cause = _("an id or a name is longer than %(limit)s characters.") % {"limit": MAX_LENGTH}
    problems.add(table.filter(long)["row"], cause)
    for name in names:
        damaged = pl.col(name).str.contains(r"^(?:\d[.,]\d+E\+\d\d|#(?:N/A|REF!|VALUE!|NAME\?))$")
        problems.add_each(table.filter(damaged).select(name, "row"), _damaged)


def _damaged(text: str) -> str:
    return _("a spreadsheet has replaced an id with %(text)s. Restore it, as text.") % {"text": quoted(text)}


def unify_spellings(table: pl.DataFrame, names: list[str], *, codes: bool) -> tuple[pl.DataFrame, list[str]]:
    """Gives one spelling to values that differ only in letter case or spacing: the first, or for an email lower case.

    With `codes`, single words are left apart and reported, since aB3 and Ab3 can be two platform ids.
    """
    if not table.select(pl.any_horizontal(pl.col(names).str.contains(r"[^!-@\[-~]").any())).item():
        return table, []
    value = pl.col("value")
    values = pl.concat([table[name] for name in names]).drop_nulls().unique(maintain_order=True).to_frame("value")
    values = values.with_columns(key=value.str.to_lowercase().str.replace_all(r"\s+", " "))
    stays = ~pl.col("key").str.contains(" ", literal=True) & codes
    unified = (
        pl.when(value.str.contains(EMAIL)).then("key").when(stays).then(value).otherwise(value.first().over("key"))
    )
    values = values.with_columns(unified=unified)
    changed = values.filter(value != pl.col("unified"))
    if len(changed):
        table = table.with_columns(pl.col(names).replace(changed["value"], changed["unified"]))
    apart = values.unique("unified", maintain_order=True).filter(pl.col("key").is_duplicated()).sort("key")["value"]
    note = _("These ids differ only in letter case, and were kept apart: %(ids)s.")
    return table, [note % {"ids": listing(apart)}] if len(apart) else []


def mark_own_work(table: pl.DataFrame) -> pl.DataFrame:
    """Work that has its rater's id is that rater's own, unless ids are small numbers that may well coincide."""
    own = table.filter(pl.col("submission") == pl.col("rater"), pl.col("author").is_null())["submission"]
    own = own.filter(~own.str.contains(r"^\d{1,4}$"))
    if own.is_empty():
        return table
    named_after_author = pl.when(pl.col("submission").is_in(own.implode())).then("submission")
    return table.with_columns(author=pl.coalesce("author", named_after_author))
