"""Ratings that name an erased person. Their source may send them again, and they must count once and name nobody."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl
from django.conf import settings
from django.utils.crypto import salted_hmac

from consensus_grading.files.ids import comparable
from peer_review.domain.imports.rosters import students_named
from peer_review.domain.people.members import find_people
from peer_review.models import Assignment, Course, Rater, Review, Submission
from peer_review.models.privacy import ErasedId

# The source under which a full name is remembered, since a form often knows students only by name.
BY_NAME = "name"


def _digest(course_id: int, source: str, id_: str, secret: str | None = None) -> str:
    # As in `find_people`, an address is the same in any letter case.
    named = repr((course_id, source, id_.lower() if "@" in id_ else id_))
    return salted_hmac("peer_review.erased", named, secret, algorithm="sha256").hexdigest()


def _spellings(names: Sequence[str]) -> dict[str, str]:
    spelled = pl.select(comparable(pl.lit(pl.Series(names, dtype=pl.String)))).to_series()
    return dict(zip(names, spelled, strict=True))


def remember_person(person: Rater) -> None:
    ids = {("", person.external_id), *person.outside_ids.values_list("source", "value")}
    if person.email and find_people(person.course, [person.email]).get(person.email) == person.pk:
        ids.add(("", person.email))
    if person.external_id in students_named(person.course, pl.Series([person.name]))["id"]:
        ids.add((BY_NAME, _spellings([person.name])[person.name]))
    ErasedId.objects.bulk_create(
        ErasedId(course_id=person.course_id, digest=_digest(person.course_id, *each), rater=person) for each in ids
    )


def remember_work(course: Course, submission: Submission) -> None:
    ErasedId.objects.create(course=course, digest=_digest(course.pk, "", submission.external_id), submission=submission)


def _recognised(
    course_id: int, source: str, ids: Iterable[str], stored: Iterable[tuple[str, Any]]
) -> dict[str, list[Any]]:
    """What is stored under the digest of each id. Someone who came back may have been erased twice."""
    by_digest: dict[str, list[Any]] = {}
    for digest, value in stored:
        by_digest.setdefault(digest, []).append(value)
    found: dict[str, list[Any]] = {}
    for id_ in set(ids) if by_digest else ():
        for secret in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS):
            if values := by_digest.get(_digest(course_id, source, id_, secret)):
                found.setdefault(id_, []).extend(values)
    return found


def erased_people(course: Course, ids: Iterable[str], source: str) -> tuple[dict[str, list[int]], set[str]]:
    """The bare keys behind these ids, and the ids that no roster has enrolled again since."""
    stored = ErasedId.objects.filter(course=course, rater__isnull=False).values_list("digest", "rater")
    wanted = set(ids)
    names = _spellings([id_ for id_ in wanted if " " in id_ and not source])
    named = _recognised(course.pk, BY_NAME, names.values(), stored)
    erased = {id_: named[name] for id_, name in names.items() if name in named}
    erased |= _recognised(course.pk, source, wanted, stored)
    return erased, erased.keys() - find_people(course, erased, source).keys() if erased else set()


def erased_work(assignment: Assignment, ids: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """The id that each renamed submission has now, and those of them that are left without an author."""
    ours = ErasedId.objects.filter(course=assignment.course_id, submission__assignment=assignment)
    found = _recognised(assignment.course_id, "", ids, ours.values_list("digest", "submission__external_id"))
    nobodys = ours.filter(submission__authorships=None).values_list("submission__external_id", flat=True)
    return {id_: now[0] for id_, now in found.items()}, list(nobodys) if found else []


def without_erased(assignment: Assignment, rows: pl.DataFrame, source: str) -> pl.DataFrame:
    """Where an erased person is the `rater`, their bare key is in `erased_rater` instead. Their comments are gone."""
    course, rater, author = assignment.course, pl.col("rater"), pl.col("author")
    rows = rows.with_columns(erased_rater=pl.lit(None, pl.Int64))
    if not ErasedId.objects.filter(course=course).exists():
        return rows
    renamed, nobodys = erased_work(assignment, rows["submission"].unique())
    rows = rows.with_columns(pl.col("submission").replace(renamed))
    erased, gone = erased_people(course, pl.concat([rows["rater"], rows["author"].drop_nulls()]).unique(), source)
    theirs = Review.objects.filter(assignment=assignment, rater__in=[key for keys in erased.values() for key in keys])
    reviewed = set(theirs.values_list("submission__external_id", "rater"))

    def bare_key(work: str, id_: str) -> int | None:
        """Someone who was enrolled again writes new reviews as their new self."""
        earlier = next((key for key in erased[id_] if (work, key) in reviewed), None)
        return earlier or (max(erased[id_]) if id_ in gone else None)

    pair = {"submission": pl.String, "rater": pl.String}
    pairs = rows.filter(rater.is_in(list(erased))).select(*pair).unique().rows()
    keys = pl.DataFrame([(*each, bare_key(*each)) for each in pairs], pair | {"erased_rater": pl.Int64}, orient="row")
    rows = rows.drop("erased_rater").join(keys, list(pair), "left", maintain_order="left")
    # Without its author, a rating of their own work would pass for a classmate's.
    own = rows.filter(author.is_in(list(gone))).select("submission", rater=author)
    rows = rows.join(own, list(pair), "anti", maintain_order="left")
    is_named, about_them = pl.col("erased_rater").is_null(), pl.col("submission").is_in(nobodys)
    return rows.with_columns(
        rater=pl.when(is_named).then(rater),
        author=pl.when(~author.is_in(list(gone))).then(author),
        comment=pl.when(is_named & ~about_them).then("comment"),
    )


def works_without_erased(assignment: Assignment, works: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Submissions in bulk, without erased authors, and without the work that was theirs alone."""
    renamed, nobodys = erased_work(assignment, (work["submission"] for work in works))
    _keys, gone = erased_people(assignment.course, (id_ for work in works for id_ in work.get("authors", ())), "")
    kept: list[Mapping[str, Any]] = []
    for work in works:
        now = {**work, "submission": renamed.get(work["submission"], work["submission"])}
        if "authors" in work:
            now["authors"] = [id_ for id_ in work["authors"] if id_ not in gone]
        if now.get("authors") or not (work.get("authors") or now["submission"] in nobodys):
            kept.append(now)
    return kept
