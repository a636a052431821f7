import polars as pl
import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.test import Client
from django.urls import reverse

from peer_review.domain.people import places
from peer_review.domain.people.members import enrol_students, update_person
from peer_review.domain.people.sign_in import sign_in_path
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
    assert "sends no mail" in client.post(cast.url("invite"), {"addresses": "new@example.org"}).text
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
        client.post(sign_in_path(person))
        client.post(each.url("attach_account"))
    assert {each.pk for each in User.objects.get(email="own@example.org").peer_review_raters.all()} == {
        student.pk,
        other.students[0].pk,
    }
    holder = Client()
    holder.post(sign_in_path(student))
    assert who(holder, other) is None
    assert holder.get(reverse("account")).status_code == 302
    holder.post(f"{reverse('sign_up')}?course=course", {"email": "second@example.org", "password": PASSWORD})
    holder.force_login(other.instructor.user)
    assert "belongs to another account" in holder.post(cast.url("attach_account")).text

    signed_in(cast.instructor).post(cast.url("detach_account", student))
    assert who(client, cast) is who(holder, cast) is None
    assert who(client, other) == other.students[0]


def test_an_instructor_who_tries_a_students_link_cannot_keep_it(cast):
    client = signed_in(cast.instructor)
    client.post(sign_in_path(cast.students[0]))
    assert "already has another place" in client.post(cast.url("attach_account")).text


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
    cache.clear()
    signed_in(cast.instructor).post(cast.url("invite_person", cast.students[0]))
    run_jobs()
    inbox.mails.clear()
    client, teacher = Client(), cast.instructor.email
    for address in (teacher, teacher, "S0@example.org", "s1@example.org", "nobody@example.org"):
        assert client.post(reverse("password_reset"), {"email": address}).status_code == 302
    run_jobs()
    assert inbox.recipients == [teacher, "s0@example.org"]
    form = client.get(inbox.link_for(teacher)).url
    client.post(form, dict.fromkeys(("new_password1", "new_password2"), PASSWORD))
    assert signs_in("course-teacher")
    assert "no longer works" in Client().get(inbox.link_for(teacher)).text


def test_assistants_let_nobody_in(cast):
    client, student = signed_in(cast.assistant), cast.students[0]
    for name, *more in (("invite",), ("join_link",), ("invite_person", student), ("detach_account", student)):
        assert client.post(cast.url(name, *more)).status_code == 403
