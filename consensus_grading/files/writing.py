"""The one CSV writer."""

from pathlib import Path
from typing import IO

import polars as pl

# A spreadsheet program runs a cell that starts with one of these signs, also in their full-width forms.
FORMULA = r"\A(?:\s*[=+\-@＝＋－＠]|[\t\r])"
# Where the program splits at another separator than ours, a cell can also start in the middle of our text.
INNER_FORMULA = r'([;\t\r\n][" ]*)([=@]|[+\-][^\s;]*[(|!])'
NUMBER = r"\A[+\-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)?\z"


def defused(text: pl.Expr) -> pl.Expr:
    """Puts an apostrophe before whatever could be run as a formula."""
    runs = text.str.contains(FORMULA) & ~text.str.contains(NUMBER)
    return pl.when(runs).then("'" + text).when(text != "").then(text).str.replace_all(INNER_FORMULA, "${1}'${2}")


def write_csv(
    table: pl.DataFrame,
    target: Path | IO[bytes],
    *,
    header: bool = True,
    bom: bool = False,
    separator: str = ",",
    decimals: int | None = None,
) -> None:
    """Write UTF-8 in which no cell can become a formula. Excel needs `bom` to see that it is UTF-8.

    For a table that comes in parts, pass `header=False` from the second on.
    """
    headings = pl.DataFrame({"heading": table.columns}).select(defused(pl.col("heading"))).to_series()
    table = table.rename({name: str(place) for place, name in enumerate(table.columns)})
    columns = []
    for name, kind in table.schema.items():
        column = pl.col(name)
        if isinstance(kind, pl.List):
            column = defused(column.cast(pl.List(pl.String)).list.join("; "))
        elif kind.is_float():
            column = (column if decimals is None else column.round(decimals)).fill_nan(None)
            column = pl.when(column == 0).then(0.0).otherwise(column)  # No "-0".
        elif kind in (pl.String, pl.Categorical, pl.Enum):
            column = defused(column.cast(pl.String))
        columns.append(column.alias(name))
    table = table.select(columns)
    table.columns = headings.fill_null("").to_list()
    table.write_csv(target, include_header=header, include_bom=bom, separator=separator, float_scientific=False)
