"""Every address, for every role. A new address fails until it is listed in `audiences.py`."""

import pytest
from django.db import transaction
from django.test import Client

from peer_review.domain.people.members import end_sign_ins, update_person
from peer_review.domain.people.sign_in import sign_in_path
from tests.peer_review.audiences import INSTRUCTORS, MEMBERS, OPERATORS, PUBLIC, STAFF, STUDENTS
from tests.peer_review.cast import make_cast, signed_in
from tests.peer_review.page_data import addresses, make_page_data

IN_COURSE = [each for each in addresses() if each.route.startswith("courses/<slug:course>/")]
ELSEWHERE = [each for each in addresses() if each not in IN_COURSE]


def for_students(address):
    return address.name in STUDENTS | MEMBERS


def answers(client, url):
    """The responses to GET and POST, with whatever they changed undone."""
    with transaction.atomic():
        responses = [client.get(url), client.post(url)]
        transaction.set_rollback(True)
    return responses


def test_every_address_is_listed_for_one_audience():
    assert sorted(each.name for each in IN_COURSE) == sorted([*INSTRUCTORS, *STAFF, *MEMBERS, *STUDENTS])
    pages = [each.name for each in ELSEWHERE if not each.route.startswith("api/v1/")]
    assert sorted(pages) == sorted([*OPERATORS, *PUBLIC])


def test_each_role_reaches_only_its_own_pages(cast):
    reach = {"instructor": INSTRUCTORS | STAFF | MEMBERS, "assistant": STAFF | MEMBERS, "student": STUDENTS | MEMBERS}
    values, other = make_page_data(cast), make_cast("other", students=4)
    visitors = {
        "instructor": signed_in(cast.instructor),
        "assistant": signed_in(cast.assistant),
        "student": signed_in(cast.students[0]),
        "another course's instructor": signed_in(other.instructor),
        "another course's student": signed_in(other.students[0]),
        "nobody": Client(),
    }
    wrong = []
    for address in IN_COURSE:
        url = address.url(values)
        assert hasattr(address.view, "rule"), f"{address.name} is not behind course_view"
        for role, client in visitors.items():
            get, post = answers(client, url)
            codes = {get.status_code, post.status_code}
            if role == "another course's instructor":
                holds = codes == {404}
            elif role in ("nobody", "another course's student"):
                holds = codes == {302} and all(each.url.startswith("/accounts/login/") for each in (get, post))
            elif address.name in reach[role]:
                holds = get.status_code in (200, 302, 405) and 403 not in codes
            else:
                holds = codes == {403}
            if not holds or max(codes) >= 500:
                wrong.append((address.name, role, get.status_code, post.status_code))
    assert not wrong


def test_only_an_operator_reaches_the_pages_that_span_courses(cast, admin_client):
    values, instructor = make_page_data(cast), signed_in(cast.instructor)
    for address in ELSEWHERE:
        if address.name in OPERATORS:
            url = address.url(values)
            assert {each.status_code for each in answers(instructor, url)} == {403}, address.name
            assert all(each.url.startswith("/accounts/login/") for each in answers(Client(), url)), address.name
            assert 403 not in {each.status_code for each in answers(admin_client, url)}, address.name


def test_another_courses_rows_cannot_be_reached_through_ones_own_course(cast):
    values, other = make_page_data(cast), make_cast("other", students=4)
    own = other.released()
    for person in (other.instructor, other.students[0]):
        client = signed_in(person)
        for address in IN_COURSE:
            for mine in ({"course": "other"}, {"course": "other", "assignment": own.pk}):
                if any(f"<int:{name}>" in address.route for name in address.parameters - mine.keys()):
                    get, post = answers(client, address.url(values, **mine))
                    assert {get.status_code, post.status_code} <= {403, 404, 405}, address.name


def test_addresses_outside_a_course_tell_a_stranger_nothing(cast):
    values, other = make_page_data(cast), make_cast("other", students=4)
    secrets = ["Student 001", "work-1", "s1@example.org", "needs evidence"]
    for client in (Client(), signed_in(other.instructor), signed_in(cast.students[0])):
        for address in ELSEWHERE:
            if address.name != "sign_out":
                for response in answers(client, address.url(values)):
                    assert response.status_code < 500, address.name
                    assert not [text for text in secrets if text.encode() in response.getvalue()], address.name


def test_no_student_page_names_a_classmate(cast):
    values, client = make_page_data(cast), signed_in(cast.students[0])
    secrets = [
        text for other in cast.students[1:] for text in (other.name, other.email, f"work-{other.external_id[1:]}")
    ]
    for address in filter(for_students, IN_COURSE):
        response = client.get(address.url(values), follow=True)
        shown = response.getvalue()
        assert response.status_code in (200, 405), address.name
        named = [text for text in secrets if text.encode() in shown]
        # Their own team-mates, and on the course's home the speakers of the talk that is open.
        known = cast.students[1:3] if response.resolver_match.url_name in ("my_team", "course") else []
        assert named == [each.name for each in known], address.name


@pytest.mark.parametrize("change", ["replaced", "left", "promoted"])
def test_a_link_and_its_session_end(cast, change):
    student = cast.students[0]
    link, client = sign_in_path(student), signed_in(student)
    assert client.get(cast.url("course")).status_code == 200
    if change == "replaced":
        end_sign_ins(student, by=cast.by)
    else:
        update_person(student, by=cast.by, **({"active": False} if change == "left" else {"role": "assistant"}))
    assert client.get(cast.url("course")).status_code == 302
    assert Client().post(link).status_code == 404


def test_a_link_opens_one_course_even_for_someone_with_an_account(cast):
    other = make_cast("other", students=4)
    update_person(other.students[0], by=other.by, user=cast.instructor.user)
    client = Client()
    client.post(sign_in_path(other.students[0]))
    assert client.get(other.url("course")).status_code == 200
    assert client.get(cast.url("course")).status_code == 302


def test_opening_a_link_does_not_sign_in_until_the_click(cast):
    client = Client()
    assert client.get(sign_in_path(cast.students[0])).status_code == 200
    assert client.get(cast.url("course")).status_code == 302
