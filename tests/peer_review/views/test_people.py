from itertools import permutations

import polars as pl
import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from peer_review import permissions
from peer_review.domain.people import places
from peer_review.domain.people.invitations import not_yet_invited
from peer_review.domain.people.members import enrol_students, update_person
from peer_review.domain.people.sign_in import sign_in_path
from peer_review.models import Job
from tests.peer_review.cast import make_cast, run_jobs, signed_in

PASSWORD = "a simulated password"


@pytest.fixture
def code(cast):
    places.set_join_link(cast.course, active=True, by=cast.by)
    return cast.course.join_link.code


def sign_up(code, email):
    client = Client()
    answer = client.post(f"{reverse('sign_up')}?join={code}", {"name": "New", "email": email, "password": PASSWORD})
    assert answer.status_code == 302
    return client


def who(client, cast):
    answer = client.get(cast.url("course"))
    return answer.context["access"].rater if answer.status_code == 200 else None


def signs_in(name, password=PASSWORD):
    return Client().post(reverse("login"), {"username": name, "password": password}).status_code == 302


def test_the_roster_and_typed_addresses_are_invited_once(cast, inbox):
    client = signed_in(cast.instructor)
    assert "“oops” is not" in client.post(cast.url("invite"), {"addresses": "a@example.org, oops"}).text
    client.post(cast.url("invite"), {"addresses": 'New@example.org; "Zero, Student" <S0@example.org>,\n\n'})
    for _double_click in range(2):
        client.post(cast.url("invite"), {"roster": ""})
        client.post(cast.url("invite_person", cast.students[0]))
        run_jobs()
    assert inbox.recipients == ["new@example.org", *(each.email for each in cast.students)]
    student = Client()
    student.post(inbox.link_for("s0@example.org"))
    assert who(student, cast) == cast.students[0]


def test_without_mail_nothing_is_promised(cast):
    client = signed_in(cast.instructor)
    assert "sends no email" in client.post(cast.url("invite"), {"addresses": "new@example.org"}).text
    assert not cast.course.raters.filter(email="new@example.org").exists()
    assert "ask your instructor" in Client().get(reverse("password_reset")).text


def test_a_join_link_admits_new_students_until_it_is_ended(cast, code, monkeypatch):
    client, link = sign_up(code, "New@example.org"), reverse("peer_review:join", args=[code])
    person = who(client, cast)
    assert (person.role, person.name, person.enrolled) == ("student", "New", True)
    assert signs_in("NEW@example.org") and signs_in("course-teacher@example.org", "a test password")
    assert not signs_in("new@example.org", "another")
    monkeypatch.setattr(places, "MAX_JOINS_AN_HOUR", 1)
    another = {"name": "Another", "email": "another@example.org", "password": PASSWORD}
    assert "Try again later" in Client().post(f"{reverse('sign_up')}?join={code}", another).text
    assert not signs_in("another@example.org")
    update_person(person, by=cast.by, active=False)
    assert "were removed" in client.post(link, {"name": "Again"}).text
    signed_in(cast.instructor).post(cast.url("join_link"), {"end": ""})
    for url in (link, f"{reverse('sign_up')}?join={code}", reverse("sign_up"), f"{reverse('sign_up')}?course=course"):
        assert Client().get(url).status_code == 404


def test_typing_someones_address_gives_nothing_of_theirs(cast, code, inbox):
    assignment, owner = cast.released(), cast.students[0]
    run_jobs()
    client, early = sign_up(code, owner.email), sign_up(code, "later@example.org")
    run_jobs()
    enrol_students(cast.course, pl.DataFrame({"id": ["s99"], "email": ["later@example.org"]}), by=cast.by)
    assert who(early, cast).external_id != "s99"
    # The real owner opens the mail, and so does another student.
    for reader in (signed_in(owner), early):
        reader.post(inbox.link_for(owner.email))
    client.post(cast.url("confirm_address", "guessed"))
    assert who(client, cast) != owner
    assert "No work of yours" in client.get(cast.url("my_grade", assignment)).text


def test_a_confirmed_address_leads_to_the_place_that_is_listed_under_it(cast, code, inbox):
    clients = {address: sign_up(code, address) for address in ("s0@example.org", "new@example.org")}
    staff = sign_up(code, "assistant@example.org")
    update_person(cast.assistant, by=cast.by, email="assistant@example.org")
    run_jobs()
    for address, client in (clients | {"assistant@example.org": staff}).items():
        client.post(inbox.link_for(address))
    assert who(clients["s0@example.org"], cast) == cast.students[0]
    assert who(clients["new@example.org"], cast).email == "new@example.org"
    assert who(staff, cast).role == "student"
    assert cast.course.raters.filter(role="student").count() == 10


def test_a_link_attaches_its_course_to_an_account_and_never_opens_one(cast, code):
    student, other = cast.students[0], make_cast("other", students=2)
    client = sign_up(code, "own@example.org")
    for each, person in ((cast, student), (other, other.students[0])):
        assert client.post(sign_in_path(person), {"keep": ""}).url == each.url("course")
    assert {each.pk for each in User.objects.get(email="own@example.org").peer_review_raters.all()} == {
        student.pk,
        other.students[0].pk,
    }
    holder = Client()
    holder.post(sign_in_path(student))
    assert who(holder, other) is None
    assert holder.get(reverse("account")).status_code == 302
    holder.post(f"{reverse('sign_up')}?course=course", {"email": "second@example.org", "password": PASSWORD})
    holder.get(cast.url("attach_account"))
    holder.force_login(other.instructor.user)
    assert "belongs to another account" in holder.post(cast.url("attach_account")).text

    signed_in(cast.instructor).post(cast.url("detach_account", student))
    assert who(client, cast) is who(holder, cast) is None
    assert who(client, other) == other.students[0]


def test_an_instructor_who_tries_a_students_link_cannot_keep_it(cast):
    client = signed_in(cast.instructor)
    assert "already has another place" in client.post(sign_in_path(cast.students[0]), {"keep": ""}).text


def test_a_link_holder_makes_an_account_and_changes_its_password(cast):
    client, url = signed_in(cast.students[0]), f"{reverse('sign_up')}?course=course"
    assert "too common" in client.post(url, {"email": "s0@example.org", "password": "password"}).text
    assert "already" in client.post(url, {"email": "Course-Teacher@example.org", "password": PASSWORD}).text
    client.post(url, {"email": "s0@example.org", "password": PASSWORD})
    assert User.objects.get(email="s0@example.org").peer_review_raters.get() == cast.students[0]
    new = dict.fromkeys(("new_password1", "new_password2"), "another simulated one")
    client.post(reverse("account"), new | {"old_password": PASSWORD})
    assert signs_in("s0@example.org", "another simulated one")


def test_a_lost_password_or_link_comes_by_mail(cast, inbox):
    signed_in(cast.instructor).post(cast.url("invite_person", cast.students[0]))
    run_jobs()
    inbox.mails.clear()
    client, teacher = Client(), cast.instructor.email
    for address in (teacher, teacher, "S0@example.org", "s1@example.org", "nobody@example.org"):
        assert client.post(reverse("password_reset"), {"email": address}).status_code == 302
    run_jobs()
    assert inbox.recipients == [teacher, "s0@example.org", "s1@example.org"]
    never_invited = Client()
    never_invited.post(inbox.link_for("s1@example.org"))
    assert who(never_invited, cast) == cast.students[1]
    form = client.get(inbox.link_for(teacher)).url
    client.post(form, dict.fromkeys(("new_password1", "new_password2"), PASSWORD))
    assert signs_in("course-teacher")
    assert "no longer works" in Client().get(inbox.link_for(teacher)).text


@pytest.mark.parametrize(("answer", "mails"), [("451 Try later", 1), ("550 No such mailbox", 0)])
def test_a_reset_mail_waits_for_a_busy_server(cast, inbox, answer, mails):
    inbox.refusals[cast.instructor.email] = answer
    Client().post(reverse("password_reset"), {"email": cast.instructor.email})
    run_jobs()
    inbox.refusals.clear()
    assert not inbox.mails
    Job.objects.update(run_after=timezone.now())
    run_jobs()
    assert len(inbox.mails) == mails and not Job.objects.exists()


@pytest.mark.parametrize("corrected_in", ["page", "roster"])
def test_correcting_an_address_also_ends_a_link_that_the_first_release_mailed(cast, corrected_in):
    student, other = cast.students[:2]
    links = [sign_in_path(student), sign_in_path(other)]
    student.notices.create(course=cast.course, kind="invitation", key="invitation", state="taken")
    for person in (student, other):
        right = f"right-{person.email}"
        if corrected_in == "page":
            values = {"email": right, "role": "student", "active": "on"}
            signed_in(cast.instructor).post(cast.url("edit_person", person), values)
        else:
            enrol_students(cast.course, pl.DataFrame({"id": [person.external_id], "email": [right]}), by=cast.by)
    assert [Client().post(link).status_code for link in links] == [404, 302]


@pytest.mark.parametrize("corrected_in", ["page", "roster"])
def test_correcting_an_address_ends_what_was_mailed_to_the_wrong_one(cast, code, inbox, corrected_in):
    client, stranger, wrong, right = signed_in(cast.instructor), Client(), "typo@example.org", "right@example.org"
    client.post(cast.url("invite"), {"addresses": wrong})
    run_jobs()
    stranger.post(inbox.link_for(wrong))
    student, first_link = who(stranger, cast), inbox.link_for(wrong)
    if corrected_in == "page":
        client.post(cast.url("edit_person", student), {"email": right, "role": "student", "active": "on"})
    else:
        enrol_students(cast.course, pl.DataFrame({"id": [student.external_id], "email": [right]}), by=cast.by)
    assert who(stranger, cast) is None and Client().post(first_link).status_code == 404
    assert student in not_yet_invited(cast.course)

    assert "on its way" in client.post(cast.url("invite_person", student), follow=True).text
    joined = sign_up(code, wrong)
    run_jobs()
    joined.post(inbox.link_for(wrong))
    owner = Client()
    owner.post(inbox.link_for(right))
    assert who(owner, cast) == student != who(joined, cast)
    again = client.post(cast.url("invite_person", student), follow=True).text
    assert "no second email" in again and "on its way" not in again


def test_the_newest_sign_in_of_any_kind_replaces_the_older_ones(db):
    casts = make_cast(students=2), make_cast("other", students=2)
    first, second = casts[0].students
    update_person(second, by=casts[0].by, user=User.objects.create_user("second", password=PASSWORD))

    def by_link(person):
        return lambda client: client.post(sign_in_path(person))

    def by_password(name, password):
        return lambda client: client.post(reverse("login"), {"username": name, "password": password})

    ways = [
        (by_link(first), [first, None]),
        (by_link(casts[1].students[1]), [None, casts[1].students[1]]),
        (by_link(casts[0].assistant), [casts[0].assistant, None]),
        (by_password("second", PASSWORD), [second, None]),
        (by_password("other-teacher", "a test password"), [None, casts[1].instructor]),
    ]
    for (older, _), (newer, places_held) in permutations(ways, 2):
        client = Client()
        older(client), newer(client)
        assert [who(client, each) for each in casts] == places_held


def test_one_persons_links_open_their_courses_side_by_side(cast):
    other, client = make_cast("other", students=1), signed_in(cast.students[0])
    client.post(sign_in_path(other.students[0]))
    assert (who(client, cast), who(client, other)) == (cast.students[0], other.students[0])


@pytest.mark.parametrize("how", ["asked", "not asked", "asked long ago"])
def test_a_link_holder_signs_in_to_keep_the_course(cast, monkeypatch, how):
    account, client = User.objects.create_user("own", password=PASSWORD), signed_in(cast.students[0])
    if how != "not asked":
        client.get(cast.url("attach_account"))
    if how == "asked long ago":
        monkeypatch.setattr(permissions, "SECONDS_TO_KEEP", 0)
    client.post(reverse("login"), {"username": "own", "password": PASSWORD})
    assert who(client, cast) is None
    client.post(cast.url("attach_account"))
    assert list(account.peer_review_raters.all()) == ([cast.students[0]] if how == "asked" else [])


def test_deleting_a_course_keeps_its_instructors_account_and_no_students(cast, code):
    sign_up(code, "new@example.org")
    signed_in(cast.instructor).post(cast.url("delete_course"), {"typed": "course"})
    run_jobs()
    assert list(User.objects.all()) == [cast.instructor.user]


def test_assistants_let_nobody_in(cast):
    client, student = signed_in(cast.assistant), cast.students[0]
    for name, *more in (("invite",), ("join_link",), ("invite_person", student), ("detach_account", student)):
        assert client.post(cast.url(name, *more)).status_code == 403
