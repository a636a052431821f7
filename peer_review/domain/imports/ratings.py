"""From a file's ratings, still as text, to the assignments that they belong to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl
from django.db import transaction
from django.utils.translation import gettext as _

import consensus_grading as library
from consensus_grading.errors import InputError
from consensus_grading.files.headings import simplified
from consensus_grading.files.ids import split_authors
from consensus_grading.files.options import Assume
from consensus_grading.files.problems import Problems, listing, quoted
from consensus_grading.files.questions import Answer, Question, Unclear
from consensus_grading.files.ratings import RatingsFile, RawRatings, check_ratings
from consensus_grading.files.reshaping import UNKNOWN_RATER
from consensus_grading.files.summary import summary
from peer_review.db.locks import lock_course
from peer_review.domain.assignments.editing import single_score
from peer_review.domain.assignments.imported_rubrics import create_for_import, take_rubric
from peer_review.domain.imports.rosters import students_named
from peer_review.domain.people.members import find_people
from peer_review.domain.ratings.batches import add_staff_grades
from peer_review.domain.ratings.intake import Intake, add_ratings
from peer_review.models import Actor, Assignment, Course, Criterion

MAX_ASSIGNMENTS = 200
MAX_STAFF_GRADES = 5_000


@dataclass(frozen=True)
class Target:
    """One of a file's assignments, and where it will go."""

    name: str  # In the file. "" if it has no such column.
    title: str
    criteria: Sequence[str]  # In the file.
    assignment: Assignment | None  # None for one that the import creates.
    takes_rubric: bool = False  # The assignment exists, and the file's criteria replace its one score.

    @property
    def needs_scale(self) -> bool:
        return self.assignment is None or self.takes_rubric


@dataclass(frozen=True)
class Imported:
    assignments: list[Assignment]
    intakes: list[Intake]
    notes: Sequence[str]
    understood: str = ""  # What a file was read as, in one sentence.

    @property
    def summary(self) -> str:
        counts = {name: sum(getattr(each, name) for each in self.intakes) for name in Intake.__dataclass_fields__}
        left_out = [_("Reviews that were retracted, and stay so: %(retracted)s.")] if counts["retracted"] else []
        if any(count for name, count in counts.items() if name not in ("unchanged", "retracted")):
            done = _("Imported. New scores: %(added)s. Corrected: %(corrected)s. Already here: %(unchanged)s.")
        else:
            done = _("All of this was already here. Nothing changed.")
        return " ".join([done, *left_out]) % counts


def find_targets(course: Course, raw: RawRatings, *, title: str = "", into: Assignment | None = None) -> list[Target]:
    """An assignment is found by its id or its title. `title` serves a file that names none."""
    criteria = raw.criteria
    if not criteria:
        raise InputError(_("The file has no scores."))
    if len(criteria) > MAX_ASSIGNMENTS:
        raise InputError(
            _("The file has more than %(most)s assignments. Check its columns.") % {"most": MAX_ASSIGNMENTS}
        )
    if "" in criteria and len(criteria) > 1:
        problems = Problems()
        problems.add(raw.table.filter(assignment="")["row"], _("the assignment is blank."))
        problems.raise_if_any()
    stored = list(course.assignments.order_by("pk").prefetch_related("criteria"))
    known = {each.title.casefold(): each for each in stored} | {each.external_id.casefold(): each for each in stored}
    targets = [
        Target(name, name or title, names, known.get((name or title).casefold())) for name, names in criteria.items()
    ]
    if into is None:
        return targets
    names = {simplified(into.title), simplified(into.external_id)}
    own = [t for t in targets if t.assignment == into or (t.assignment is None and simplified(t.name) in {"", *names})]
    own = own or [target for target in targets if target.name.casefold() == into.title.casefold()]
    if not own and (len(targets) > 1 or targets[0].assignment):
        message = _("The file's ratings are for %(names)s, not for this assignment. Upload it on the course's page.")
        raise InputError(message % {"names": listing(criteria)})
    if not own and Assume.THIS_ASSIGNMENT not in raw.options.assumed:
        facts = {"theirs": quoted(targets[0].name), "ours": quoted(into.title)}
        text = _("The file's ratings are for %(theirs)s. Is that %(ours)s? If not, upload it on the course's page.")
        answer = Answer.assuming(_("Yes. They belong in %(ours)s.") % facts, Assume.THIS_ASSIGNMENT)
        raise Unclear(Question(text % facts, [answer]))
    return [replace((own or targets)[0], title=into.title, assignment=into)]


def with_level_points(raw: RawRatings, targets: Sequence[Target]) -> RawRatings:
    """Only the targets' rows, with the labels of their rubrics' levels turned into points."""
    table, notes = raw.table, raw.notes
    if len(targets) < len(raw.criteria):
        table = table.filter(pl.col("assignment").is_in([target.name for target in targets]))
        notes = (*notes, _("The rows for other assignments were left out."))
    levels = [
        (target.name, name, level["label"].lower(), str(level["points"]))
        for target in targets
        for key, criterion in _stored_criteria(target).items()
        for name in target.criteria
        if simplified(name) == simplified(key) or len(target.criteria) == len(_stored_criteria(target)) == 1
        for level in criterion.levels
        if level["label"] and not level["label"].replace(".", "").isdigit()
    ]
    if levels:
        keys = ["assignment", "criterion", "label"]
        points = pl.DataFrame(levels, [*keys, "points"], orient="row").unique(keys, keep="none")
        table = table.with_columns(label=pl.col("score").str.to_lowercase())
        table = table.join(points, on=keys, how="left", maintain_order="left")
        table = table.with_columns(score=pl.coalesce("points", "score")).drop("label", "points")
    return raw if table is raw.table else replace(raw, table=table, notes=notes)


def _stored_criteria(target: Target) -> dict[str, Criterion]:
    """By the name that the file uses: a criterion's key, or else its title."""
    if target.assignment is None or target.takes_rubric:
        return {}
    criteria = [each for each in target.assignment.criteria.all() if each.takes_score]
    in_file = set(map(simplified, target.criteria))
    named = {each.key if simplified(each.key) in in_file else each.title: each for each in criteria}
    return named if len(named) == len(criteria) else {each.key: each for each in criteria}


def _stored_rubric(target: Target) -> library.Rubric:
    criteria = _stored_criteria(target).items()
    return library.Rubric(tuple(library.Criterion(name, c.low, c.high, c.weight, c.by_staff) for name, c in criteria))


def unsaved_criteria(rubric: library.Rubric) -> list[Criterion]:
    if not rubric.criteria[0].name:
        return single_score(rubric.criteria[0].low, rubric.criteria[0].high)
    return [Criterion(key=c.name, title=c.name, low=c.low, high=c.high, weight=c.weight) for c in rubric.criteria]


def checked_for(
    raw: RawRatings, targets: Sequence[Target], new_rubrics: Mapping[str, library.Rubric], *, staff: bool = False
) -> RatingsFile:
    if any(target.needs_scale and target.name not in new_rubrics for target in targets):
        raise InputError(_("The course's assignments have changed since the preview. Look at it again."))
    rubrics = {t.name: new_rubrics[t.name] if t.needs_scale else _stored_rubric(t) for t in targets}
    return check_ratings(with_level_points(raw, targets), rubrics, staff=staff)


def import_ratings(
    course: Course,
    raw: RawRatings,
    targets: Sequence[Target],
    new_rubrics: Mapping[str, library.Rubric],
    *,
    by: Actor,
    comments_for_authors: bool = False,
) -> Imported:
    """All or nothing. `new_rubrics` are for the targets that need a scale, by their name in the file."""
    checked = checked_for(raw, targets, new_rubrics)
    parts = with_known_people(course, _one_author_per_row(checked.table)).partition_by("assignment", as_dict=True)
    assignments, intakes = [], []
    with transaction.atomic():
        lock_course(course.pk)
        for target in targets:
            assignment = target.assignment or create_for_import(
                course, target.title, unsaved_criteria(new_rubrics[target.name]), by=by, external_id=target.title
            )
            if target.takes_rubric:
                take_rubric(assignment, unsaved_criteria(new_rubrics[target.name]), by=by)
            stored = replace(target, assignment=assignment, takes_rubric=False)
            table = _under_stored_names(parts[target.name,], stored)
            intakes.append(add_ratings(assignment, table, by=by, comments_for_authors=comments_for_authors))
            assignments.append(assignment)
    return Imported(assignments, intakes, checked.notes, summary(checked))


def _under_stored_names(table: pl.DataFrame, target: Target) -> pl.DataFrame:
    """Gives each criterion its key. Comments on a criterion that the rubric lacks join those on the whole review."""
    assert target.assignment is not None
    criteria = list(target.assignment.criteria.all())
    keys = {simplified(name): each.key for each in criteria for name in (each.title, each.key)}
    exact = {name: each.key for name, each in _stored_criteria(target).items()}
    key_of = {name: exact.get(name) or keys.get(simplified(name), "") for name in table["criterion"].unique()}
    table = table.with_columns(pl.col("criterion").replace(key_of))
    if "" in key_of.values() and len(key_of) > 1:
        is_general = (pl.col("criterion") == "") if len(criteria) > 1 else pl.lit(True)
        joined = pl.col("comment").filter(is_general).drop_nulls().unique(maintain_order=True).str.join("\n\n")
        table = table.with_columns(
            comment=pl.when(is_general).then(joined.over("submission", "rater")).otherwise("comment")
        )
    if not target.name and table["rater"][0].startswith(UNKNOWN_RATER):  # Or they would be next week's reviewers too.
        table = table.with_columns(pl.col("rater") + f" in {target.assignment.pk}")
    return table


def _one_author_per_row(table: pl.DataFrame) -> pl.DataFrame:
    """Each further author of group work gets a row of their own, without a score."""
    is_group = pl.col("author").str.contains(";", literal=True)
    if not table.select(is_group.any()).item():
        return table
    others = table.filter(is_group).unique(["assignment", "submission", "author"], maintain_order=True)
    others = others.with_columns(author=split_authors(pl.col("author")), score=None, comment=None).explode("author")
    table = table.with_columns(author=pl.when(~is_group).then("author"))
    return pl.concat([table, others], how="vertical_relaxed")


def with_known_people(course: Course, table: pl.DataFrame) -> pl.DataFrame:
    """A form often knows students only by name."""
    people = [name for name in ("rater", "author") if name in table.columns]
    ids = pl.concat([table[name] for name in people]).drop_nulls()
    names = ids.filter(ids.str.contains(" ", literal=True)).unique()
    names = names.filter(~names.is_in(list(find_people(course, names))))
    found = students_named(course, names)
    return table.with_columns(pl.col(people).replace(found["name"], found["id"]))


def import_staff_grades(raw: RawRatings, target: Target, *, by: Actor) -> tuple[int, Sequence[str]]:
    """Records them as spot checks, all or none. Returns their number, and notes. Several markers are averaged."""
    assignment, criteria = target.assignment, _stored_criteria(target)
    assert assignment is not None
    checked = checked_for(raw, [target], {}, staff=True)
    table = checked.table.drop_nulls("score")
    if table["submission"].n_unique() > MAX_STAFF_GRADES:
        raise InputError(_("One file can hold staff grades for %(most)s submissions.") % {"most": MAX_STAFF_GRADES})
    keys = {name: criterion.key for name, criterion in criteria.items()}
    is_whole = (pl.col("criterion") == "").all().over("submission")
    parts = [table.filter(~is_whole).with_columns(pl.col("criterion").replace(keys))]
    # A whole grade earns the same share of every criterion.
    share = (pl.col("score") - assignment.low) / (assignment.high - assignment.low)
    parts += [
        table.filter(is_whole).with_columns(
            criterion=pl.lit(c.key), score=(c.low + share * (c.high - c.low)).clip(c.low, c.high)
        )
        for c in criteria.values()
    ]
    return add_staff_grades(assignment, pl.concat(parts), by=by), checked.notes
