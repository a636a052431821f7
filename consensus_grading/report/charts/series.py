"""Charts of values that follow one another."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from consensus_grading.report.charts.canvas import (
    ACCENT,
    COLOURS,
    LETTER,
    MAIN,
    Canvas,
    Key,
    Limits,
    extent,
    floats,
    labelled_rows,
    number,
    shorten,
)
from consensus_grading.translation import gettext as _

MAX_NAMED_ROWS = 25
MAX_ROWS = 150
MAX_STEPS = 400
DASHES = ("none", "7 3", "2 3", "9 3 2 3")


def evenly(count: int, most: int) -> list[int]:
    return [round(position) for position in np.linspace(0, count - 1, min(count, most))]


def intervals(
    estimate: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    *,
    title: str,
    x_label: str,
    y_label: str = "",
    labels: Sequence[object] | None = None,
    highlight: ArrayLike | None = None,
    highlight_label: str = "",
    reference: float | None = 0,
    sort: bool = True,
) -> Markup:
    """A dot and its range on each row. Up to 25 rows are named; past 150, evenly spaced ones stand for the rest."""
    centre, left, right = floats(estimate), floats(low), floats(high)
    marked = np.zeros(len(centre), dtype=bool) if highlight is None else np.asarray(highlight, dtype=bool)
    known = np.flatnonzero(np.isfinite(centre))
    if sort:
        known = known[np.argsort(centre[known], kind="stable")]
    rows = known[evenly(len(known), MAX_ROWS)]
    limits = extent(centre[rows], left[rows], right[rows], floats([reference]))
    if labels is not None and len(rows) <= MAX_NAMED_ROWS:
        canvas = labelled_rows([labels[int(row)] for row in rows], limits)
    else:
        canvas = Canvas(limits, (len(rows), -1), height=min(300, 24 * len(rows) + 24), left=28)
        canvas.text(y_label, -(canvas.y.start + canvas.y.end) / 2, 13, transform="rotate(-90)")
    if reference is not None:
        x = canvas.x.at(reference)
        canvas.line(x, canvas.y.start, x, canvas.y.end, opacity=0.6, stroke_dasharray="5 4")
    radius = 4.0 if len(rows) <= 40 else 2.0
    for position, row in enumerate(rows):
        y, colour = canvas.y.at(position), ACCENT if marked[row] else MAIN
        tooltip = (f"{labels[int(row)]}: " if labels is not None else "") + number(centre[row])
        if np.isfinite(left[row] + right[row]):
            tooltip += f" ({number(left[row])} … {number(right[row])})"
            ends = canvas.x.at(left[row]), y, canvas.x.at(right[row]), y
            canvas.line(*ends, colour, stroke_width=radius * 0.45)
        canvas.add("circle", tooltip, cx=canvas.x.at(centre[row]), cy=y, r=radius + marked[row] / 2, fill=colour)
    canvas.x_axis(x_label)
    if highlight_label and marked[rows].any():
        canvas.legend([Key(highlight_label, ACCENT, "dot")])
    if not len(rows):
        return canvas.svg(title, _("There is nothing to show."))
    facts = {"count": len(known), "low": number(centre[known].min()), "high": number(centre[known].max())}
    return canvas.svg(title, _("%(count)s estimates from %(low)s to %(high)s, each with its likely range.") % facts)


def lines(
    x: Sequence[str] | ArrayLike,
    series: Mapping[str, ArrayLike],
    *,
    title: str,
    x_label: str = "",
    y_label: str,
    y_limits: Limits | None = None,
    reference: float | None = None,
    name_single: bool = False,
) -> Markup:
    """One line for each series. `x` holds numbers, or names for a profile. `reference` is a horizontal line."""
    steps = np.asarray(x)
    named = steps.dtype.kind in "UOT"
    across = floats(np.arange(len(steps)) if named else steps)
    data = {name: floats(values) for name, values in series.items()}
    x_limits = (-0.5, max(len(steps), 1) - 0.5) if named else extent(across)
    canvas = Canvas(x_limits, y_limits or extent(*data.values(), floats([reference]), margin=0.08))
    canvas.y_axis(y_label)
    if named:
        shown = range(0, len(steps), math.ceil(max(len(steps), 1) / 6))
        letters = int((canvas.x.end - canvas.x.start) / max(len(shown), 1) / LETTER) - 1
        # Names that do not fit side by side take turns on two lines.
        staggered = any(len(steps[n]) > letters for n in shown)
        room = min(2 * letters, 16) if staggered else letters
        canvas.x_axis(x_label, [(n, shorten(steps[n], max(room, letters))) for n in shown], staggered)
    else:
        canvas.x_axis(x_label)
    if reference is not None:
        y = canvas.y.at(reference)
        canvas.line(canvas.x.start, y, canvas.x.end, y, opacity=0.6, stroke_dasharray="5 4")
    legend, spoken = [], []
    for name, colour, dashes in zip(data, cycle(COLOURS), cycle(DASHES)):
        legend.append(Key(name, colour, "line", dashes))
        values = data[name]
        known = np.flatnonzero(np.isfinite(values) & np.isfinite(across))
        rows = known[evenly(len(known), MAX_STEPS)]
        points = " ".join(f"{canvas.x.at(across[n]):.1f},{canvas.y.at(values[n]):.1f}" for n in rows)
        canvas.add("polyline", name, points=points, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes)
        for n in rows if len(rows) <= 30 else ():
            tooltip = f"{name}, {steps[n]}: {number(values[n])}"
            canvas.add("circle", tooltip, cx=canvas.x.at(across[n]), cy=canvas.y.at(values[n]), r=3.5, fill=colour)
        told = rows[evenly(len(rows), 12)]
        spoken.append(f"{name}: " + "; ".join(f"{steps[n]}, {number(values[n])}" for n in told) + ".")
    if len(legend) > 1 or name_single:
        canvas.legend(legend)
    return canvas.svg(title, " ".join(spoken))
