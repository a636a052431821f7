"""Finds the ratings that people gave their own work, however the file shows that it is theirs."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import polars as pl

from consensus_grading.files.behaviour import TOP_ROWS
from consensus_grading.files.headings import simplified
from consensus_grading.files.ids import comparable, split_authors
from consensus_grading.files.options import Assume
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.translation import gettext as _

SMALL_NUMBER = r"^\d{1,4}$"  # As ids of work and of people, these may well coincide.
_NAME_OR_ADDRESS = r"^[^\d@]+$|@"
_NAME_WITH_ID = r"^([^0-9@(]+) \(([A-Za-z]*[0-9]+)\)$|^([A-Za-z]*[0-9]+) [-–] ([^0-9@]+)$"
_INITIALS = r"^([a-z])[a-z]?([a-z])[0-9]+[a-z]{0,2}@"
_SELF = r"(?i)^\(?((my|your)?self([ _-]?(assessment|evaluation|review|rating))?|auto-?avalia[çc][ãa]o|eu mesm[oa])\)?$"
_RATED = pl.coalesce("author", "submission")


def _name_parts(text: str) -> list[str]:
    """Of a name or an address, from first to last."""
    local, at, _domain = text.partition("@")
    if not at and re.search(r"\d", text):
        return []
    local = " ".join(reversed(local.split(", "))) if local.count(", ") == 1 else local
    return [simplified(part) for part in re.findall(r"[^\W\d_]+(?:['’][^\W\d_]+)?", local)]


def name_keys(text: str) -> tuple[set[str], set[str]]:
    """The spellings of a name or an address in full, and the short forms that could stand for it."""
    parts = _name_parts(text)
    if len(parts) < 2:
        return set(parts), set()
    first, last = parts[0], parts[-1]
    short = {first, last, first + last, first[0] + last, first + last[0], last + first[0]}
    return {"".join(parts), "".join([last, *parts[:-1]])}, short


def keys_of_people(columns: Sequence[pl.Series]) -> set[str]:
    """Every way in which a heading could name one of the first people in these columns."""
    names = {name for cells in columns for name in cells.drop_nulls().head(2000).unique() if len(name) < 80}
    return {key for name in names for keys in name_keys(name) for key in (*keys, name.casefold())}


def join_aliases(table: pl.DataFrame, raters: Sequence[pl.Series], authors: Sequence[pl.Series]) -> pl.DataFrame:
    """A row in which any name of the rater is any name of the author gets the author as its rater."""
    pairs = [(pl.lit(r), pl.lit(a)) for r in raters for a in authors][1:]
    same = [(comparable(rater) == comparable(author)) & ~author.str.contains(SMALL_NUMBER) for rater, author in pairs]
    return table.with_columns(rater=pl.when(pl.any_horizontal(same)).then(_RATED).otherwise("rater")) if same else table


def follow_word_self(table: pl.DataFrame, unused: Sequence[pl.Series]) -> pl.DataFrame:
    """A file may say "Myself" in place of either person, or "self" in a column for the kind of review."""

    def saying_self(cells: pl.Series) -> pl.Series | None:
        ends = pl.concat([cells.head(TOP_ROWS), cells.tail(TOP_ROWS)])
        return cells.str.contains(_SELF) if ends.str.contains(_SELF).any() else None

    for side, other in (("submission", pl.col("rater")), ("author", pl.col("rater")), ("rater", _RATED)):
        if (own := saying_self(table[side])) is not None:
            table = table.with_columns(pl.when(own).then(other).otherwise(side).alias(side))
    for cells in unused:
        if (own := saying_self(cells)) is not None and cells.str.contains("(?i)^(peer|pares|colega)").any():
            table = table.with_columns(
                rater=pl.when(own).then(pl.coalesce("author", "rater")).otherwise("rater"),
                author=pl.coalesce("author", pl.when(own).then("rater")),
            )
    return table


def match_names(table: pl.DataFrame, assumed: Collection[Assume]) -> tuple[pl.DataFrame, list[str]]:
    """Does the same where ada.moss@uni.example rated "Moss, Ada". Asks if it is amoss@uni.example."""
    top = table.head(500).select("rater", rated=_RATED)
    by_address = [top[side].str.contains("@", literal=True).any() for side in top.columns]
    are_named = all(top[side].str.contains(_NAME_OR_ADDRESS).any() for side in top.columns)
    if all(by_address) or not (are_named or any(side.str.contains(_NAME_WITH_ID).any() for side in top)):
        return table, []
    pairs = table.select("rater", rated=_RATED).drop_nulls().unique(maintain_order=True)
    members = pairs.with_columns(member=split_authors(pl.col("rated"))).explode("member").drop_nulls()
    raters, rated = set(members["rater"].unique()), set(members["member"].unique())
    sure, likely = _same_people(raters - rated, rated), _same_people(raters - rated, rated - raters, short=True)
    # Of two addresses that spell one name, only one can be that person's.
    owners = Counter(member for rater, member in sure if "@" in rater)
    sure = {pair for pair in sure if owners[pair[1]] < 2}

    def rows_of(found: set[tuple[str, str]]) -> pl.DataFrame:
        wanted = pl.DataFrame(list(found), {"rater": pl.String, "member": pl.String}, orient="row")
        return members.join(wanted, on=["rater", "member"], maintain_order="left").unique(
            ["rater", "rated"], maintain_order=True
        )

    taken = {name for pair in sure for name in pair}
    likely = {pair for pair in likely if taken.isdisjoint(pair)}
    taken |= {name for pair in likely for name in pair}
    likely |= {pair for pair in _same_initials(members) if taken.isdisjoint(pair)}
    if len(rows_of(sure | likely)) > len(raters) / 2:
        likely |= _left_over(members, raters - rated, rated - raters, sure | likely)
    if len(unsure := rows_of(likely)) and not {Assume.SELF_RATINGS, Assume.NO_SELF_RATINGS} & set(assumed):
        shown = listing(unsure.head(3).iter_rows(), lambda pair: f"{quoted(pair[0])} → {quoted(pair[2])}")
        raise Unclear(_question(_("Did these people rate themselves? %(pairs)s.") % {"pairs": shown}))
    if len(own := rows_of(sure | likely if Assume.SELF_RATINGS in assumed else sure)):
        table = table.with_columns(rated=_RATED).join(own, on=["rater", "rated"], how="left", maintain_order="left")
        table = table.with_columns(rater=pl.coalesce("member", "rater")).drop("rated", "member")
    if any(by_address) and table["author"].count() and not (sure or likely or raters & rated):
        if Assume.NO_SELF_RATINGS not in assumed and (size := _closed_group(members)):
            text = _(
                "The same %(count)s addresses rated the same %(count)s names, so each may have rated themselves, and "
                'nothing shows which rating that is. Add a column "Your name", or go on?'
            )
            go_on = _("Go on. Every rating counts, unless the site's roster shows that it is a self-rating.")
            raise Unclear(Question(text % {"count": size}, [Answer.assuming(go_on, Assume.NO_SELF_RATINGS)]))
        return table, [_("One side goes by address and the other by name, so only a roster can show self-ratings.")]
    return table, []


def _same_initials(members: pl.DataFrame) -> set[tuple[str, str]]:
    """As am311@uni.example and Ada Moss have. Many share them, so they tell only if unique or if most raters match."""
    letters = pl.col("rater").str.extract_groups(_INITIALS).struct
    pairs = members.select("rater", "member", initials=letters[0] + letters[1]).drop_nulls().unique()
    names = [name for name in members["member"].unique() if "@" not in name] if len(pairs) else []
    initials = {name: parts[0][0] + parts[-1][0] for name in names if len(parts := _name_parts(name)) > 1}
    found = [(rater, name) for rater, name, own in pairs.iter_rows() if initials.get(name) == own]
    matches, sharing = Counter(rater for rater, _name in found), Counter(initials.values())
    is_usual = len(matches) > pairs["rater"].n_unique() / 2
    return {
        (rater, name) for rater, name in found if matches[rater] == 1 and (is_usual or sharing[initials[name]] == 1)
    }


def _left_over(
    members: pl.DataFrame, raters: set[str], rated: set[str], matched: set[tuple[str, str]]
) -> set[tuple[str, str]]:
    """Where most rated themselves, so may will@uni.example have, if "Bill" is the one name left that he rated."""
    taken = {name for pair in matched for name in pair}
    left = members.filter(pl.col("rater").is_in(raters - taken), pl.col("member").is_in(rated - taken))
    return set(left.select("rater", "member").unique().filter(pl.col("rater").is_unique()).iter_rows())


def _closed_group(members: pl.DataFrame) -> int:
    """The size of a group in which as many raters as names all rated everyone, if most raters are in one. Else 0."""
    groups = members.group_by("rater").agg(pl.col("member").unique().sort()).group_by("member").len()
    closed = groups.filter(pl.col("len") == pl.col("member").list.len(), pl.col("len") > 2)["len"]
    return max(closed) if closed.sum() > groups["len"].sum() / 2 else 0


def _keys(person: str) -> tuple[set[str], set[str]]:
    """Either half of "Ada Moss (1042)" could stand for her, or for a namesake."""
    if both := re.match(_NAME_WITH_ID, person):
        return set(), {key for half in filter(None, both.groups()) for key in _keys(half)[0]}
    return ({person}, set()) if re.fullmatch(r"[A-Za-z]*[0-9]{3,}", person) else name_keys(person)


def _same_people(raters: set[str], rated: set[str], *, short: bool = False) -> set[tuple[str, str]]:
    in_full: dict[str, list[str]] = {}
    shortened: dict[str, list[str]] = {}
    for name in rated if raters else ():
        for index, keys in zip((in_full, shortened), _keys(name), strict=True):
            for key in keys:
                index.setdefault(key, []).append(name)
    found = set()
    for rater in raters if in_full or shortened else ():
        full, forms = _keys(rater)
        names = [in_full.get(key, []) for key in (full | forms if short else full)]
        names += [shortened.get(key, []) for key in full if short]
        found |= {(rater, name) for each in names for name in each[:5]}
    return found


def match_numbers(table: pl.DataFrame, assumed: Collection[Assume]) -> pl.DataFrame:
    """Rater 3 and submission 3 are one student only if raters and submissions are numbered from the same list."""
    equal = table.filter(pl.col("rater") == _RATED)
    equal = equal.filter(pl.col("rater").str.contains(SMALL_NUMBER))
    if equal.is_empty():
        return table
    raters, rated = table["rater"].drop_nulls().unique(), table.select(_RATED).to_series().drop_nulls().unique()
    shared = raters.is_in(rated.implode()).sum()
    are_alike = shared >= 2 / 3 * max(len(raters), len(rated))
    # Two separate lists would both start at 1, but hardly both at 1001.
    from_one = all((side.cast(pl.Int64, strict=False) < 10).any() for side in (raters, rated))
    has_authors = bool(equal["author"].count())
    if {Assume.SELF_RATINGS, Assume.NO_SELF_RATINGS} & set(assumed):
        is_own = Assume.SELF_RATINGS in assumed
    elif has_authors and not (
        from_one and len(raters) <= len(rated) / 2 and table["author"].equals(table["submission"])
    ):
        is_own = True
    elif not has_authors and are_alike != from_one:
        is_own = are_alike
    else:
        text = _("Is rater %(id)s the author of the work with the same number?") % {"id": quoted(equal["rater"][0])}
        raise Unclear(_question(text))
    if has_authors:
        return table if is_own else table.with_columns(rater="rater " + pl.col("rater"))
    return _named_after_author(table, equal["submission"]) if is_own else table


def _question(text: str) -> Question:
    answers = [
        Answer.assuming(_("Yes. Those are self-ratings, which do not count."), Assume.SELF_RATINGS),
        Answer.assuming(_("No. They are different people."), Assume.NO_SELF_RATINGS),
    ]
    return Question(text, answers)


def mark_own_work(table: pl.DataFrame) -> pl.DataFrame:
    """Makes a rater the `author` in every row about their own work."""
    if table["author"].count():
        work = ["assignment", "submission"]
        authors = table.select(*work, "author").drop_nulls().unique()
        authors = authors.select(*work, rater=split_authors(pl.col("author")), own=True).explode("rater").unique()
        table = table.join(authors, on=[*work, "rater"], how="left", maintain_order="left")
        table = table.with_columns(author=pl.when("own").then("rater").otherwise("author")).drop("own")
    own = table.filter(pl.col("submission") == pl.col("rater"), pl.col("author").is_null())["submission"]
    return _named_after_author(table, own.filter(~own.str.contains(SMALL_NUMBER)))


def _named_after_author(table: pl.DataFrame, submissions: pl.Series) -> pl.DataFrame:
    if submissions.is_empty():
        return table
    named = pl.when(pl.col("submission").is_in(submissions.implode())).then("submission")
    return table.with_columns(author=pl.coalesce("author", named))
