"""What stays ended when the site goes back to a backup."""

import io
import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

from peer_review.domain.api_tokens.issuing import create_token, find_token, revoke_token
from peer_review.domain.people.members import end_sign_ins
from peer_review.domain.people.places import course_to_join, set_join_link
from peer_review.domain.people.sign_in import sign_in_path
from peer_review.domain.privacy.erasure import erase_person
from peer_review.models import Course
from peer_review.site.revocations import carry_over_revocations


def copy_of_database(path):
    with closing(sqlite3.connect(path)) as copy:
        copy.executescript("\n".join(connection.connection.iterdump()))
    return path


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only the embedded site restores by itself.")
@pytest.mark.parametrize("same_site", [True, False])
def test_revoked_tokens_ended_links_and_erased_people_do_not_come_back(cast, tmp_path, same_site):
    course, (erased, ended, other) = cast.course, cast.students[:3]
    leaked, sound = (create_token(course, name, by=cast.by) for name in ("leaked", "sound"))
    set_join_link(course, active=True, by=cast.by)
    code, links = course.join_link.code, [sign_in_path(person) for person in (erased, ended, other)]
    with transaction.atomic():
        revoke_token(find_token(leaked), by=cast.by)
        set_join_link(course, active=True, by=cast.by)
        end_sign_ins(ended, by=cast.by)
        erase_person(erased, by=cast.by)
        if not same_site:
            Course.objects.update(created_at="2020-01-01T00:00Z")
        replaced = copy_of_database(tmp_path / "replaced.sqlite3")
        transaction.set_rollback(True)

    carry_over_revocations(replaced)
    assert find_token(sound) and not find_token(leaked)
    assert [Client().post(link).status_code for link in links] == ([404, 404, 302] if same_site else [302] * 3)
    assert course.raters.filter(name="Student 000").exists() == bool(course_to_join(code)) == (not same_site)


def test_after_a_restore_with_other_tools_new_people_get_keys_that_no_link_holds(cast):
    call_command("after_restore", stdout=io.StringIO())
    assert cast.course.raters.create(external_id="new").pk > cast.students[-1].pk + 1_000_000
