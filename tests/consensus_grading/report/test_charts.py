from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading.report import charts

HOSTILE = '"><script>&'
TEXT = {"title": HOSTILE, "x_label": HOSTILE}


def every_chart(values):
    names = [HOSTILE] * len(values)
    return [
        charts.histogram(values, markers={HOSTILE: 1}, **TEXT),
        charts.scatter(values, values, y_label=HOSTILE, labels=names, margins=True, diagonal=True, **TEXT),
        charts.intervals(values, values, values, labels=names, **TEXT),
        charts.lines(names, {HOSTILE: values, "other": values}, y_label=HOSTILE, **TEXT),
        charts.bars(names, values, **TEXT),
    ]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.none() | st.floats(-1e9, 1e9) | st.sampled_from([np.nan, np.inf, 1.0]), max_size=6))
def test_any_values_give_named_escaped_svg_without_style(values):
    for chart in every_chart(values):
        root = ElementTree.fromstring(chart)
        assert (root.get("role"), root.get("aria-label")) == ("img", HOSTILE)
        for element in root.iter():
            assert element.tag not in ("script", "style")
            assert "style" not in element.attrib
            assert not any("nan" in value or "inf" in value for value in element.attrib.values())


def test_size_does_not_grow_with_the_data():
    assert max(map(len, every_chart(np.random.default_rng(0).normal(size=100_000)))) < 60_000


def test_whole_scores_get_a_bar_each_as_tall_as_their_count():
    root = ElementTree.fromstring(charts.histogram([1, 2, 2, 2, 6, None], limits=(1, 6), **TEXT))
    heights = np.array([float(bar.get("height")) for bar in root.iter("rect")])
    assert heights / heights[0] == pytest.approx([1, 3, 1], abs=0.01)


def test_intervals_are_sorted_and_keep_their_names():
    chart = charts.intervals([2, -1], [1, -3], [4, 0], labels=["Ada", "Bo"], **TEXT)
    dots = list(ElementTree.fromstring(chart).iter("circle"))
    assert [dot.findtext("title") for dot in dots] == ["Bo: −1 (−3 … 0)", "Ada: 2 (1 … 4)"]
    assert float(dots[0].get("cx")) < float(dots[1].get("cx"))
