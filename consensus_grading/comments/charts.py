"""Pictures of a class's language, for the site and the report."""

from collections.abc import Sequence

from markupsafe import Markup

from consensus_grading.comments.profiles import Group, Overview
from consensus_grading.comments.reasons import dimension_labels
from consensus_grading.report.charts import bars, lines
from consensus_grading.report.charts.canvas import ACCENT, COLOURS, MAIN, Canvas, Key, extent, floats, number
from consensus_grading.translation import gettext as _


def group_name(group: Group) -> str:
    low, high = (number(round(value, 1)) for value in (group["low"], group["high"]))
    return low if low == high else _("%(low)s to %(high)s") % {"low": low, "high": high}


def profile_chart(overview: Overview, x_label: str) -> Markup:
    """The paper's Figure 3, turned so that higher means more of that kind of language."""
    groups = overview["groups"]
    return lines(
        [round((group["low"] + group["high"]) / 2, 2) for group in groups],
        {label: [group["leaning"][n] for group in groups] for n, label in enumerate(dimension_labels().values())},
        title=_("Kinds of language, by score"),
        x_label=x_label,
        y_label=_("Less or more than the class"),
        reference=0,
    )


def rater_chart(leaning: Sequence[float]) -> Markup:
    return bars(
        list(dimension_labels().values()),
        [round(value, 1) for value in leaning],
        title=_("Kinds of language in this reviewer’s comments"),
        x_label=_("Less or more than the class"),
    )


def map_chart(overview: Overview) -> Markup:
    """Each comment is a dot. The centroids are joined in order, and the first and last are named."""
    groups, centre = overview["groups"], COLOURS[2]
    across, up = floats([*overview["usual"], *overview["unusual"], *(group["place"] for group in groups)]).T
    canvas = Canvas(extent(across), extent(up), height=280, left=8, right=8)
    x, y = canvas.x, canvas.y
    frame = {"x": x.start, "y": y.end, "width": x.end - x.start, "height": y.start - y.end}
    canvas.add("rect", fill="none", stroke="currentColor", opacity=0.2, **frame)
    for place in overview["usual"]:
        canvas.add("circle", cx=x.at(place[0]), cy=y.at(place[1]), r=2.5, fill=MAIN, opacity=0.35)
    for place in overview["unusual"]:
        canvas.add("rect", x=x.at(place[0]) - 3.5, y=y.at(place[1]) - 3.5, width=7, height=7, fill=ACCENT)
    centres = [(x.at(group["place"][0]), y.at(group["place"][1])) for group in groups]
    path = " ".join(f"{left:.1f},{top:.1f}" for left, top in centres)
    canvas.add("polyline", points=path, fill="none", stroke=centre, stroke_width=2)
    for group, (left, top) in zip(groups, centres, strict=True):
        canvas.add("circle", group_name(group), cx=left, cy=top, r=6, fill=centre, stroke="currentColor")
    # Centroids lie close together, so their names stand at the edges, above and below.
    ends = sorted({0, len(groups) - 1}, key=lambda end: centres[end][1])
    for end, (line_end, baseline) in zip(ends, ((y.end + 24, y.end + 18), (y.start - 24, y.start - 8)), strict=False):
        left, top = centres[end]
        canvas.line(left, top, left, line_end, opacity=0.6)
        canvas.text(group_name(groups[end]), min(max(left, x.start + 50), x.end - 50), baseline, font_weight="bold")
    legend = [Key(_("Comment"), MAIN, "dot"), Key(_("Centre of a group"), centre, "joined dots")]
    canvas.legend([*legend, Key(_("Unusual language"), ACCENT, "square")] if overview["unusual"] else legend)
    counts = {"groups": len(groups), "unusual": len(overview["unusual"])}
    description = _("Comments in similar language lie close together. Groups: %(groups)s. Unusual: %(unusual)s.")
    return canvas.svg(_("Map of the comments"), description % counts)
