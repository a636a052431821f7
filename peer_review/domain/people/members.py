"""Finding people by the ids that other systems use, and enrolling them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from consensus_grading.files.ids import EMAIL
from peer_review.db.bulk import in_parts, read_matching, write_frame
from peer_review.db.locks import lock_course, lock_everything
from peer_review.domain import audit
from peer_review.domain.grades.merging import announce_merge, merge_grades
from peer_review.domain.grading.runs import evidence_changed
from peer_review.domain.people.names import name_people, write_people
from peer_review.domain.ratings.authors import announce_authors, separate_self_ratings
from peer_review.domain.ratings.reviews import void_review
from peer_review.domain.validation import validate
from peer_review.errors import Refused
from peer_review.models import SYSTEM, Actor, AuditEntry, Course, OutsideId, Rater, Review, Role
from peer_review.models.base import ID_LENGTH, relations_to
from peer_review.models.mail import Notice
from peer_review.signals import person_changed

ROSTER_DETAILS = ("name", "email", "section", "team")


def _keys(rows: QuerySet[Any], field: str, values: Iterable[str], key: str) -> pl.DataFrame:
    return read_matching(rows, field, values, id=(field, pl.String), key=(key, pl.Int64))


def find_people(course: Course, ids: Iterable[str], source: str = "") -> dict[str, int]:
    """Map ids to Rater keys, leaving out the unknown.

    Without a `source` they are the course's own ids, as in rosters, files and the API, or email addresses.
    """
    wanted = set(ids)
    people = Rater.objects.filter(course=course)
    found: dict[str, int] = {} if source else dict(_keys(people, "external_id", wanted, "pk").iter_rows())
    aliases = OutsideId.objects.filter(course=course, source=source)
    found.update(_keys(aliases, "value", wanted - found.keys(), "rater_id").iter_rows())
    if not source:
        addresses = {id_: id_.lower() for id_ in wanted - found.keys() if "@" in id_}
        # An address that two people share names neither.
        owners = dict(_keys(people, "email", set(addresses.values()), "pk").unique("id", keep="none").iter_rows())
        # As an id, an address is stored in lower case.
        if lowered := {address for id_, address in addresses.items() if address != id_}:
            owners |= find_people(course, lowered)
        found.update({id_: owners[address] for id_, address in addresses.items() if address in owners})
    return found


@transaction.atomic
def resolve_people(course: Course, ids: Iterable[str], source: str = "") -> dict[str, int]:
    """`find_people`, adding a student for each unknown id."""
    lock_course(course.pk)
    wanted = list(dict.fromkeys(ids))
    found = find_people(course, wanted, source)
    unknown = [id_ for id_ in wanted if id_ not in found]
    if not unknown:
        return found
    own_ids = {id_: f"{source}:{id_}" if source else id_.lower() if "@" in id_ else id_ for id_ in unknown}
    if long := [id_ for id_, own in own_ids.items() if len(own) > ID_LENGTH]:
        raise InputError([_("The id “%(id)s…” is too long.") % {"id": id_[:40]} for id_ in long])
    new = pl.DataFrame({"external_id": list(dict.fromkeys(own_ids.values()))}, {"external_id": pl.String})
    write_people(course.pk, new)
    keys = dict(_keys(Rater.objects.filter(course=course), "external_id", new["external_id"], "pk").iter_rows())
    added = {id_: keys[own] for id_, own in own_ids.items()}
    if source:
        aliases = pl.DataFrame({"value": list(added), "rater_id": list(added.values())})
        write_frame(OutsideId, aliases, course_id=course.pk, source=source)
    return found | added


@transaction.atomic
def add_person(course: Course, *, by: Actor, external_id: str = "", role: str = Role.STUDENT, **details: str) -> Rater:
    """Enrol one person in any role. They need an `external_id` or an `email`."""
    id_ = external_id or details.get("email", "")
    if not id_:
        raise InputError(_("Give an id or an email address."))
    lock_course(course.pk)
    if course.raters.filter(pk__in=find_people(course, [id_]).values(), enrolled=True).exists():
        raise Refused(_("“%(id)s” is already in this course.") % {"id": id_})
    enrol_students(course, pl.DataFrame([{"id": id_, **details}]), by=by)
    person = course.raters.get(pk=find_people(course, [id_])[id_])
    if role != person.role:
        update_person(person, by=by, role=role)
    return person


@dataclass(frozen=True)
class Enrolment:
    added: int
    updated: int


@transaction.atomic
def enrol_students(course: Course, roster: pl.DataFrame, *, by: Actor) -> Enrolment:
    """Add or update people from a table with `id` or `email`, and optionally `username`, `name`, `section` and `team`.

    Someone whom the ratings knew by email or username becomes the same person.
    A blank cell erases nothing, and no role changes.
    """
    lock_course(course.pk)
    roster = roster.select(
        pl.col(name).cast(pl.String).str.replace_all("\0", "", literal=True).replace("", None)
        if name in roster.columns
        else pl.lit(None, pl.String).alias(name)
        for name in ("id", "username", *ROSTER_DETAILS)
    ).with_columns(pl.col("email").str.strip_chars().str.to_lowercase().replace("", None))
    roster = (
        roster.with_columns(id=pl.coalesce("id", "email"))
        .drop_nulls("id")
        .unique("id", keep="last", maintain_order=True)
    )
    if roster.is_empty():
        return Enrolment(0, 0)
    _check_roster(roster)
    for column in ("email", "username"):
        _adopt_ids(course, roster, column)
    keys = resolve_people(course, roster["id"])
    columns = {name: (name, pl.String) for name in ("external_id", *ROSTER_DETAILS)}
    stored = read_matching(
        Rater.objects.all(), "pk", keys.values(), key=("pk", pl.Int64), enrolled=("enrolled", pl.Boolean), **columns
    )
    rows = roster.with_columns(key=pl.col("id").replace_strict(keys, return_dtype=pl.Int64))
    rows = rows.unique("key", keep="last").join(stored, on="key", suffix="_was")
    rows = rows.with_columns(pl.coalesce(name, f"{name}_was") for name in ROSTER_DETAILS)
    rows = rows.filter(~pl.col("enrolled") | pl.any_horizontal(pl.col(n) != pl.col(f"{n}_was") for n in ROSTER_DETAILS))
    write_people(course.pk, rows.select(*columns), enrolled=True)
    end_untied_links(rows.filter(pl.col("email") != pl.col("email_was"), pl.col("email_was") != "")["key"])
    updated = int(rows["enrolled"].sum())
    if rows.height:
        audit.record("enrol", course, by, added=rows.height - updated, updated=updated)
    return Enrolment(rows.height - updated, updated)


def _check_roster(roster: pl.DataFrame) -> None:
    limits = {field.name: field.max_length for field in Rater._meta.fields if field.name in ROSTER_DETAILS}
    problems = [
        _("“%(text)s…” is longer than %(most)s characters.") % {"text": text[:40], "most": most}
        for name, most in (limits | {"id": ID_LENGTH}).items()
        for text in roster.filter(pl.col(name).str.len_chars() > most)[name]
    ]
    problems += [
        _("“%(text)s” is not an email address.") % {"text": text[:80]}
        for text in roster.filter(~pl.col("email").str.contains(EMAIL))["email"]
    ]
    if problems:
        raise InputError(problems)


def _adopt_ids(course: Course, roster: pl.DataFrame, column: str) -> None:
    """Give their roster id to people whose id so far was their value in this column, such as their email address."""
    # One student's username may be another's id, and then it says nothing.
    pairs = roster.filter(~pl.col(column).is_in(roster["id"].implode())).unique(column, keep="none")
    students = Rater.objects.filter(course=course, role=Role.STUDENT)
    if column != "email":
        students = students.filter(enrolled=False)
    by_other = dict(_keys(students, "external_id", pairs[column], "pk").iter_rows())
    pairs = pairs.filter(pl.col(column).is_in(list(by_other)))
    if pairs.is_empty():
        return
    lock_everything(course.pk)
    by_id = find_people(course, pairs["id"])
    renamed = []
    for id_, other in pairs.select("id", column).iter_rows():
        if id_ not in by_id:
            renamed.append(Rater(pk=by_other[other], external_id=id_))
        elif by_id[id_] != by_other[other]:
            merge_people(Rater.objects.get(pk=by_id[id_]), Rater.objects.get(pk=by_other[other]))
    Rater.objects.bulk_update(renamed, ["external_id"], batch_size=500)
    name_people([person.pk for person in renamed])
    announce_authors(person.pk for person in renamed)


@transaction.atomic
def merge_people(kept: Rater, duplicate: Rater) -> None:
    """Two records turned out to be one person. Everything of `duplicate` moves to `kept`."""
    if kept.course_id != duplicate.course_id or kept.pk == duplicate.pk:
        raise Refused(_("Only two different people in one course can be merged."))
    lock_everything(kept.course_id)
    _void_double_reviews(kept, duplicate)
    had_work = duplicate.authorships.exists() or duplicate.grades.exists()
    released = merge_grades(kept, duplicate)
    if duplicate.reviews.exists() and kept.reviews.exists():
        evidence_changed(kept.course_id)
    for relation in relations_to(Rater):
        name, rows = relation.field.name, relation.field.model._base_manager
        for key in rows.filter(**{name: duplicate}).values_list("pk", flat=True):
            # Where both had such a row, the duplicate's is deleted with it.
            with suppress(IntegrityError), transaction.atomic():
                rows.filter(pk=key).update(**{name: kept})
    AuditEntry._base_manager.filter(actor_kind="person", actor_key=duplicate.pk).update(actor_key=kept.pk)
    duplicate.delete()
    for name in (*ROSTER_DETAILS, "user_id", "enrolled"):
        setattr(kept, name, getattr(kept, name) or getattr(duplicate, name))
    kept.save()
    OutsideId.objects.get_or_create(
        course=kept.course, source="", value=duplicate.external_id, defaults={"rater": kept}
    )
    for assignment in kept.course.assignments.filter(submissions__authors=kept).distinct():
        separate_self_ratings(assignment, kept.submissions.filter(assignment=assignment).values_list("pk", flat=True))
    announce_merge(kept, released)
    if had_work:
        announce_authors([kept.pk])


def _void_double_reviews(kept: Rater, duplicate: Rater) -> None:
    """Where both reviewed the same work, the review by `kept` stays, unless only the other was handed in."""
    live = Review.objects.exclude(state=Review.State.VOID).exclude(kind=Review.Kind.SPOT_CHECK)
    twice = live.filter(rater=duplicate, submission__in=live.filter(rater=kept).values("submission"))
    for second in twice.select_related("assignment").order_by("assignment"):
        first = live.get(rater=kept, submission=second.submission_id)
        only_second_is_done = first.state in Review.UNFINISHED and second.state not in Review.UNFINISHED
        void_review(first if only_second_is_done else second, by=SYSTEM)


@transaction.atomic
def update_person(person: Rater, *, by: Actor, **fields: object) -> None:
    """Change someone's details, role or `active`. Only an LMS may leave a course without an instructor."""
    lock_course(person.course_id)
    instructors = Rater.objects.filter(course_id=person.course_id, role=Role.INSTRUCTOR, active=True)
    had_instructor = instructors.exists()
    old_role, old_email = Rater.objects.values_list("role", "email").get(pk=person.pk)
    for name, value in fields.items():
        setattr(person, name, value)
    validate(person, fields)
    others = Rater.objects.filter(course_id=person.course_id).exclude(pk=person.pk)
    if fields.get("user") and others.filter(user=person.user).exists():
        raise Refused(_("That account belongs to someone else in this course."))
    person.email = person.email.lower()
    person.save(update_fields=list(fields))
    if had_instructor and by.kind != "system" and not instructors.exists():
        raise Refused(_("A course needs at least one instructor."))
    if "email" in fields and person.email != old_email:
        end_untied_links([person.pk])
        person.refresh_from_db(fields=["pass_version"])
    if old_role == Role.STUDENT and person.role != Role.STUDENT:
        # A student's link may have been passed around more freely than a staff link would be.
        end_sign_ins(person, by=by)
    audit.record("change_person", person.course, by, person=person.pk, fields=list(fields))
    person_changed.send(Rater, person=person)


def end_untied_links(people: Iterable[int]) -> None:
    """Call when their address changes. A link that 0.1.0 mailed names no address, so all of that person's end."""
    untied = Notice.objects.filter(state=Notice.State.TAKEN, address="")
    mailed = read_matching(untied, "rater_id", people, key=("rater_id", pl.Int64)).unique()
    for part in in_parts(Rater.objects.all(), "pk", mailed["key"]):
        part.update(pass_version=F("pass_version") + 1)


def end_sign_ins(person: Rater, *, by: Actor) -> None:
    """End the person's sign-in links, and the sessions that were opened with them."""
    Rater.objects.filter(pk=person.pk).update(pass_version=F("pass_version") + 1)
    person.refresh_from_db(fields=["pass_version"])
    audit.record("end_sign_ins", person.course, by, person=person.pk)
