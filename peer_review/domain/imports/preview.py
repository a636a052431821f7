"""What an import would do, worked out without storing anything. The upload page and the API both start here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl
from django.utils.translation import gettext as _

from consensus_grading import Rubric, Scale
from consensus_grading.files.ids import split_authors
from consensus_grading.files.options import Expected, ReadOptions
from consensus_grading.files.problems import listing, quoted
from consensus_grading.files.questions import Advice, Question, tried_answers
from consensus_grading.files.ratings import RatingsFile, RawRatings, arrange_ratings, last_of_repeats
from consensus_grading.files.scores import ScoreReader
from consensus_grading.files.sheet import Sheet
from consensus_grading.files.summary import summary
from peer_review.db.bulk import read_frame
from peer_review.domain.assignments.imported_rubrics import awaits_rubric
from peer_review.domain.imports.ratings import Target, checked_for, find_targets, with_known_people, with_level_points
from peer_review.domain.people.members import find_people
from peer_review.models import Assignment, Authorship, Course


@dataclass(frozen=True)
class Destination:
    course: Course
    assignment: Assignment | None = None
    title: str = ""  # For a new assignment, where the file names none.
    staff: bool = False
    keeps_rubric: bool = False  # Even where the assignment is blank.

    @property
    def expected(self) -> Expected:
        criteria = self.assignment.criteria.all() if self.assignment else ()
        scales = {each: Scale(each.low, each.high) for each in criteria if each.takes_score}
        if len(scales) == 1:
            return Expected(scale=next(iter(scales.values())), staff=self.staff)
        # A criterion's key and title are two names for it.
        return Expected(
            {name: scale for each, scale in scales.items() for name in (each.key, each.title)}, staff=self.staff
        )

    def arrange(self, sheet: Sheet, options: ReadOptions) -> tuple[RawRatings, list[Target]]:
        raw = arrange_ratings(sheet, options, self.expected)
        targets = find_targets(self.course, raw, title=self.title, into=self.assignment)
        return raw, [replace(target, takes_rubric=self._takes_rubric(target)) for target in targets]

    def _takes_rubric(self, target: Target) -> bool:
        if target.assignment is None or self.staff or self.keeps_rubric or sum(map(bool, target.criteria)) < 2:
            return False
        return awaits_rubric(target.assignment)

    def advice(self, question: Question, sheet: Sheet, options: ReadOptions, *, asks_labels: bool) -> list[Advice]:
        def read(chosen: ReadOptions) -> str:
            return summary(understood(*self.arrange(sheet, chosen), {}, staff=self.staff, asks_labels=asks_labels))

        return tried_answers(question, lambda choices: read(options.choosing(choices)), len(sheet.rows))


def understood(
    raw: RawRatings, targets: Sequence[Target], new_rubrics: Mapping[str, Rubric], *, staff: bool, asks_labels: bool
) -> RatingsFile:
    """The checked ratings. While a scale or a label's points are still to be given, they are read but not checked."""
    ours, reader = with_level_points(raw, targets), ScoreReader(raw.options.labels)
    has_scales = all(target.name in new_rubrics for target in targets if target.needs_scale)
    if has_scales and not (asks_labels and reader.unknown_labels(ours.table["score"])):
        return checked_for(raw, targets, new_rubrics, staff=staff)
    table, repeats = last_of_repeats(ours.table, raw.options)
    return RatingsFile(table.with_columns(reader.numbers(table["score"])), {}, (*ours.notes, *repeats), raw.rated)


def authorship_warnings(course: Course, table: pl.DataFrame, targets: Sequence[Target]) -> Iterator[str]:
    """Either of these can change which grade a student gets."""
    named = table.select("assignment", "submission", "author").drop_nulls().unique(maintain_order=True)
    if named.is_empty():
        return
    named = with_known_people(course, named.with_columns(author=split_authors(pl.col("author"))).explode("author"))
    keys = find_people(course, named["author"].drop_nulls().unique())
    person = pl.col("author").replace_strict(keys, default=None, return_dtype=pl.String)
    named = named.with_columns(person=pl.coalesce(person, "new " + pl.col("author"))).drop_nulls()
    for target in targets:
        stored = read_frame(
            Authorship.objects.filter(submission__assignment=target.assignment or 0),
            submission=("submission__external_id", pl.String),
            person=("rater_id", pl.Int64),
        ).cast(pl.String)
        given = named.filter(assignment=target.name).unique(["submission", "person"], maintain_order=True)
        new = given.join(stored, on=stored.columns, how="anti", maintain_order="left")
        busy = pl.concat([stored["person"], new["person"]])
        second = new.filter(pl.col("person").is_in(busy.filter(busy.is_duplicated()).implode()))
        if len(second):
            message = _("This gives a student a second submission in %(assignment)s: %(names)s.")
            yield message % {
                "assignment": quoted(target.title),
                "names": listing(second["author"].unique(maintain_order=True)),
            }
        if len(changed := new.join(stored, on="submission", how="semi", maintain_order="left")):
            pairs = changed.select("submission", "author").iter_rows()
            message = _("This adds an author to work in %(assignment)s that already has one: %(pairs)s.")
            yield message % {
                "assignment": quoted(target.title),
                "pairs": listing(pairs, lambda pair: f"{quoted(pair[0])} ({pair[1][:60]})"),
            }
