"""Team-mates' ratings of each other, from a file to a table with one score for each pair."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

import polars as pl

from consensus_grading.consensus.scale import Rubric
from consensus_grading.errors import InputError
from consensus_grading.files.headings import words_of
from consensus_grading.files.ids import unify_spellings
from consensus_grading.files.options import Assume, ReadOptions
from consensus_grading.files.own_work import name_keys
from consensus_grading.files.problems import at_rows, listing
from consensus_grading.files.ratings import RatingsFile
from consensus_grading.files.reshaping import UNKNOWN_RATER
from consensus_grading.files.sheet import Sheet
from consensus_grading.translation import gettext as _

GROUPING = ["assignment", "team"]
# All that a heading such as "Which team are you in?" is made of.
_TEAM_WORDS = {"team", "group", "equipe", "grupo"}
_ASKING_WORDS = {"what", "which", "is", "are", "you", "your", "my", "in", "on", "name", "number", "project", "select"}


def read_team_ratings(
    sheet: Sheet, options: ReadOptions, read: Callable[[Sheet, ReadOptions], RatingsFile]
) -> RatingsFile:
    """`read` reads an ordinary ratings file. The table gains `team`, and names each person in one way.

    Without a column for it, a team is the people who are linked by ratings.
    """
    groups, used = _groups(sheet, options)
    columns = {heading: cells for heading, cells in sheet.columns.items() if heading not in used}
    given = {role: names for role, names in options.columns.items() if role not in GROUPING}
    # Each team is read as an assignment of its own, so that every team may have a member "A".
    columns["Assignment"] = groups["key"]
    assumed = options.assumed | (set() if Assume.NO_SELF_RATINGS in options.assumed else {Assume.SELF_RATINGS})
    found = read(replace(sheet, columns=columns), replace(options, columns=given, assumed=assumed))
    if found.table["rater"].str.starts_with(UNKNOWN_RATER).any():
        raise InputError(sheet.missing("rater"))
    table = found.table.with_columns(author=pl.coalesce("author", "submission"))
    table, notes = _with_raters_as_rated(table)
    table = table.drop("assignment").join(groups.drop("key"), on="row", maintain_order="left")
    if not table["team"].count():
        table = table.with_columns(team=_linked(table))
        notes.append(_("No column names the team, so each is named after one of its members."))
    criteria = {criterion.name: criterion for each in found.rubrics.values() for criterion in each.criteria}
    asked = table.drop_nulls("score").group_by("assignment").agg(pl.col("criterion").unique().sort())
    rubrics = {assignment: Rubric(tuple(criteria[name] for name in names)) for assignment, names in asked.iter_rows()}
    return RatingsFile(table.with_columns(submission="author"), rubrics, (*found.notes, *notes), "student")


def totals(table: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    """One score for each pair, on the sum of the criteria. A criterion left blank is taken to be like the others."""
    lines = [(each.name, each.low, each.weight, each.weight * each.scale.span) for each in rubric.criteria]
    criteria = pl.DataFrame(lines, ["criterion", "low", "weight", "most"], orient="row")
    pair = [*GROUPING, "author", "rater"]
    scored = table.drop_nulls("score").unique([*pair, "criterion"], keep="last").join(criteria, on="criterion")
    points = (pl.col("weight") * (pl.col("score") - pl.col("low"))).sum()
    score = rubric.scale.low + points * (rubric.scale.span / pl.col("most").sum())
    # A student whose scores are all blank is still listed.
    return table.select(pair).unique().join(scored.group_by(pair).agg(score=score), on=pair, how="left")


def _groups(sheet: Sheet, options: ReadOptions) -> tuple[pl.DataFrame, list[str]]:
    """Each row's `assignment` and `team`, with a `key` for the two; and the headings that they came from."""
    found = sheet.find(("team", "assignment"), options)
    if not found["team"] and "team" not in options.columns:
        found["team"] = [heading for heading in sheet.columns if _asks_for_team(heading)]
    groups = pl.DataFrame([sheet.rows.alias("row"), *(sheet.only(role, found[role][:1]) for role in GROUPING)])
    for role, blank in (("team", _("the team is blank.")), ("assignment", _("the assignment is blank."))):
        if groups[role].count() and groups[role].has_nulls():
            raise InputError(at_rows(groups.filter(pl.col(role).is_null())["row"], blank))
        groups = unify_spellings(groups, [role], codes=False)[0]
    groups = groups.with_columns(pl.col("assignment").fill_null(""))
    key = pl.format("team {}", pl.struct(GROUPING).rank("dense"))
    return groups.with_columns(key=key), [*found["team"], *found["assignment"]]


def _asks_for_team(heading: str) -> bool:
    words = set(words_of(heading))
    return bool(words & _TEAM_WORDS) and words <= _TEAM_WORDS | _ASKING_WORDS


def _with_raters_as_rated(table: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """A form may know its respondent by an address and their team-mates by name. Each must be one person."""
    rated = table.select("assignment", rater="author").unique()
    strangers = table.join(rated, on=["assignment", "rater"], how="anti")
    if strangers.is_empty():
        return table, []
    # The reader has recognised a self-rating in the same row of the form, or else the spelling tells.
    in_own_row = strangers.join(table.filter(pl.col("rater") == pl.col("author")).select("row", own="author"), on="row")
    same = {(group, rater): own for group, rater, own in in_own_row.select("assignment", "rater", "own").iter_rows()}
    spelt: dict[tuple[str, str], set[str]] = defaultdict(set)
    shortened: dict[tuple[str, str], set[str]] = defaultdict(set)
    for group, name in rated.iter_rows():
        full, short = name_keys(name)
        for index, keys in ((spelt, full | {name.casefold()}), (shortened, short)):
            for key in keys:
                index[group, key].add(name)
    unknown = []
    for group, rater in strangers.select("assignment", "rater").unique(maintain_order=True).iter_rows():
        full, short = name_keys(rater)
        tries = ((spelt, full | {rater.casefold()}), (shortened, full), (spelt, short))
        names = next(filter(None, ({n for key in keys for n in index[group, key]} for index, keys in tries)), set())
        if len(names) == 1:
            same.setdefault((group, rater), names.pop())
        elif (group, rater) not in same:
            unknown.append(rater)
    raters = table.select("assignment", "rater").unique()
    if len(unknown) > len(raters) / 2 and raters["assignment"].is_duplicated().any():
        message = _("These raters are not among those who are rated: %(names)s. Name each person in one way.")
        raise InputError(message % {"names": listing(unknown)})
    schema = dict.fromkeys(("assignment", "rater", "same"), pl.String)
    renamed = pl.DataFrame([(*key, name) for key, name in same.items()], schema, orient="row")
    table = table.join(renamed, on=["assignment", "rater"], how="left", maintain_order="left")
    note = _("Nobody rated %(names)s. If that is another spelling of a team-mate, their self-rating was counted.")
    notes = [note % {"names": listing(unknown)}] if unknown else []
    return table.with_columns(rater=pl.coalesce("same", "rater")).drop("same"), notes


def _linked(table: pl.DataFrame) -> pl.Series:
    """For each row, the first by name of the people who are linked to its author by ratings in that assignment."""
    parent: dict[tuple[str, str], tuple[str, str]] = {}

    def roots(people: Iterable[tuple[str, str]]) -> Iterable[tuple[str, str]]:
        for person in people:
            while (above := parent.get(person, person)) != person:
                parent[person] = person = parent.get(above, above)
            yield person

    for assignment, *pair in table.select("assignment", "author", "rater").unique().iter_rows():
        first, second = sorted(roots((assignment, name) for name in pair))
        parent[second] = first
    return pl.Series([name for _assignment, name in roots(table.select("assignment", "author").iter_rows())])
