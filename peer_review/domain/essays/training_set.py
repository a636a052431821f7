"""The training set, for people who train a scorer of their own: texts and scores, and nothing that names anyone."""

import re
from collections import defaultdict
from collections.abc import Callable
from random import SystemRandom
from typing import IO, NamedTuple

import polars as pl
from django.utils.translation import gettext as _

from consensus_grading.files import write_csv
from peer_review.conf import options
from peer_review.db.bulk import read_frame
from peer_review.domain import audit
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Authorship
from peer_review.models.essays import EssayPrediction

REMOVED = "[removed]"
ADDRESS = r"[\w.+\-]+@[\w\-]+(?:\.[\w\-]+)+"
# Anything shorter, such as "de" or the id 7, would remove ordinary words and numbers.
SHORTEST_NAME = 3
ESSAYS_AT_ONCE = 1000


class Author(NamedTuple):
    name: str
    ids: list[str]


def write_training_set(
    assignment: Assignment,
    file: IO[bytes],
    *,
    alpha: float,
    by: Actor,
    report: Callable[[float], None] = lambda share: None,
) -> None:
    """Without the share `alpha` of commented essays whose comments deviate most, and in an order that tells nothing."""
    if not options().ALLOW_ESSAY_EXPORT:
        raise Refused(_("The operator of this site has not allowed essays to be exported."))
    predictions = EssayPrediction.objects.filter(opinion__assignment=assignment)
    table = read_frame(predictions, key=("submission_id", pl.Int64), deviation=("deviation", pl.Float64))
    if table.is_empty():
        raise Refused(_("There is no training set yet."))
    dropped = round(alpha * table["deviation"].count())
    keys = table.sort("deviation", "key", descending=True, nulls_last=True)["key"][dropped:].to_list()
    SystemRandom().shuffle(keys)
    audit.record("export_essays", assignment, by, essays=len(keys), alpha=alpha)
    full_names = [name for name in assignment.course.raters.values_list("name", flat=True) if " " in name.strip()]
    for start in range(0, len(keys), ESSAYS_AT_ONCE):
        report(start / len(keys))
        part = keys[start : start + ESSAYS_AT_ONCE]
        essays = read_frame(
            predictions.filter(submission__in=part),
            key=("submission_id", pl.Int64),
            id=("submission__external_id", pl.String),
            score=("score", pl.Float64),
            text=("submission__text", pl.String),
        ).with_columns(
            pl.col("text").str.replace_all(ADDRESS, REMOVED),
            named=pl.col("text").str.extract_many(full_names, ascii_case_insensitive=True, overlapping=True),
        )
        authors = _authors(part)
        texts = [
            _without(text, [own_id, *named], authors[key])
            for key, own_id, text, named in essays.select("key", "id", "text", "named").iter_rows()
        ]
        scrubbed = essays.select("score", text=pl.Series(texts, dtype=pl.String))
        write_csv(scrubbed.sample(fraction=1, shuffle=True), file, header=start == 0)


def _authors(submissions: list[int]) -> dict[int, list[Author]]:
    found = defaultdict(list)
    for key, name, *ids in Authorship.objects.filter(submission__in=submissions).values_list(
        "submission_id", "rater__name", "rater__external_id", "rater__outside_ids__value"
    ):
        found[key].append(Author(name, [each for each in ids if each]))
    return found


def _without(text: str, identifiers: list[str], authors: list[Author]) -> str:
    """One word of a name goes only where it has a capital, so that Will Green's essay keeps its "will" and "green"."""
    whole = {*identifiers, *(each for author in authors for each in (author.name, *author.ids))}
    words = {word for author in authors for word in re.findall(r"\w+", author.name)}
    text = _any_of(whole).sub(REMOVED, text)
    return _any_of(words).sub(lambda found: found[0] if found[0].islower() else REMOVED, text)


def _any_of(names: set[str]) -> re.Pattern[str]:
    wanted = sorted((name for name in names if len(name) >= SHORTEST_NAME), key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, wanted)) or '(?!)'})(?!\w)", re.IGNORECASE)
