"""A maximum in a heading, such as "Thesis (5.0)", is that criterion's range or a conflict to name."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from consensus_grading.consensus.scale import Scale
from consensus_grading.files.headings import StatedRange, criterion_in, simplified, stated_range
from consensus_grading.files.layout import Layout
from consensus_grading.files.options import Assume, ReadOptions
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.reshaping import names_across
from consensus_grading.files.score_columns import MAXIMUM
from consensus_grading.files.scores import ScoreReader
from consensus_grading.translation import gettext as _

Stated = Mapping[str, StatedRange]  # By criterion.


def stated_ranges(layout: Layout, options: ReadOptions) -> Stated:
    if layout.grid or Assume.GIVEN_RANGES in options.assumed:
        return {}
    headings, reader = layout.columns["score"], ScoreReader(options.labels)
    found = {heading: stated for heading in headings if (stated := stated_range(heading))}
    if len(headings) == 1 and not found:
        return _from_column(layout, reader)
    bare = [heading for heading, stated in found.items() if stated.bare]
    # "Question (1)" and "Question (2)" are numbered, and so is a column whose scores mostly pass its number.
    if len(set(map(criterion_in, bare))) < len(bare) or any(
        (reader.numbers(layout.sheet.columns[h]) > found[h].high).sum() > layout.sheet.columns[h].count() / 2
        for h in bare
    ):
        found = {heading: stated for heading, stated in found.items() if not stated.bare}
    return {name: found[h] for name, h in zip(names_across(layout), headings, strict=True) if h in found}


def _from_column(layout: Layout, reader: ScoreReader) -> Stated:
    """A file with a row per score may give each criterion's maximum in a column such as "Points possible"."""
    sheet, columns = layout.sheet, layout.columns
    heading = next((heading for heading in layout.unused if MAXIMUM.fullmatch(simplified(heading))), None)
    if heading is None:
        return {}
    names = sheet.only("criterion", columns["criterion"]).fill_null(names_across(layout)[0])
    pairs = pl.DataFrame([names, reader.numbers(sheet.columns[heading]).alias("high")]).filter(pl.col("high") > 0)
    agreed = pairs.unique(maintain_order=True).unique("criterion", keep="none", maintain_order=True)
    return {name: StatedRange(None, high, bare=False) for name, high in agreed.iter_rows()}


def ranges_within(scale: Scale, names: Sequence[str], stated: Stated, assumed: Collection[Assume]) -> dict[str, Scale]:
    """Each criterion's range: its heading's, or else `scale`. That may also be the range of their sum."""
    own = {name: stated[name] for name in names if name in stated}
    maxima = [each.high for each in own.values()]
    is_of_sum = len(own) == len(names) > 1 and abs(sum(maxima) - scale.high) < 1e-9
    if len(own) == len(names) and not (is_of_sum or scale.high in maxima or Assume.HEADING_RANGES in assumed):
        by_heading = Answer.assuming(_("The file is right."), Assume.HEADING_RANGES)
        raise Unclear(_conflict(own, dict.fromkeys(own, scale), by_heading))
    low = scale.low / len(names) if is_of_sum and scale.low % len(names) == 0 else scale.low
    return dict.fromkeys(names, scale) | {
        name: Scale(each.low if each.low is not None else low if low < each.high else 0, each.high)
        for name, each in own.items()
    }


def check_stated(ranges: Mapping[str, Scale], stated: Stated) -> None:
    if differing := {
        name: stated[name] for name in ranges if name in stated and stated[name].high != ranges[name].high
    }:
        raise Unclear(_conflict(differing, ranges))


def _conflict(stated: Stated, given: Mapping[str, Scale], *answers: Answer) -> Question:
    def both(name: str) -> str:
        facts = {
            "name": quoted(name) if name else _("the score"),
            "theirs": stated[name].high,
            "ours": given[name].high,
        }
        return _("%(name)s is out of %(theirs)g and not %(ours)g") % facts

    text = _("The file says that %(conflicts)s. Which is right?") % {"conflicts": listing(stated, both)}
    return Question(text, [*answers, Answer.assuming(_("The file is wrong about that."), Assume.GIVEN_RANGES)])
