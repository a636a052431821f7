"""Nothing reaches a gradebook unannounced or twice, and the picker offers what the course's page does."""

import pytest
import requests
from django.apps import apps
from django.test import Client

from peer_review.domain.assignments.editing import single_score
from peer_review.domain.assignments.kinds import KINDS
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.lti.links import connection_code
from peer_review.migrations._carrying_over import ask_about_earlier_pulls, tables_of
from peer_review.models import Assignment
from peer_review.models.lti import LtiPassback
from tests.peer_review import pulling, stand_ins
from tests.peer_review.cast import ratings_table, run_jobs, signed_in
from tests.peer_review.lti.gradebook import counts, expected, on, override, release, shown
from tests.peer_review.lti.launching import Form, connect, landed, later, launch, wordless_cast
from tests.peer_review.lti.stand_in import DEEP, INSTRUCTOR
from tests.peer_review.reviewing_cast import post_changed

ASKED = "Should these grades go"


@pytest.fixture
def cast(db):
    return wordless_cast(5)


def decide(lms, cast, assignment, *, send):
    signed_in(cast.instructor).post(cast.url("lti_gradebook_action", assignment), {"pause": "no" if send else "yes"})
    later(lms)


def picked(lms, **choice):
    """The link that the platform accepts."""
    forward = Form(launch(lms, lms.deep_linking("teacher")).text)
    answer = Form(Client().post(forward.action, forward.fields | choice).text)
    requests.post(answer.action, {"JWT": answer.fields["JWT"]}, timeout=5).raise_for_status()
    return lms.chosen[DEEP + "content_items"][0]


def test_connecting_a_course_asks_before_its_earlier_grades_are_sent(lms, cast):
    sent, kept = cast.released(method="mean"), cast.released("Kept", method="mean")
    lms.members = [{"user_id": f"u{n}", "roles": ["Learner"], "lis_person_sourcedid": f"s{n}"} for n in range(5)]
    opened = launch(lms, lms.claims("t", [INSTRUCTOR]))
    opened.client.post(landed(opened) + "lms/move/", {"code": connection_code(cast.course)})
    later(lms)
    assert (lms.columns, lms.posts) == ({}, [])
    assert shown(cast, "course").count("Decide whether these grades go") == 2
    assert ASKED in shown(cast, "assignment", sent)
    decide(lms, cast, sent, send=True), decide(lms, cast, kept, send=False)
    assert list(lms.grades.values()) == [expected(cast, sent)]
    assert "Decide whether" not in shown(cast, "course")


def test_pulled_reviews_get_no_second_column_unless_the_instructor_asks(lms, cast):
    teacher = connect(lms, cast)
    lms.members += [
        {"user_id": f"p{n}", "roles": ["Learner"], "lis_person_sourcedid": f"S{n}"} for n in range(101, 106)
    ]
    with stand_ins.Canvas() as site:
        pulling.pull(teacher, cast.url("import_start_pull"), site)
    teacher.post(cast.url("lti_sync"))
    assignment = Assignment.objects.get()
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert ASKED in shown(cast, "release", assignment)
    release(cast, assignment)
    link = picked(lms, pick=assignment.pk)
    assert ("lineItem" in link, lms.columns) == (False, {})
    # Canvas gives every assignment a column, asked or not.
    launch(lms, lms.claims("teacher", [INSTRUCTOR], link="new", column=1, **link["custom"]))
    later(lms)
    assert not lms.posts
    decide(lms, cast, assignment, send=True)
    assert (len(lms.posts), len(lms.columns)) == (5, 1)


def test_an_upgrade_asks_about_what_was_pulled_before(cast):
    made = [cast.empty(external_id=id_) for id_ in ("lms.example/workshop/7", "lms.example/assignments/34", "essay")]
    ask_about_earlier_pulls(tables_of(apps))
    assert [LtiPassback.of(each).question for each in made] == ["pulled", "pulled", ""]


def test_pointing_a_link_elsewhere_tells_of_the_old_grades_and_adds_no_column(lms, cast, assignment):
    lms.columns[1]["resourceId"] = f"peer-review-{assignment.pk}"
    second, link = cast.graded("Second", ratings_table(4, seed=1), method="mean"), assignment.lti_links.get()
    release(cast, assignment)
    assert "was sent 5 grades from" in shown(cast, "lti_link", link)
    teacher = signed_in(cast.instructor)
    teacher.post(cast.url("lti_link", link), {"pick": second.pk})
    override(cast, assignment, 0, 1)
    later(lms)
    assert (len(lms.columns), len(lms.posts)) == (1, 5)
    assert ASKED in shown(cast, "assignment", assignment)
    assert "still show 5 grades" in shown(cast, "assignment", second)
    release(cast, second)
    later(lms)
    assert counts(second) == {"sent": 4, "withdrawn": 1}
    assert "1 grade to remove in the LMS" in shown(cast, "course")
    teacher.post(cast.url("lti_gradebook_action", second), {"removed": ""})
    decide(lms, cast, assignment, send=True)
    assert (counts(second), lms.grades[102]) == ({"sent": 4}, expected(cast, assignment))


def test_a_second_column_is_pointed_out(lms, cast, assignment):
    launch(lms, lms.claims("teacher", [INSTRUCTOR], link="again", column=2, assignment=assignment.pk))
    assert "go to 2 columns" in shown(cast, "release", assignment)


def test_the_picker_offers_each_kind_that_the_course_does_and_its_link_leads_to_the_set_up(lms, cast):
    teacher, chooser = connect(lms, cast), shown(cast, "new_assignment")
    for kind in KINDS:
        assert str(kind.label) in chooser
        link = picked(lms, create="", title=kind.key, low=0, high=20, kind=kind.key)
        claims = lms.claims("teacher", [INSTRUCTOR], link=kind.key, **link["custom"])
        made = Assignment.objects.get(title=kind.key)
        assert landed(launch(lms, claims, teacher)) == cast.url(kind.fill.removeprefix("peer_review:"), made)


def test_a_blank_assignment_becomes_a_peer_review(cast):
    blank, teacher = cast.empty("Made in the LMS", single_score(0, 20)), signed_in(cast.instructor)
    address = cast.url("make_peer_review", blank)
    answer = post_changed(teacher, address)
    assert answer.status_code == 302, answer.context["form"].errors
    made = Assignment.objects.get()
    assert (made, made.title, made.high, made.plan.accepts_text) == (blank, "Made in the LMS", 20, True)
    assert teacher.get(address).url == blank.get_absolute_url()


@on("moodle")
def test_moodles_activity_form_gets_a_maximum_that_it_takes(lms, cast):
    connect(lms, cast)
    for ours, theirs in [(200, 100), (7.5, 100), (20, 20)]:
        assignment = cast.empty(str(ours), single_score(0, ours))
        assert picked(lms, pick=assignment.pk)["lineItem"]["scoreMaximum"] == theirs
