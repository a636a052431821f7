"""Charts of how values are spread."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from consensus_grading.consensus.arrays import Floats
from consensus_grading.report.charts.canvas import (
    ACCENT,
    COLOURS,
    MAIN,
    Canvas,
    Key,
    Limits,
    extent,
    floats,
    labelled_rows,
    number,
)
from consensus_grading.translation import gettext as _

MAX_POINTS = 400
MAX_BARS = 40
CELL = 8
MARGIN = 40


def _describe(name: str, values: Floats) -> str:
    if not len(values):
        return _("There is nothing to show.")
    low, middle, high = map(number, np.quantile(values, [0, 0.5, 1]))
    facts = {"name": name, "count": len(values), "low": low, "middle": middle, "high": high}
    return _("%(name)s: %(count)s values from %(low)s to %(high)s, half of them below %(middle)s.") % facts


def _bin_edges(values: Floats, limits: Limits) -> Floats:
    low, high = limits
    if high - low <= 30 and len(values) and not (values % 1).any():
        # One bar for each whole score: any other width shows gaps that are not in the data.
        return floats(np.arange(np.floor(low + 0.5) - 0.5, np.ceil(high - 0.5) + 1))
    return floats(np.linspace(low, high, 11 if len(values) < 60 else 21))


def bin_counts(values: ArrayLike, limits: Limits) -> tuple[Floats, list[int]]:
    """The edges of a histogram's bars, and the count in each. Values past the limits count in the outer bars."""
    data = floats(values)
    edges = _bin_edges(data, limits)
    return edges, np.histogram(np.clip(data, edges[0], edges[-1]), edges)[0].tolist()


def histogram(
    values: ArrayLike,
    *,
    title: str,
    x_label: str,
    y_label: str = "",
    limits: Limits | None = None,
    markers: Mapping[str, float] | None = None,
) -> Markup:
    """`markers` are named vertical lines, such as the mean or a threshold."""
    data = floats(values)
    data = data[np.isfinite(data)]
    markers = markers or {}
    edges, counts = bin_counts(data, limits or extent(data, floats(list(markers.values())), margin=0))
    return binned(edges, counts, x_label, y_label or _("Count"), markers).svg(title, _describe(x_label, data))


def binned(
    edges: Sequence[float] | Floats, counts: Sequence[int], x_label: str, y_label: str, markers: Mapping[str, float]
) -> Canvas:
    """A histogram from its `bin_counts`, which can be kept in place of the values."""
    canvas = Canvas((edges[0], edges[-1]), (0, max(*counts, 1) * 1.05))
    canvas.y_axis(y_label, whole=True)
    for count, start, end in zip(counts, edges, edges[1:], strict=False):
        if count:
            x, height = canvas.x.at(start), max(canvas.y.start - canvas.y.at(count), 1)
            box = {"x": x + 0.5, "y": canvas.y.start - height, "width": canvas.x.at(end) - x - 1, "height": height}
            canvas.add("rect", f"{number(start)} – {number(end)}: {count}", fill=MAIN, **box)
    canvas.x_axis(x_label)
    styles = zip(markers, cycle(COLOURS[1:]), cycle(("6 3", "2 3")))
    legend = [Key(name, colour, "line", dashes) for name, colour, dashes in styles]
    for key in legend:
        x = canvas.x.at(markers[key.name])
        canvas.line(x, canvas.y.start, x, canvas.y.end, key.colour, stroke_width=2, stroke_dasharray=key.dashes)
    canvas.legend(legend)
    return canvas


def _dots(canvas: Canvas, x: Floats, y: Floats, names: Sequence[str], colour: str, radius: float) -> None:
    across, up = canvas.x.at(x), canvas.y.at(y)
    if len(x) <= MAX_POINTS:
        for n in range(len(x)):
            tooltip = (f"{names[n]}: " if len(names) else "") + f"{number(x[n])}, {number(y[n])}"
            canvas.add(
                "circle", tooltip, cx=across[n], cy=up[n], r=radius, fill=colour, fill_opacity=0.6, stroke=colour
            )
        return
    cells, counts = np.unique(np.rint(across / CELL) * 1000 + np.rint(up / CELL), return_counts=True)
    shades = np.rint(4 * np.log(counts) / np.log(max(counts.max(), 2)))
    for shade in np.unique(shades):
        path = "".join(f"M{cell // 1000 * CELL:.0f} {cell % 1000 * CELL:.0f}h0" for cell in cells[shades == shade])
        canvas.add("path", d=path, stroke=colour, stroke_width=7, stroke_linecap="round", opacity=0.3 + 0.175 * shade)


def _margins(canvas: Canvas, x: Floats, y: Floats) -> None:
    for values, axis in ((x, canvas.x), (y, canvas.y)):
        counts, edges = np.histogram(values, 16, axis.limits)
        thickness = abs(axis.end - axis.start) / 16 - 1
        for n in np.flatnonzero(counts):
            length = (MARGIN - 6) * counts[n] / counts.max()
            if axis is canvas.x:
                box = {"x": axis.at(edges[n]), "y": canvas.y.end - 4 - length, "width": thickness, "height": length}
            else:
                box = {"x": canvas.x.end + 4, "y": axis.at(edges[n + 1]), "width": length, "height": thickness}
            canvas.add("rect", str(counts[n]), fill=MAIN, **box)


def scatter(
    x: ArrayLike,
    y: ArrayLike,
    *,
    title: str,
    x_label: str,
    y_label: str,
    labels: Sequence[object] | None = None,
    highlight: ArrayLike | None = None,
    highlight_label: str = "",
    x_limits: Limits | None = None,
    y_limits: Limits | None = None,
    diagonal: bool = False,
    margins: bool = False,
) -> Markup:
    """`highlight` marks some points, `diagonal` draws y = x, and `margins` adds a histogram of each axis."""
    across, up = floats(x), floats(y)
    known = np.isfinite(across) & np.isfinite(up)
    marked = np.zeros(len(across), dtype=bool) if highlight is None else np.asarray(highlight, dtype=bool)
    x_limits = x_limits or (extent(across, up) if diagonal else extent(across))
    y_limits = y_limits or (x_limits if diagonal else extent(up))
    canvas = Canvas(x_limits, y_limits, height=240, top=12 + margins * MARGIN, right=18 + margins * (MARGIN - 14))
    canvas.y_axis(y_label)
    canvas.x_axis(x_label)
    if diagonal:
        low, high = max(x_limits[0], y_limits[0]), min(x_limits[1], y_limits[1])
        ends = canvas.x.at(low), canvas.y.at(low), canvas.x.at(high), canvas.y.at(high)
        canvas.line(*ends, opacity=0.6, stroke_dasharray="5 4")
    for chosen, colour, radius in ((known & ~marked, MAIN, 3.5), (known & marked, ACCENT, 5)):
        rows = np.flatnonzero(chosen)
        names = [str(labels[int(row)]) for row in rows[:MAX_POINTS]] if labels is not None else []
        _dots(canvas, across[rows], up[rows], names, colour, radius)
    if margins:
        _margins(canvas, across[known], up[known])
    if highlight_label and marked.any():
        canvas.legend([Key(highlight_label, ACCENT, "dot")])
    return canvas.svg(title, f"{_describe(x_label, across[known])} {_describe(y_label, up[known])}")


def bars(labels: Sequence[object], values: ArrayLike, *, title: str, x_label: str = "") -> Markup:
    """One horizontal bar for each of the first 40 labels, with its value written beside it."""
    names, data = list(labels[:MAX_BARS]), floats(values)[:MAX_BARS]
    canvas = labelled_rows(names, extent(data, np.zeros(1), margin=0), right=60)
    rows = np.flatnonzero(np.isfinite(data))
    for row in rows:
        start, end = sorted((canvas.x.at(0), canvas.x.at(data[row])))
        canvas.add("rect", x=start, y=canvas.y.at(row) - 8, width=max(end - start, 1), height=16, fill=MAIN)
        canvas.text(number(data[row]), end + 5, canvas.y.at(row) + 5, "start")
    canvas.x_axis(x_label)
    return canvas.svg(title, "; ".join(f"{names[row]}: {number(data[row])}" for row in rows))
