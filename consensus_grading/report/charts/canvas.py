"""The axes, marks and legend that every chart is drawn from."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from markupsafe import Markup, escape

from consensus_grading.consensus.arrays import Floats
from consensus_grading.translation import gettext as _

Limits = tuple[float, float]

# Narrow enough that a phone shows the text at about 11 pixels.
WIDTH = 440
FONT = 14
LETTER = 7.6
ROW = 24
# Told apart with any colour vision, and at least 3:1 against both white and near black.
COLOURS = ("#2f74b5", "#c8551b", "#1d8a6b", "#a35fa8", "#77808c", "#9c7c00")
MAIN, ACCENT = COLOURS[:2]


def floats(values: Any) -> Floats:
    return np.asarray(values, dtype=np.float64)


def decimal_mark() -> str:
    # Translators: one half, written as your language writes decimals.
    return _("0.5")[1]


def number(value: float) -> str:
    text = f"{value:_.0f}" if abs(value) >= 1000 else f"{round(value, 10) + 0.0:.4g}"
    return text.replace("-", "−").replace("_", "\N{NARROW NO-BREAK SPACE}").replace(".", decimal_mark())


def shorten(label: object, letters: int) -> str:
    text = str(label)
    return text if len(text) <= letters else text[: letters - 1] + "…"


def tag(name: str, content: str = "", **attributes: object) -> Markup:
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(round(value, 2) if isinstance(value, float) else value)}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{name}{written}>{escape(content)}</{name}>")


def extent(*arrays: Floats, margin: float = 0.04) -> Limits:
    values = np.concatenate(arrays)
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    room = (high - low) * margin if high - low > 1e-9 * max(abs(high), 1) else max(0.5, abs(high) * 1e-3)
    return low - room, high + room


@dataclass(frozen=True)
class Axis:
    limits: Limits
    start: float
    end: float

    def at(self, value: Any) -> Any:
        low, high = self.limits
        return self.start + np.clip((value - low) / (high - low), 0, 1) * (self.end - self.start)

    def ticks(self, whole: bool = False) -> list[tuple[float, str]]:
        low, high = self.limits
        rough = (high - low) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = max(next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough), whole)
        steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        return [(n * step, number(n * step)) for n in steps]


class Key(NamedTuple):
    """An entry of a legend. It has the shape of the marks that it names."""

    name: str
    colour: str
    shape: Literal["line", "dot", "square", "joined dots"]
    dashes: str = "none"


class Canvas:
    def __init__(
        self, x: Limits, y: Limits, *, height: float = 200, left: float = 66, top: float = 12, right: float = 18
    ) -> None:
        self.x = Axis(x, left, WIDTH - right)
        self.y = Axis(y, top + height, top)
        self.bottom = top + height + 8
        self.parts: list[Markup] = []

    def add(self, name: str, tooltip: str = "", /, **attributes: object) -> None:
        self.parts.append(tag(name, tag("title", tooltip) if tooltip else "", **attributes))

    def text(self, text: str, x: float, y: float, anchor: str = "middle", **attributes: object) -> None:
        self.parts.append(tag("text", text, x=x, y=y, text_anchor=anchor, fill="currentColor", **attributes))

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: str = "currentColor", **more: object) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **more)

    def x_axis(self, label: str, ticks: Iterable[tuple[float, str]] | None = None, staggered: bool = False) -> None:
        base = self.y.start
        self.line(self.x.start, base, self.x.end, base, opacity=0.5)
        for n, (value, text) in enumerate(self.x.ticks() if ticks is None else ticks):
            end = base + 4 + 18 * (staggered and n % 2)
            self.line(self.x.at(value), base, self.x.at(value), end, opacity=0.5)
            self.text(text, self.x.at(value), end + 15)
        self.bottom = base + 26 + 18 * staggered
        if label:
            centre = min((self.x.start + self.x.end) / 2, max(WIDTH / 2, WIDTH - len(label) * LETTER / 2))
            self.text(label, centre, self.bottom + 14)
            self.bottom += 22

    def y_axis(self, label: str, whole: bool = False) -> None:
        for value, text in self.y.ticks(whole):
            self.line(self.x.start, self.y.at(value), self.x.end, self.y.at(value), opacity=0.12)
            self.text(text, self.x.start - 6, self.y.at(value) + 5, "end")
        self.text(label, -(self.y.start + self.y.end) / 2, 13, transform="rotate(-90)")

    def row_labels(self, labels: Sequence[str]) -> None:
        for row, label in enumerate(labels):
            self.text(label, self.x.start - 8, self.y.at(row) + 5, "end")

    def legend(self, keys: Iterable[Key]) -> None:
        x = float(WIDTH)
        for name, colour, shape, dashes in keys:
            text = shorten(name, 50)
            width = 52 + len(text) * LETTER
            if x + width > WIDTH:
                x, self.bottom = 8, self.bottom + 22
            y = self.bottom - 11
            if shape in ("line", "joined dots"):
                self.line(x, y, x + 22, y, colour, stroke_width=2, stroke_dasharray=dashes)
            if shape == "square":
                self.add("rect", x=x + 7, y=y - 4, width=8, height=8, fill=colour)
            elif shape != "line":
                self.add("circle", cx=x + 11, cy=y, r=4 if shape == "dot" else 6, fill=colour)
            self.text(text, x + 28, self.bottom - 6, "start")
            x += width

    def svg(self, title: str, description: str) -> Markup:
        height = math.ceil(self.bottom)
        return tag(
            "svg",
            tag("desc", description) + Markup("").join(self.parts),
            class_="chart",
            role="img",
            aria_label=title,
            viewBox=f"0 0 {WIDTH} {height}",
            width=WIDTH,
            height=height,
            font_size=FONT,
            direction="ltr",
        )


def labelled_rows(labels: Iterable[object], x: Limits, right: float = 18) -> Canvas:
    """A canvas whose y is the row's number, from the top, with each row's name beside it."""
    names = [shorten(label, 20) for label in labels]
    rows = max(len(names), 1)
    left = 18 + LETTER * max(map(len, names), default=0)
    canvas = Canvas(x, (rows - 0.5, -0.5), height=ROW * rows, left=left, right=right)
    canvas.row_labels(names)
    return canvas
