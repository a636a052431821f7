"""Submissions, retractions and staff grades in bulk, by the caller's own ids. Each is all or nothing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl
from django.db import transaction
from django.utils.translation import gettext as _

from consensus_grading.files.problems import Problems, quoted
from peer_review.db.bulk import read_matching, write_frame
from peer_review.db.locks import lock_assignment, lock_course
from peer_review.domain import audit
from peer_review.domain.assignments.gaps import staff_criteria
from peer_review.domain.grades.lateness import MOMENT
from peer_review.domain.grading.runs import ratings_changed
from peer_review.domain.people.members import find_people, resolve_people
from peer_review.domain.ratings.authors import add_authors, announce_authors, authorships_of, mark_changed, set_authors
from peer_review.domain.ratings.erased import works_without_erased
from peer_review.domain.ratings.import_history import record_import
from peer_review.domain.ratings.intake import checked_rows, resolve_submissions
from peer_review.domain.ratings.reviews import is_whole, spot_check, void_review
from peer_review.models import Actor, Assignment, AuditEntry, Criterion, Review, Submission

DETAILS: dict[str, Any] = {"attempt": pl.Int64, "text": pl.String, "link": pl.String, "handed_in_at": MOMENT}


@transaction.atomic
def store_submissions(assignment: Assignment, works: Sequence[Mapping[str, Any]], *, by: Actor) -> int:
    """Each has a `submission` id, and perhaps `authors`, `attempt`, `text`, `link` and `handed_in_at`.

    What is left out stays.
    """
    lock_course(assignment.course_id)
    lock_assignment(assignment)
    merged: dict[str, dict[str, Any]] = {}
    for work in works_without_erased(assignment, works):
        merged.setdefault(work["submission"], {}).update(work)
    keys = resolve_submissions(assignment, merged)
    for name, kind in DETAILS.items():
        given = [(id_, work[name]) for id_, work in merged.items() if name in work]
        table = pl.DataFrame(given, {"external_id": pl.String, name: kind}, orient="row")
        stored = read_matching(
            assignment.submissions.all(),
            "external_id",
            table["external_id"],
            external_id=("external_id", pl.String),
            **{name: (name, kind)},
        )
        changed = table.join(stored, on=table.columns, how="anti")
        write_frame(Submission, changed, update_on=["assignment_id", "external_id"], assignment_id=assignment.pk)
        if name in ("attempt", "handed_in_at") and changed.height:
            moved = pl.Series([keys[id_] for id_ in changed["external_id"]])
            mark_changed(moved)
            announce_authors(authorships_of(moved)["rater_id"], assignment)
    _store_authors(assignment, {keys[id_]: work["authors"] for id_, work in merged.items() if "authors" in work}, by)
    return len(merged)


def _store_authors(assignment: Assignment, authors: Mapping[int, Sequence[str]], by: Actor) -> None:
    people = resolve_people(assignment.course, (id_ for ids in authors.values() for id_ in ids))
    wanted = {work: {people[id_] for id_ in ids} for work, ids in authors.items()}
    wrong = {work for work, person in authorships_of(wanted).iter_rows() if person not in wanted[work]}
    for submission in assignment.submissions.filter(pk__in=wrong).defer("text"):
        set_authors(submission, wanted[submission.pk], by=by)
    add_authors(assignment, ((work, person) for work, keys in wanted.items() for person in keys), by=by)


@transaction.atomic
def retract_reviews(assignment: Assignment, pairs: Sequence[tuple[str, str]], *, by: Actor) -> int:
    """Withdraw each (submission, rater) review that exists, and return how many did.

    A review that staff excluded stays excluded: withdrawing it would let its rater send it again and be counted.
    """
    lock_assignment(assignment)
    people = find_people(assignment.course, (rater for _work, rater in pairs))
    ids, columns = {work for work, _rater in pairs}, {"id": ("external_id", pl.String), "key": ("pk", pl.Int64)}
    works = dict(read_matching(assignment.submissions.all(), "external_id", ids, **columns).iter_rows())
    keys = dict.fromkeys(("submission_id", "rater_id"), pl.Int64)
    wanted = pl.DataFrame([(works.get(work), people.get(rater)) for work, rater in pairs], keys, orient="row")
    found = read_matching(
        Review.objects.filter(state=Review.State.SUBMITTED).exclude(kind=Review.Kind.SPOT_CHECK),
        "submission_id",
        works.values(),
        key=("pk", pl.Int64),
        **{name: (name, kind) for name, kind in keys.items()},
    ).join(wanted, on=list(keys), how="semi")
    if found.height:
        Review.objects.filter(pk__in=found["key"].to_list()).update(state=Review.State.VOID)
        write_frame(
            AuditEntry,
            found.select("submission_id", details=pl.struct(review="key").struct.json_encode()),
            course_id=assignment.course_id,
            assignment_id=assignment.pk,
            action="void_review",
            actor_kind=by.kind,
            actor_key=by.key,
        )
        audit.record("retract_reviews", assignment, by, count=found.height)
        ratings_changed(assignment, more_may_come=by.kind == "token")
    return found.height


@transaction.atomic
def add_staff_grades(assignment: Assignment, table: pl.DataFrame, *, by: Actor) -> int:
    """Store a table of `submission`, `score` and perhaps `criterion`, `rater` and `row`, and count its submissions.

    Several markers of one submission are averaged. Of a named `rater`'s scores, the last counts.
    """
    lock_assignment(assignment)
    rubric = assignment.criteria.in_bulk()
    rows = checked_rows(assignment, table, required=("submission",)).drop_nulls("score")
    rows = rows.filter(pl.col("rater").is_null() | pl.struct("submission", "criterion_id", "rater").is_last_distinct())
    work = _graded_work(assignment, rows["submission"].unique())
    problems = _unknown_work(rows, work)
    by_staff, partial = staff_criteria(assignment), []
    for keys, lines in rows.group_by("submission").agg("criterion_id", "row").drop("submission").iter_rows():
        if not is_whole([rubric[key] for key in keys], rubric.values(), by_staff):
            partial += lines
    problems.add(partial, _("a staff grade needs a score for every criterion."))
    problems.raise_if_any()
    # A mean of equal scores can come out a hair beyond them.
    mean = pl.col("score").mean().clip(pl.col("score").min(), pl.col("score").max())
    scores: dict[str, dict[Criterion, float]] = {}
    for id_, criterion, score in rows.group_by("submission", "criterion_id", maintain_order=True).agg(mean).iter_rows():
        scores.setdefault(id_, {})[rubric[criterion]] = score
    checks = assignment.reviews.filter(kind=Review.Kind.SPOT_CHECK, submission__in=work.values())
    before = set(checks.exclude(state=Review.State.VOID).values_list("pk", flat=True))
    after = {spot_check(work[id_], given, by=by, adding=True).pk for id_, given in scores.items()}
    if new := after - before:
        voided = list(before - after)
        entry = audit.record("add_staff_grades", assignment, by, added=len(new) - len(voided), corrected=len(voided))
        named = [each.pk for each in work.values()]
        record_import(assignment, entry, of_staff_grades=True, named=named, reviews=list(new), voided=voided)
    return len(scores)


@transaction.atomic
def retract_staff_grades(assignment: Assignment, ids: Sequence[str], *, by: Actor) -> int:
    """Withdraw these submissions' staff grades, and return how many had one."""
    lock_assignment(assignment)
    work = _graded_work(assignment, ids)
    _unknown_work(pl.Series("submission", ids, pl.String).to_frame().with_row_index("row", 1), work).raise_if_any()
    given = assignment.reviews.filter(kind=Review.Kind.SPOT_CHECK, submission__in=work.values())
    reviews = list(given.exclude(state=Review.State.VOID))
    for review in reviews:
        void_review(review, by=by)
    return len(reviews)


def _graded_work(assignment: Assignment, ids: Iterable[str]) -> dict[str, Submission]:
    found = assignment.submissions.filter(external_id__in=list(ids), is_sample=False).defer("text")
    return {each.external_id: each for each in found}


def _unknown_work(rows: pl.DataFrame, work: Mapping[str, Submission]) -> Problems:
    """A mistyped id must not become a submission of its own, with a grade ready to release."""
    problems, message = Problems(), _("this assignment has no submission %(id)s.")
    unknown = rows.filter(~pl.col("submission").is_in(list(work)))
    problems.add_each(unknown.select("submission", "row"), lambda id_: message % {"id": quoted(id_)})
    return problems
