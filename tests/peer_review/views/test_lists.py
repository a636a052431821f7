"""Staff's lists name people, follow a section, and lead from one piece of work to the next."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

import polars as pl
import pytest
from django.contrib.auth import get_user_model
from lxml import html

from peer_review.domain.grades.preview import falls_in
from peer_review.domain.grades.release import release_grades
from peer_review.domain.people.members import enrol_students, update_person
from peer_review.domain.people.places import join_course
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.reviewing.arrangements import keep_apart
from peer_review.views import listing
from tests.peer_review.cast import signed_in

NAMES = ["Zoe", "Álvaro Reis", "bea", "Ana", "Émile", "Carl", "Dora", "Fay"]
IN_ORDER = ["Álvaro Reis", "Ana", "bea", "Carl", "Dora", "Émile", "Fay", "Zoe"]
IN_A = ["bea", "Dora", "Émile", "Zoe"]


@pytest.fixture
def essay(cast):
    roster = {"id": [f"s{n}" for n in range(8)], "name": NAMES, "section": list("ABABABAB")}
    enrol_students(cast.course, pl.DataFrame(roster), by=cast.by)
    return cast.graded()


@pytest.fixture
def staff(cast):
    return signed_in(cast.instructor)


def read(client, address):
    response = client.get(address, follow=True)
    assert response.status_code == 200
    return html.fromstring(response.content.decode())


def names_on(page):
    return page.xpath("(//table)[last()]/tbody/tr/th/a/text()")


def link(page, rel):
    return next(iter(page.xpath(f"//a[@rel='{rel}']/@href")), None)


def test_each_list_is_by_name_and_follows_the_section_and_the_search(cast, essay, staff):
    lists = [cast.url(name, essay) for name in ("grades", "student_grades", "rater_reports")]
    for address in (*lists, cast.url("gradebook"), cast.url("people")):
        assert names_on(read(staff, address))[-8:] == IN_ORDER
        assert names_on(read(staff, f"{address}?section=A")) == IN_A
        assert names_on(read(staff, f"{address}?q=reis, ALVARO")) == ["Álvaro Reis"]
        assert names_on(read(staff, f"{address}?q=s4@example&section=A")) == ["Émile"]
        assert names_on(read(staff, f"{address}?q=s4@example&section=B")) == []
        assert "work-" not in read(staff, address).text_content()


def test_a_course_without_sections_offers_none(cast, staff):
    assert not read(staff, cast.url("grades", cast.graded())).xpath("//select[@name='section']")


def test_no_section_is_a_choice_while_a_student_has_none(cast, essay, staff):
    choice = "//select[@name='section']/option[.='No section']/@value"
    assert not read(staff, cast.url("grades", essay)).xpath(choice)
    update_person(cast.students[3], by=cast.by, section="")
    release_grades(essay, by=cast.by)
    query = "?" + urlencode({"section": read(staff, cast.url("grades", essay)).xpath(choice)[0]})
    for name in ("grades", "student_grades", "rater_reports"):
        assert names_on(read(staff, cast.url(name, essay) + query)) == ["Ana"]
    [export] = read(staff, cast.url("gradebook") + query).xpath("//a[contains(@href, 'export')]/@href")
    page = read(staff, export)
    assert "Only the students without a section." in page.text_content()
    [file] = page.xpath("//a[contains(@href, '.csv')]/@href")
    assert pl.read_csv(staff.get(file).getvalue())["name"].to_list() == ["Ana"]


def test_people_of_one_name_are_told_apart_by_their_ids(cast, essay, staff):
    update_person(cast.students[0], by=cast.by, name="Emile", section="B")
    lists = [cast.url(name, essay) for name in ("grades", "student_grades", "rater_reports", "release")]
    for address in (*lists, cast.url("gradebook")):
        notes = read(staff, address + "?section=A").xpath("(//table)[last()]/tbody/tr/th/small[.!='A']/text()")
        assert notes == ["s4"]


def test_students_without_work_and_those_who_joined_follow_the_section(cast, essay, staff):
    for section in "AB":
        person = join_course(cast.course, get_user_model().objects.create_user(section), f"New in {section}")
        update_person(person, by=cast.by, section=section)
    for address in (cast.url("authors", essay), cast.url("invite")):
        for query, listed in (("", "AB"), ("?section=B", "B"), ("?q=nobody", "")):
            assert re.findall(r"New in (\w)", staff.get(address + query).text) == list(listed)


def test_a_team_across_sections_is_in_each(cast, essay, staff):
    set_authors(essay.submissions.get(external_id="work-0"), [each.pk for each in cast.students[:2]], by=cast.by)
    for section in "AB":
        assert names_on(read(staff, f"{cast.url('grades', essay)}?section={section}")).count("Álvaro Reis, Zoe") == 1


def test_a_search_that_matches_very_many_says_so(cast, essay, staff, monkeypatch):
    monkeypatch.setattr(listing, "MAX_MATCHES", 2)
    page = read(staff, cast.url("grades", essay) + "?q=example.org")
    assert (names_on(page), "only the first 2" in page.text_content()) == (IN_ORDER[:2], True)


@pytest.mark.parametrize(
    ("name", "query"), [("grades", "?section=A&sort=-mean"), ("grades", "?q=e"), ("student_grades", "?section=B")]
)
def test_next_and_previous_go_through_the_list_that_one_came_from(cast, essay, staff, name, query):
    page = read(staff, cast.url(name, essay) + query)
    address = next(each for each in page.xpath("//tbody//a/@href") if "list=" in each)
    seen, last = [], None
    while address:
        last = read(staff, address)
        seen.append(last.findtext(".//h1"))
        address = link(last, "next")
    assert seen == names_on(page)
    assert read(staff, link(last, "prev")).findtext(".//h1") == seen[-2]
    assert names_on(read(staff, last.xpath("//nav[contains(@class, 'neighbours')]/a/@href")[0])) == seen


def test_from_no_list_the_neighbours_are_by_name(cast, essay, staff):
    page = read(staff, cast.url("submission", essay, essay.submissions.get(external_id="work-2")))
    assert [read(staff, link(page, rel)).findtext(".//h1") for rel in ("prev", "next")] == ["Ana", "Carl"]


def test_work_that_has_left_the_list_still_leads_to_the_next(cast, staff, essay):
    essay.grades.update(held=True)
    address = read(staff, cast.url("grades", essay) + "?status=held&section=A").xpath("//tbody//a/@href")[1]
    [override] = read(staff, address).xpath("//a[contains(@href, 'override')]/@href")
    page = read(staff, staff.post(override, {"value": "9", "reason": "Read it"})["Location"])
    assert essay.grades.with_status("held").count() == 7
    assert [read(staff, link(page, rel)).findtext(".//h1") for rel in ("prev", "next")] == ["bea", "Émile"]


def test_no_action_on_the_whole_class_passes_for_one_on_the_section(cast, essay, staff):
    enrol_students(cast.course, pl.DataFrame({"id": ["x", "y"], "section": ["A", "B"]}), by=cast.by)
    address = cast.url("student_grades", essay) + "?show=missing"
    assert "Give them all zero" in read(staff, address).text_content()
    page = read(staff, address + "&section=A")
    assert "Give them all zero" not in page.text_content()
    assert "A release covers every section." in page.text_content()
    after = staff.post(page.xpath("//tbody//form/@action")[0], {"if_missing": "missing"})["Location"]
    assert parse_qs(urlsplit(after).query) == {"show": ["missing"], "section": ["A"]}


def test_spot_checks_stay_in_the_section(cast, essay, staff):
    page = read(staff, cast.url("spot_checks", essay) + "?section=A")
    assert sorted(page.xpath("//ol//a/text()")) == sorted(IN_A)
    after = staff.post(page.xpath("//ol//a/@href")[0], {f"score_{essay.criteria.get().pk}": "7"})["Location"]
    assert after.endswith("?section=A")


def test_the_release_narrows_its_lists_but_counts_and_releases_every_section(cast, essay, staff):
    address = cast.url("release", essay) + "?section=A"
    page = read(staff, address)
    assert sorted(names_on(page)) == sorted(IN_A)
    assert page.xpath("//dl[@class='figures']//dd/text()")[0] == "8"
    assert "Release to every section" in page.text_content()
    staff.post(address, {"revision": page.xpath("//input[@name='revision']/@value")[0]})
    assert essay.student_grades.shown().count() == 8


def test_grades_that_would_fall_are_named_and_narrowed(cast, essay):
    release_grades(essay, by=cast.by)
    essay.student_grades.update(status="falling")
    assert [row["name"] for row in falls_in(essay)] == IN_ORDER
    assert [row["name"] for row in falls_in(essay, section="A")] == IN_A


@pytest.mark.parametrize("without_student", [False, True])
def test_every_fall_is_on_one_page_of_the_release(cast, essay, staff, monkeypatch, without_student):
    monkeypatch.setattr("peer_review.views.grades.pages.FALLS_PER_PAGE", 3)
    release_grades(essay, by=cast.by)
    essay.student_grades.update(status="falling")
    if without_student:
        essay.student_grades.filter(rater=cast.students[0]).update(status="released")
        essay.grades.filter(submission__authors=cast.students[0]).update(value=-1)
    pages = [staff.get(cast.url("release", essay), {"page": number}).context["falls"] for number in (1, 2, 3)]
    assert [row["name"] for page in pages for row in page] == IN_ORDER


def test_work_of_someone_erased_unnamed_or_unknown_has_a_name_too(cast, essay, staff):
    erase_person(cast.students[0], by=cast.by)
    update_person(cast.students[1], by=cast.by, name="")
    set_authors(essay.submissions.get(external_id="work-2"), [], by=cast.by)
    shown = names_on(read(staff, cast.url("grades", essay)))
    assert shown == ["Ana", "Carl", "Dora", "Émile", "Erased person", "Fay", "s1", "work-2"]
    assert names_on(read(staff, cast.url("grades", essay) + "?q=zoe")) == []


def test_a_pair_kept_apart_is_in_the_section_of_either(cast, essay, staff):
    keep_apart(cast.students[0], cast.students[1], by=cast.by)
    for query, listed in (("section=A", True), ("section=B", True), ("q=reis", True), ("q=fay", False)):
        assert ("Zoe" in read(staff, f"{cast.url('kept_apart')}?{query}").text_content()) == listed
