"""How a column's values behave, which often says more than its heading."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from consensus_grading.files.sheet import Sheet

_WORD = re.compile(r"[^\W\d_]{2,}")
MIN_PAIRS = 2  # One pair of equal values is no evidence.
TOP_ROWS = 5_000  # Most columns show what they are in these, which spares a look at the rest.
ROUNDING = 0.051  # How far a total that was rounded to one decimal can be from the true one.
ROWS_SUMMED = 500
MIN_ROUNDED_ROWS = 6
MAX_PARTS = 60  # In a wider table, only the outer columns are tried as totals.


class Groups:
    """The rows that agree in some columns, such as all that are about one submission."""

    def __init__(self, sheet: Sheet, headings: Sequence[str], rows: int | None = None) -> None:
        self._rows = min(len(sheet.rows), rows or len(sheet.rows))
        self._columns = [sheet.columns[heading].head(self._rows) for heading in dict.fromkeys(headings)]
        self._top = Groups(sheet, headings, TOP_ROWS) if self._rows > TOP_ROWS else None

    @cached_property
    def _keys(self) -> pl.Series:
        if not self._columns:
            return pl.zeros(self._rows, eager=True)
        return pl.DataFrame({str(place): cells for place, cells in enumerate(self._columns)}).hash_rows()

    @cached_property
    def count(self) -> int:
        return self._keys.n_unique()

    @cached_property
    def _first(self) -> pl.Series:
        """For each row, the first of its group. Null for that one itself."""
        first = pl.col("index").first().over("key")
        rows = self._keys.to_frame("key").with_row_index()
        return rows.select(pl.when(first != pl.col("index")).then(first)).to_series()

    def hold_steady(self, values: pl.Series) -> bool | None:
        """Whether each group has one value, but for a few slips. None if the groups are too small to tell."""
        if self._top and self._top.hold_steady(values.head(TOP_ROWS)) is False:
            return False
        if not self._columns or self._first.null_count() == self._rows:
            return None
        differs = (values != values.gather(self._first)).drop_nulls()
        if len(differs) < MIN_PAIRS:
            return False if len(differs) and differs.any() else None
        share = differs.sum() / len(differs)
        if share == 0 or share > 0.1:
            return share == 0
        # Where nearly everyone gives full marks, scores agree by chance.
        by_chance = 1 - float((values.drop_nulls().unique_counts() / values.count()).pow(2).sum())
        return share < 0.1 * by_chance

    def never_repeat(self, values: pl.Series, pairs: int) -> bool:
        """Whether no group has a value twice, given at least so many chances."""
        if not self._columns or (self._top and not self._top.never_repeat(values.head(TOP_ROWS), 0)):
            return False
        distinct = pl.DataFrame({"key": self._keys, "value": values}).n_unique()
        return distinct == self._rows and self._rows - self.count >= pairs

    def are_numbered_by(self, numbers: pl.Series) -> bool:
        """Whether the groups are numbered 1, 2, 3 in the order in which they come."""
        return bool(self._columns) and counts_up(numbers.filter(self._first.is_null()))

    def each_count(self, numbers: pl.Series) -> bool:
        """Whether the rows of each group are numbered from 0 or 1, in any order."""
        start = numbers.min()
        if not self._columns or numbers.has_nulls() or start not in (0, 1) or not self.never_repeat(numbers, 1):
            return False
        rank = pl.col("number").rank("ordinal").over("key")
        table = pl.DataFrame({"key": self._keys, "number": numbers})
        return bool(table.select((rank - 1 + start == pl.col("number")).all()).item())


def counts_up(numbers: pl.Series) -> bool:
    """Whether these go up by one each time."""
    is_long = len(numbers) >= 3 and not numbers.has_nulls()
    return is_long and numbers[2] - numbers[0] == 2 and bool((numbers.diff().drop_nulls() == 1).all())


def may_count(numbers: pl.Series) -> bool:
    """Whether these could be a counter's, after the rows were sorted or some were deleted."""
    if len(numbers) < 6 or not numbers.head(200).is_unique().all():
        return counts_up(numbers)
    return counts_up(numbers.sort()) or (len(numbers) >= 10 and numbers.is_sorted() and bool((numbers % 1 == 0).all()))


def is_prose(cells: pl.Series) -> bool:
    """Whether a column holds sentences, and not names, dates or labels."""
    texts = cells.drop_nulls().head(200).to_list()
    sentences = sum(len(_WORD.findall(text, 0, 200)) >= 4 for text in texts)
    return bool(texts) and sentences >= 0.3 * len(texts) and len(set(texts)) > min(len(texts) / 4, 8)


def shared_values(cells: pl.Series, others: pl.Series) -> float:
    """The share of a column's distinct values that are also in another."""
    own = cells.drop_nulls().unique().str.to_lowercase()
    return int(own.is_in(others.drop_nulls().unique().str.to_lowercase().implode()).sum()) / max(len(own), 1)


def computed_columns(numbers: dict[str, pl.Series]) -> dict[str, tuple[int, bool]]:
    """The columns that are worked out from others: on how many unlike rows that was seen, and whether it is a sum."""
    headings = list(numbers)
    if len(headings) < 3:
        return {}
    table = np.column_stack([numbers[heading].head(ROWS_SUMMED).to_numpy() for heading in headings])
    places, found = list(range(len(headings))), {}
    # Twice, since a mean can hide behind a percentage until that is gone.
    for place in 2 * (places[::-1] if len(places) <= MAX_PARTS else [*places[:-4:-1], 0]):
        if place not in places:
            continue
        others = [other for other in places if other != place]
        for parts in [others, *_runs_adding_up_to(table, place, others)]:
            if len(parts) > 1 and (evidence := _follows(table[:, place], table[:, parts], weighted=parts is others)):
                found[headings[place]] = evidence
                places.remove(place)
                break
    return found


def adds_up(total: pl.Series, parts: Sequence[pl.Series]) -> bool:
    if not parts or not total.count():
        return False
    sums = pl.DataFrame({str(place): part for place, part in enumerate(parts)}).sum_horizontal()
    return ((total - sums).abs() < ROUNDING).all()


def is_middle_of(column: pl.Series, others: Sequence[pl.Series]) -> bool:
    """Whether it is always the others' median, or their mean as a whole number. A real score can be, so ask."""
    if not 1 < len(others) <= MAX_PARTS:
        return False
    table = np.column_stack([each.head(ROWS_SUMMED).to_numpy() for each in (column, *others)])
    table = np.unique(table[~np.isnan(table).any(axis=1)], axis=0)
    own, parts = table[:, 0], table[:, 1:]
    # Only scores that lie well apart leave room to be anything else.
    if (np.ptp(parts, axis=1) > 1).sum() < MIN_ROUNDED_ROWS:
        return False
    return bool((abs(own - parts.mean(axis=1)) <= 0.5).all() or (own == np.median(parts, axis=1)).all())


def _runs_adding_up_to(table: NDArray[np.float64], place: int, others: list[int]) -> list[list[int]]:
    """The neighbouring columns that may make a subtotal, judged on the first rows."""
    if len(others) >= MAX_PARTS:
        return []
    top = np.nan_to_num(table[~np.isnan(table[:, place])][:20])
    running = np.pad(top[:, others].cumsum(axis=1), ((0, 0), (1, 0)))
    misses = abs(running[:, None, :] - running[:, :, None] - top[:, place, None, None])
    return [others[start:end] for start, end in np.argwhere(np.triu((misses < ROUNDING).all(axis=0), 2))[:5]]


def _follows(total: NDArray[np.float64], parts: NDArray[np.float64], *, weighted: bool) -> tuple[int, bool] | None:
    given = ~np.isnan(total) & ~np.isnan(parts).all(axis=1)
    total, parts = total[given], parts[given]
    rounding = ROUNDING if (total % 1).any() else 1e-6
    sums, filled = np.nansum(parts, axis=1), (~np.isnan(parts)).sum(axis=1)

    def unlike(telling: NDArray[np.bool_]) -> int:
        return len(np.unique(np.nan_to_num(parts[telling]), axis=0))

    if np.allclose(total, sums, 0, rounding) and (rows := unlike((np.nan_to_num(parts) != 0).sum(axis=1) > 1)):
        return rows, True
    # Where a rater gives every criterion the same score, each is the mean of the others.
    differ = np.nanmax(parts, axis=1, initial=-np.inf) > np.nanmin(parts, axis=1, initial=np.inf)
    if np.allclose(total, sums / filled, 0, rounding) and (rows := unlike(differ)):
        return rows, False
    whole = filled == parts.shape[1]
    if weighted and whole.sum() > parts.shape[1] + 2:
        weights = np.linalg.lstsq(parts[whole], total[whole])[0]
        fits = np.allclose(total[whole], parts[whole] @ weights, 0, 2 * rounding)
        if fits and (weights > -0.01).all() and (weights > 0.01).sum() > 1:
            rows = unlike(whole & differ) - parts.shape[1]  # Each weight explains one row for nothing.
            return (rows, False) if rows > 2 else None
    return None
