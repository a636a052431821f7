"""What people and their work are called, sorted by and found by. These are stored, so that an index can serve a list.

Migrations call this too, so it takes rows and names no model.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl
from django.db.models import F, QuerySet

from peer_review.db.bulk import write_frame
from peer_review.models.base import ID_LENGTH

# PostgreSQL cannot index a value of over 2,700 bytes.
MAX_SEARCHED_BYTES = 2000
_ACCENTS = re.compile("[\u0300-\u036f\0]")
_DIGITS = re.compile("[0-9]+")
# Unicode does not take these for a plain letter with an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


def folded(text: str) -> str:
    """Without case, accents or extra spaces."""
    return " ".join(_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN).split())


def sort_key(name: str) -> str:
    """Álvaro is among the A's, and Team 2 comes before Team 10."""
    return _DIGITS.sub(lambda number: number[0].zfill(10), folded(name))[:ID_LENGTH]


def _search_text(parts: Iterable[str]) -> str:
    """One to a line, so that a search never matches the end of one with the start of the next."""
    text = "\n".join(dict.fromkeys(folded(part) for part in parts if part))
    return text.encode()[:MAX_SEARCHED_BYTES].decode(errors="ignore")


def with_keys(table: pl.DataFrame) -> pl.DataFrame:
    """Add `sort_name` and `search_text` to rows that have an `external_id`, and maybe a `name` and an `email`."""
    rows = table.select(name for name in ("name", "external_id", "email") if name in table.columns).rows()
    return table.with_columns(
        sort_name=pl.Series([sort_key(next(filter(None, row), "")) for row in rows], dtype=pl.String),
        search_text=pl.Series([_search_text(row) for row in rows], dtype=pl.String),
    )


def store_people_keys(people: QuerySet[Any]) -> None:
    columns = dict.fromkeys(("external_id", "name", "email", "old_sort", "old_search"), pl.String)
    rows = people.values_list("course", "external_id", "name", "email", "sort_name", "search_text")
    table = with_keys(pl.DataFrame(list(rows), {"course_id": pl.Int64, **columns}, orient="row"))
    changed = table.remove(sort_name=pl.col("old_sort"), search_text=pl.col("old_search"))
    keys = ["course_id", "external_id"]
    write_frame(people.model, changed.select(*keys, "sort_name", "search_text"), update_on=keys)


class _Author(NamedTuple):
    name: str
    id: str
    email: str
    team: str


def _work_keys(id_: str, authors: Sequence[_Author]) -> tuple[str, str, str]:
    """Its `byline`, `sort_name` and `search_text`."""
    names = sorted((author.name or author.id for author in authors), key=sort_key)
    teams = {author.team for author in authors}
    byline = (teams.pop() if len(teams) == 1 else "") or ", ".join(names)
    if len(byline) > ID_LENGTH:
        byline = byline[: ID_LENGTH - 1] + "…"
    others = [part for author in authors for part in (author.id, author.email)]
    return byline, sort_key(byline or id_), _search_text([byline, id_, *names, *others])


def _authors_of(works: QuerySet[Any]) -> dict[int, list[_Author]]:
    """Their `team` is the one in the work's assignment. For work by several that has none, it is the roster's."""
    placed = works.filter(authors__team_places__assignment=F("assignment"))
    places = {
        (work, person): team
        for work, person, team in placed.values_list("pk", "authors", "authors__team_places__team_name")
    }
    rows = defaultdict(list)
    details = (f"authors__{name}" for name in ("name", "external_id", "email", "team"))
    for work, *person in works.order_by("authors").values_list("pk", "authors", *details):
        if person[0] is not None:
            rows[work].append(person)
    return {
        work: [
            _Author(name, id_, email, places.get((work, key), team if len(people) > 1 else ""))
            for key, name, id_, email, team in people
        ]
        for work, people in rows.items()
    }


def store_work_keys(works: QuerySet[Any]) -> None:
    """Work goes by its team's name, or else by its authors' names."""
    authors, columns = _authors_of(works), ("byline", "sort_name", "search_text")
    changed = [
        (assignment, id_, *new)
        for key, assignment, id_, *old in works.values_list("pk", "assignment", "external_id", *columns)
        if (new := _work_keys(id_, authors.get(key, []))) != tuple(old)
    ]
    schema = {"assignment_id": pl.Int64} | dict.fromkeys(("external_id", *columns), pl.String)
    write_frame(works.model, pl.DataFrame(changed, schema, orient="row"), update_on=["assignment_id", "external_id"])
