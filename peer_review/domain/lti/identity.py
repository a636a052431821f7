"""Who a launched person is. That is their issuer and subject, and never their email address.

Other ids that the platform asserts only join them to a student who came from a file or a pull, and whom no subject
has claimed yet.
"""

from collections.abc import Iterable, Sequence
from hashlib import sha256

import polars as pl
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from peer_review.clients.lti.claims import Member
from peer_review.db.bulk import read_frame, read_matching, write_frame
from peer_review.db.locks import lock_course
from peer_review.domain import audit
from peer_review.domain.people.members import end_untied_links, find_people, merge_people
from peer_review.domain.people.names import write_people
from peer_review.domain.ratings.authors import announce_authors
from peer_review.errors import Refused
from peer_review.models import SYSTEM, Actor, Course, OutsideId, Rater, Role
from peer_review.models.lti import LtiContext, LtiMergedPass

# The OutsideId sources in which pulls record a platform's own user ids.
PLATFORM_SOURCES = ("canvas", "moodle")
# Before a source, for an id that a launch or a roster asserted. It waits there for ratings that are imported later.
ASSERTED = "asserted:"
# Before the id that is made up for someone whom the platform gives no number.
MADE_UP = "lms-"
_CLAIM = {"holder": pl.String, "source": pl.String, "value": pl.String}


def has_subject(person: str = "pk") -> Exists:
    """For querysets whose column `person` is a Rater."""
    return Exists(OutsideId.objects.filter(rater=OuterRef(person), source__startswith="lti:"))


def _unclaimed(course: Course) -> QuerySet[Rater]:
    return course.raters.filter(~has_subject(), role=Role.STUDENT)


def _matches(course: Course, claims: pl.DataFrame) -> dict[str, int]:
    """Map each holder of `claims` to the unclaimed student whom their surest id names."""
    free, value = _unclaimed(course), ("value", pl.String)
    aliases = OutsideId.objects.filter(~has_subject("rater"), course=course, rater__role=Role.STUDENT)
    # Canvas's user 1234 is not the student whose number is 1234.
    numbered_by_platform = OutsideId.objects.filter(
        rater=OuterRef("pk"), source__in=PLATFORM_SOURCES, value=OuterRef("external_id")
    )
    found = []
    for source in (*PLATFORM_SOURCES, ""):
        wanted = claims.filter(source=source)
        named = read_matching(
            aliases.filter(source=source), "value", wanted["value"], value=value, key=("rater_id", pl.Int64)
        )
        if not source:
            columns = {"value": ("external_id", pl.String), "key": ("pk", pl.Int64)}
            own = read_matching(free.filter(~Exists(numbered_by_platform)), "external_id", wanted["value"], **columns)
            named = pl.concat([own, named])
        found.append(wanted.unique("value", keep="none").join(named, on="value"))
    pairs = pl.concat(found).unique("holder", keep="first", maintain_order=True)
    return dict(pairs.unique("key", keep="first").select("holder", "key").iter_rows())


@transaction.atomic
def admit(context: LtiContext, members: Sequence[Member]) -> dict[str, int]:
    """Find, join or add each member, and map their subjects to Rater keys. Only someone new is given a role."""
    course, source = context.course, context.platform.source
    lock_course(course.pk)
    keys = find_people(course, (member.subject for member in members), source)
    claims = pl.DataFrame([(one.subject, *id_) for one in members for id_ in one.ids.items()], _CLAIM, orient="row")
    if strangers := [member for member in members if member.subject not in keys]:
        joined = _matches(course, claims.filter(~pl.col("holder").is_in(list(keys))))
        joined |= _add_people(course, [member for member in strangers if member.subject not in joined])
        subjects = pl.DataFrame({"value": list(joined), "rater_id": list(joined.values())})
        write_frame(OutsideId, subjects, course_id=course.pk, source=source)
        audit.record("enrol", course, SYSTEM, added=len(joined), updated=0)
        keys |= joined
    _keep_claims(course, claims, keys)
    _update_details(course, members, keys)
    return keys


def _add_people(course: Course, members: Sequence[Member]) -> dict[str, int]:
    """Under their student number where it is free, so that a file which uses it finds them."""
    taken = set(find_people(course, (member.ids[""] for member in members if "" in member.ids)))
    subjects = {}
    for member in members:
        id_ = member.ids.get("")
        if not id_ or id_ in taken:
            id_ = MADE_UP + sha256(member.subject.encode()).hexdigest()[:12]
        taken.add(id_)
        subjects[id_] = member
    rows = [(id_, str(member.role)) for id_, member in subjects.items()]
    table = pl.DataFrame(rows, {"external_id": pl.String, "role": pl.String}, orient="row")
    write_people(course.pk, table)
    return {subjects[id_].subject: key for id_, key in find_people(course, subjects).items()}


def _keep_claims(course: Course, claims: pl.DataFrame, keys: dict[str, int]) -> None:
    for (source,), asserted in claims.unique(["source", "value"], keep="none").group_by("source"):
        known = find_people(course, asserted["value"], f"{ASSERTED}{source}")
        new = asserted.filter(~pl.col("value").is_in(list(known)))
        rows = new.select("value", rater_id=pl.col("holder").replace_strict(keys, return_dtype=pl.Int64))
        write_frame(OutsideId, rows, course_id=course.pk, source=f"{ASSERTED}{source}")


def _update_details(course: Course, members: Sequence[Member], keys: dict[str, int]) -> None:
    """A platform that shares no names erases none."""
    rows = [(keys[member.subject], member.name or None, member.email or None) for member in members]
    given = pl.DataFrame(rows, {"key": pl.Int64, "new_name": pl.String, "new_email": pl.String}, orient="row")
    columns = {name: (name, pl.String) for name in ("external_id", "name", "email")}
    stored = read_matching(
        Rater.objects.all(), "pk", keys.values(), key=("pk", pl.Int64), enrolled=("enrolled", pl.Boolean), **columns
    )
    differs = (pl.col("name") != pl.col("new_name")) | (pl.col("email") != pl.col("new_email"))
    changed = stored.join(given.unique("key"), on="key").filter(~pl.col("enrolled") | differs)
    table = changed.select("external_id", name=pl.coalesce("new_name", "name"), email=pl.coalesce("new_email", "email"))
    write_people(course.pk, table, enrolled=True)
    if updated := int(changed["enrolled"].sum()):
        audit.record("enrol", course, SYSTEM, added=0, updated=updated)
    end_untied_links(changed.filter(pl.col("email") != pl.col("new_email"), pl.col("email") != "")["key"])


def join_imported(course: Course, people: Iterable[int] | None = None) -> int:
    """Merge students who launched first into the records that were imported for them since."""
    if people is None and not _unclaimed(course).exists():
        return 0
    asserted = OutsideId.objects.filter(source__startswith=ASSERTED, rater__role=Role.STUDENT)
    asserted = asserted.filter(course=course) if people is None else asserted.filter(rater__in=people)
    claims = read_frame(
        asserted, holder=("rater_id", pl.Int64), source=("source", pl.String), value=("value", pl.String)
    )
    claims = claims.with_columns(pl.col("holder").cast(pl.String), pl.col("source").str.strip_prefix(ASSERTED))
    joined = 0
    for holder, key in _matches(course, claims).items():
        with transaction.atomic():
            lock_course(course.pk)
            imported, launched = _unclaimed(course).filter(pk=key).first(), course.raters.filter(pk=int(holder)).first()
            if imported and launched:
                match_student(imported, launched, by=SYSTEM)
                joined += 1
    return joined


@transaction.atomic
def match_student(imported: Rater, launched: Rater, *, by: Actor) -> None:
    """The imported record stays, since grading runs refer to it by key."""
    lock_course(imported.course_id)
    known = imported.course.raters.filter(has_subject(), pk=launched.pk, role=Role.STUDENT)
    if not known.exists() or not _unclaimed(imported.course).filter(pk=imported.pk).exists():
        raise Refused(_("Match a student whom the LMS does not know with one whom it does."))
    audit.record("match_student", imported.course, by, person=imported.pk, merged=launched.pk)
    imported.active = launched.active
    # A student who is working in the tool just now stays signed in.
    LtiMergedPass.objects.create(
        key=launched.pk, version=launched.pass_version, rater=imported, rater_version=imported.pass_version
    )
    subjects = launched.outside_ids.filter(source__startswith="lti:", value=launched.external_id)
    numbered = not launched.external_id.startswith(MADE_UP) and not subjects.exists()
    merge_people(imported, launched)
    if numbered and by != SYSTEM:
        _take_number(imported, launched.external_id)


def _take_number(person: Rater, number: str) -> None:
    """Gradebook files and the API need the number that the LMS knows. The id from the ratings still finds them."""
    person.outside_ids.filter(source="", value=number).delete()
    OutsideId.objects.update_or_create(
        course=person.course, source="", value=person.external_id, defaults={"rater": person}
    )
    person.external_id = number
    person.save(update_fields=["external_id"])
    announce_authors([person.pk])
