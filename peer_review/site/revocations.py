"""A restore must not bring back a way in that was ended, or a person who was erased, since the backup."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.db import transaction

from peer_review.domain.api_tokens.issuing import revoke_token
from peer_review.domain.people.places import set_join_link
from peer_review.domain.privacy.erasure import erase_person
from peer_review.models import SYSTEM, Course, Rater
from peer_review.models.api_tokens import ApiToken
from peer_review.models.base import ERASED
from peer_review.models.courses import JoinLink

# The replaced database may be of any version, so these read only columns that the first release had.
TOKENS = "SELECT digest FROM peer_review_apitoken WHERE revoked_at IS NOT NULL"
COURSES = """
    SELECT course.id, created_at, code FROM peer_review_course course
    LEFT JOIN peer_review_joinlink ON course_id = course.id
"""
PEOPLE = """
    SELECT id, course_id, pass_version, external_id GLOB ? AS erased FROM peer_review_rater
    WHERE pass_version > 0 OR erased
"""


@transaction.atomic
def carry_over_revocations(replaced: Path) -> None:
    """Repeat them from the database that the restore replaced. Raises sqlite3.DatabaseError if that is damaged."""
    with closing(sqlite3.connect(replaced)) as database:
        tokens, courses = database.execute(TOKENS).fetchall(), database.execute(COURSES).fetchall()
        people = database.execute(PEOPLE, [f"{ERASED}*"]).fetchall()
    for (digest,) in tokens:
        if token := ApiToken.objects.filter(digest=digest).first():
            revoke_token(token, by=SYSTEM)
    # A key means the same in both only within a course that both have. The backup may be another site's.
    same = {
        key: code for key, made_at, code in courses if Course.objects.filter(pk=key, created_at=f"{made_at}Z").exists()
    }
    for link in JoinLink.objects.select_related("course"):
        if same.get(link.course_id, link.code) != link.code:
            set_join_link(link.course, active=False, by=SYSTEM)
    for key, course, pass_version, erased in people:
        if course not in same:
            continue
        person = Rater.objects.filter(pk=key, course=course)
        person.filter(pass_version__lt=pass_version).update(pass_version=pass_version)
        if erased and (returned := person.exclude(external_id__startswith=ERASED).first()):
            erase_person(returned, by=SYSTEM)
