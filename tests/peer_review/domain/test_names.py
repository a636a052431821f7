import polars as pl
import pytest
from django.apps import apps

from peer_review.db.names import sort_key
from peer_review.domain.people.members import enrol_students, merge_people, update_person
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.ratings.intake import add_ratings
from peer_review.migrations._carrying_over import store_names, tables_of
from peer_review.models import Rater, Submission


def stored():
    people = Rater.objects.order_by("pk").values_list("sort_name", "search_text")
    return list(people), list(Submission.objects.order_by("pk").values_list("byline", "sort_name", "search_text"))


def name_of(essay, id_):
    return essay.submissions.get(external_id=id_).name


@pytest.fixture(autouse=True)
def the_migration_agrees(cast):
    """Whatever a test did, names that are worked out afresh equal those that were kept up."""
    yield
    kept = stored()
    Rater.objects.update(sort_name="", search_text="")
    Submission.objects.update(byline="", sort_name="", search_text="")
    store_names(tables_of(apps))
    assert stored() == kept


def test_case_accents_and_numbers_do_not_upset_the_order():
    names = ["adam", "Álvaro", "Ana", "Łukasz", "Luna", "Øyvind", "Team 2", "team 10", "Zoe"]
    assert sorted(set(names), key=sort_key) == names


def test_work_follows_a_rename_by_hand_and_by_roster(cast):
    essay = cast.rated()
    update_person(cast.students[0], by=cast.by, name="Zoe")
    enrol_students(cast.course, pl.DataFrame({"id": ["s1"], "name": ["Álvaro"]}), by=cast.by)
    assert [name_of(essay, f"work-{n}") for n in range(3)] == ["Zoe", "Álvaro", "Student 002"]


def test_work_follows_its_authors_and_their_team(cast):
    essay = cast.rated()
    work = essay.submissions.get(external_id="work-3")
    set_authors(work, [cast.students[3].pk, cast.students[1].pk], by=cast.by)
    assert name_of(essay, "work-3") == "Student 001, Student 003"
    enrol_students(cast.course, pl.DataFrame({"id": ["s1", "s3"], "team": "Owls"}), by=cast.by)
    assert (name_of(essay, "work-3"), name_of(essay, "work-1")) == ("Owls", "Student 001")
    set_authors(work, [], by=cast.by)
    assert name_of(essay, "work-3") == "work-3"


def test_work_follows_a_merge_and_a_later_import(cast):
    row = {"submission": "essay", "rater": "s0", "score": 5}
    essay = cast.rated(
        table=pl.DataFrame([row | {"author": "stranger"}, row | {"submission": "other", "author": None}])
    )
    assert name_of(essay, "essay") == "stranger"
    merge_people(cast.students[1], cast.course.raters.get(external_id="stranger"))
    add_ratings(essay, pl.DataFrame([row | {"submission": "other", "author": "s2"}]), by=cast.by)
    assert (name_of(essay, "essay"), name_of(essay, "other")) == ("Student 001", "Student 002")


def test_an_erased_person_is_in_no_stored_name(cast):
    essay = cast.rated()
    set_authors(essay.submissions.get(external_id="work-3"), [each.pk for each in cast.students[2:4]], by=cast.by)
    erase_person(cast.students[2], by=cast.by)
    assert name_of(essay, "work-3") == "Student 003"
    assert not [text for text in ("student 002", "s2@", sort_key("Student 002")) if text in str(stored()).lower()]
