"""Scores as people write them: 7.5, "7,5", "4 / 5", "4 - Good", or a label."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

import polars as pl

from consensus_grading.files.problems import Problems, quoted
from consensus_grading.translation import gettext as _

# "None", "Missing" and "Absent" are not among them: in many rubrics they are the lowest level.
_NO_SCORE = re.compile(
    r"[-—_.?]{1,3}|n[/.]?a\.?|n/r|null|blank|skipped|unanswered|no (response|answer|rating|score|opinion|basis.*)"
    r"|not (applicable|answered|rated|scored|graded|assessed|observed|evaluated)|does not apply"
    r"|(did not|didn't|cannot|can't|unable to) (answer|respond|rate|assess|judge|observe)"
    r"|sem (resposta|nota)|não (se aplica|respondeu|avaliado)|sin respuesta|no aplica"
    r"|sans réponse|keine (angabe|antwort)"
)
_NUMBER = r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[+-]?[0-9]{1,2})?"
_WORDS = r"[^\W\d][^\d]*"
# A spreadsheet turns 4/5 into a date, and saves it as 5-Apr or 04. Mai.
_DATE = re.compile(r"\d+\W+(jan|fe[bv]|m[aä]r|mrz|a[pbv]r|ma[yi]|jun|jul|aug|ago|se[pt]|o[ck]t|out|nov|de[cz])\w?\.?")
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<points>{_NUMBER}) ?(?:pts?\.?|points?|marks?|stars?|pontos?)?",
        rf"(?P<points>{_NUMBER}) ?(?:/|out of|of|de) ?(?P<out_of>{_NUMBER})",
        rf"(?P<points>{_NUMBER}) ?(?P<percent>%)",
        rf"(?P<points>{_NUMBER})(?: ?[-—:=] ?|[.)] | ?\(){_WORDS}",
        rf"{_WORDS}\((?P<points>{_NUMBER})(?: ?pts?| points?)?\)",
    )
]
_MEANT_AS_SCORE = re.compile(
    r"nan|inf|#[a-z/0]+[!?]|#n/a|"
    r"[a-f][+-]?|(very |strongly |somewhat |muito |muy )?(excellent|good|fair|poor|average|weak|strong|agree|disagree"
    r"|neutral|(un)?satisfactory|outstanding|exemplary|proficient|developing|beginning|adequate|pass|fail|bom|ruim"
    r"|otimo|ótimo|regular|excelente|bueno|malo|needs (work|improvement)|(exceeds|meets|below)( expectations)?)"
)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-").casefold().split())


def _as_number(text: str) -> float:
    return float(text.replace(",", "."))


class ScoreReader:
    def __init__(self, labels: Mapping[str, float | None]) -> None:
        self._labels = {_folded(label): points for label, points in labels.items()}

    def read(self, text: str) -> tuple[float, float | None] | None:
        """The points, and the maximum if the text states one. None if it is no score."""
        text = _folded(text)
        if text in self._labels:
            points = self._labels[text]
            return None if points is None else (float(points), None)
        for spelling in _SPELLINGS if len(text) < 300 and not _DATE.fullmatch(text) else ():
            if match := spelling.fullmatch(text):
                found = match.groupdict()
                out_of = "100" if found.get("percent") else found.get("out_of")
                return _as_number(found["points"]), _as_number(out_of) if out_of else None
        return None

    def is_blank(self, text: str) -> bool:
        text = _folded(text)
        return self._labels[text] is None if text in self._labels else bool(_NO_SCORE.fullmatch(text.strip("()<>[]")))

    def numbers(self, cells: pl.Series) -> pl.Series:
        """The points of each cell, unchecked, and null where there are none."""
        numbers = _plain_numbers(cells)
        if numbers.null_count() == cells.null_count() and not self._labels:
            return numbers
        spelled = cells.filter(numbers.is_null() | cells.is_in(list(self._labels))).drop_nulls().unique().head(500)
        points = [(self.read(text) or (None,))[0] for text in spelled]
        return cells.replace_strict(spelled, points, default=numbers, return_dtype=pl.Float64)

    def holds_scores(self, cells: pl.Series) -> bool:
        """Whether a column looks like scores. Unmapped labels count, so that they are asked about and not left out."""
        counts = Counter((cells.drop_nulls() if cells.has_nulls() else cells).head(200).to_list())
        texts = [text for text in counts if not self.is_blank(text)]
        scores = sum(counts[text] for text in texts if self.read(text) or _MEANT_AS_SCORE.fullmatch(_folded(text)))
        return scores > sum(counts[text] for text in texts) * 0.4

    def unknown_labels(self, cells: pl.Series) -> list[str]:
        texts = cells.filter(_plain_numbers(cells).is_null()).drop_nulls().unique(maintain_order=True).head(200)
        return list({_folded(t): t for t in texts if not self.read(t) and not self.is_blank(t)}.values())

    def points(self, table: pl.DataFrame, problems: Problems) -> pl.Series:
        """Reads the text in `score`, and checks it against the `low` and `high` of its row."""
        text = pl.col("score")
        table = table.with_columns(points=_plain_numbers(table["score"]))
        if self._labels:
            table = table.with_columns(points=pl.when(~text.is_in(list(self._labels))).then("points"))
        spelled = table.filter(pl.col("points").is_null() & text.is_not_null())["score"].unique()
        if len(spelled):
            table = self._read_spelled(table, spelled, problems)
        if (table["high"] >= 1000).any():
            as_thousands = text.str.replace("[.,]", "").cast(pl.Float64, strict=False)
            unclear = text.str.contains(r"^[1-9]\d{0,2}[.,]\d{3}$") & (as_thousands <= pl.col("high"))
            problems.add_each(table.filter(unclear).select("score", "row"), _unclear_thousands)
        points = table["points"]
        if (table["high"] == 100).all() and (points <= 1).all() and (points % 1 > 0).sum() > 2:
            cause = _("every score is between 0 and 1, as a spreadsheet stores percentages. Multiply them by 100.")
            problems.add(table["row"].head(1), cause)
        # A weighted total may miss the end of its scale by a rounding error.
        slack = (pl.col("high") - pl.col("low")) * 1e-9
        outside = table.filter(~pl.col("points").is_between(pl.col("low") - slack, pl.col("high") + slack))
        problems.add_each(outside.select("score", "criterion", "low", "high", "row"), _off_the_scale)
        return table["points"].alias("score")

    def _read_spelled(self, table: pl.DataFrame, spelled: pl.Series, problems: Problems) -> pl.DataFrame:
        known = pl.DataFrame(
            [(text, *(self.read(text) or (None, None)), self.is_blank(text)) for text in spelled],
            schema={"score": pl.String, "spelled": pl.Float64, "out_of": pl.Float64, "blank": pl.Boolean},
            orient="row",
        )
        table = table.join(known, on="score", how="left", maintain_order="left")
        unreadable = table.filter(pl.col("spelled").is_null() & ~pl.col("blank"))
        problems.add_each(unreadable.select("score", "row"), _not_a_score)
        other_maximum = ((pl.col("out_of") - pl.col("high")).abs() > 1e-9).fill_null(False)
        problems.add_each(table.filter(other_maximum).select("score", "high", "row"), _another_maximum)
        return table.with_columns(points=pl.when(~other_maximum).then(pl.coalesce("points", "spelled")))


def _plain_numbers(cells: pl.Series) -> pl.Series:
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return numbers if math.isfinite(numbers.sum()) else numbers.set(~numbers.is_finite().fill_null(True), None)


def _not_a_score(text: str) -> str:
    return _("the score %(score)s is not a number. Correct it, or give this label its points.") % {
        "score": quoted(text)
    }


def _another_maximum(text: str, high: float) -> str:
    message = _("the score %(score)s has another maximum than the scale, which ends at %(high)g.")
    return message % {"score": quoted(text), "high": high}


def _unclear_thousands(text: str) -> str:
    message = _("%(score)s could be thousands or a decimal. Write it with no separator, or with fewer decimals.")
    return message % {"score": quoted(text)}


def _off_the_scale(text: str, criterion: str, low: float, high: float) -> str:
    if criterion:
        message = _("the score %(score)s for %(criterion)s is outside the scale %(low)g to %(high)g.")
    else:
        message = _("the score %(score)s is outside the scale %(low)g to %(high)g.")
    return message % {"score": quoted(text), "criterion": quoted(criterion), "low": low, "high": high}
