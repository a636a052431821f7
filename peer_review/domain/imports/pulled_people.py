"""Who a pull's people are here. That goes by the platform's user id, whatever else about them has changed."""

from collections import Counter

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from consensus_grading.files.ids import EMAIL
from peer_review.clients.lms import PeerReview, Pulled
from peer_review.db.bulk import read_frame
from peer_review.domain.imports.rosters import remember_ids
from peer_review.domain.people.members import enrol_students, find_people, resolve_people
from peer_review.domain.ratings.erased import erased_people, erased_work
from peer_review.models import Actor, Assignment, Course, OutsideId


class NewDetails(Struct):
    """Someone's name or email address, as it is here and as the platform has it."""

    person: str
    was: str
    now: str


def without_erased(assignment: Assignment, pulled: Pulled, source: str) -> tuple[Pulled, dict[str, int]]:
    """The pull without the names and words of people who were erased here, and the bare key of each such user."""
    course, numbers = assignment.course, {one.id: one.user for one in pulled.people if one.id}
    by_user, absent = erased_people(course, _users(pulled), source)
    by_number, unenrolled = erased_people(course, numbers, "")
    bare = {numbers[id_]: max(by_number[id_]) for id_ in unenrolled} | {user: max(by_user[user]) for user in absent}
    for id_ in find_people(course, (id_ for id_, user in numbers.items() if user in bare)):
        del bare[numbers[id_]]  # A roster has enrolled them again.
    renamed, _nobodys = erased_work(assignment, pulled.authors)
    authors = {work: [user for user in users if user not in bare] for work, users in pulled.authors.items()}
    theirs = {work for work, users in pulled.authors.items() if not authors[work] and (users or work in renamed)}
    reviews = [
        PeerReview(
            renamed.get(one.submission, one.submission),
            one.user,
            one.scores,
            {} if one.user in bare or one.submission in theirs else one.comments,
        )
        for one in pulled.reviews
        # Without its author, a rating of their own work would pass for a classmate's.
        if not (one.user in bare and one.user in pulled.authors[one.submission])
    ]
    people = [one for one in pulled.people if one.user not in bare]
    authors = {renamed.get(work, work): users for work, users in authors.items()}
    return replace(pulled, people=people, authors=authors, reviews=reviews), bare


def admit_people(
    course: Course, pulled: Pulled, source: str, bare: dict[str, int], *, by: Actor
) -> tuple[dict[str, int], int, list[NewDetails]]:
    """Enrol the listed students. Returns every user's Rater key, how many are new, and what changed of the others."""
    ids = {user: id_ for user, id_ in _own_ids(course, pulled, source).items() if user not in bare}
    rows = [(ids[one.user], one.name and one.name[:200], one.email) for one in pulled.people]
    roster = pl.DataFrame(rows, dict.fromkeys(("id", "name", "email"), pl.String), orient="row")
    # Nobody here can mend an address on the platform, so a bad one is left out.
    email = pl.when(pl.col("email").str.contains(EMAIL)).then("email")
    before = _details(course)
    enrolment = enrol_students(course, roster.with_columns(email=email), by=by)
    # Those who have left the platform's course are not enrolled, but their reviews and their work still count.
    keys = resolve_people(course, ids.values())
    remember_ids(course, pl.DataFrame({"id": list(ids.values()), "user": list(ids)}), "user", source)
    return {user: keys[id_] for user, id_ in ids.items()} | bare, enrolment.added, _changed(before, _details(course))


def _details(course: Course) -> dict[int, tuple[str, str, str]]:
    """Someone who was only an id in the ratings is a new student, and has nothing to lose."""
    people = course.raters.exclude(enrolled=False, name="", email="").order_by("sort_name", "pk")
    return {row[0]: row[1:] for row in people.values_list("pk", "external_id", "name", "email")}


def _changed(before: dict[int, tuple[str, str, str]], after: dict[int, tuple[str, str, str]]) -> list[NewDetails]:
    """What replaces something comes first, since it may undo a correction that was made here."""
    found = [
        NewDetails(name or id_, was, now)
        for key, (id_, name, email) in before.items()
        if key in after
        for was, now in zip((name, email), after[key][1:], strict=True)
        if was != now
    ]
    return sorted(found, key=lambda each: not each.was)


def _own_ids(course: Course, pulled: Pulled, source: str) -> dict[str, str]:
    """People keep the id of their first pull. Someone new never takes one that is another user's, as Moodle allows."""
    known = read_frame(
        OutsideId.objects.filter(course=course, source=source),
        user=("value", pl.String),
        id=("rater__external_id", pl.String),
        key=("rater_id", pl.Int64),
    )
    first, taken = dict(known.select("user", "id").iter_rows()), set(known["key"])
    offered = {one.user: one.id for one in pulled.people if one.id and one.user not in first}
    owners, uses = find_people(course, offered.values()), Counter(offered.values())
    free = {user: id_ for user, id_ in offered.items() if uses[id_] == 1 and owners.get(id_) not in taken}
    return {user: first.get(user) or free.get(user) or f"{source}-{user}" for user in _users(pulled)}


def _users(pulled: Pulled) -> list[str]:
    authors = (user for users in pulled.authors.values() for user in users)
    return [*(one.user for one in pulled.people), *authors, *(review.user for review in pulled.reviews)]
