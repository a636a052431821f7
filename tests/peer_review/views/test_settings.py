"""Choosing a kind of assignment, and its one page of settings."""

import re

import pytest

from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.assignments.kinds import KINDS
from peer_review.domain.assignments.saving import save_settings, settings_of
from peer_review.domain.grading.runs import close_assignment, reopen_assignment
from peer_review.models import Assignment, AuditEntry, Criterion
from peer_review.models.reviewing import Plan
from peer_review.views.assignments.folds import FOLDS
from peer_review.views.assignments.forms import NOT_SETTINGS
from peer_review.views.assignments.settings import FORMS
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.reviewing_cast import as_shown, do_reviews, in_days, new_plan, post_changed, reviewing

NEW = ("create_assignment", "create_peer_review", "create_self_paced", "create_talks")
IN_EACH_TABLE = {"title": "Renamed", "min_ratings": 1, "appeal_days": 3, "percent_per_day": 2.5, "strength": 20}


@pytest.fixture
def teacher(cast):
    return signed_in(cast.instructor)


def stored(assignment):
    return settings_of(Assignment.objects.get(pk=assignment.pk))


def open_folds(response):
    return re.findall(r'<details id="([\w-]+)"[^>]* open>', response.text)


def test_one_button_leads_to_the_kinds_that_each_may_start(cast, teacher):
    def offered(client):
        assert cast.url("new_assignment") in client.get(cast.url("course")).text
        shown = client.get(cast.url("new_assignment")).text
        return [kind.key for kind in KINDS if f'"{cast.url(kind.new.removeprefix("peer_review:"))}"' in shown]

    assert offered(teacher) == [kind.key for kind in KINDS]
    assert offered(signed_in(cast.assistant)) == ["upload"]


def test_every_field_has_a_place_on_the_page():
    in_sight = {"title", "instructions", "submit_by", "review_by", "closes_at", "reviews_each", *NOT_SETTINGS}
    fields = {name for form in FORMS.values() for name in form.base_fields}
    assert fields - in_sight == {name for fold in FOLDS for name in fold.fields}


@pytest.mark.parametrize("address", NEW)
def test_each_kind_is_made_as_shown_and_an_untouched_save_changes_nothing(cast, teacher, address):
    blank = teacher.get(cast.url(address))
    assert " open>" not in blank.text
    teacher.post(cast.url(address), as_shown(blank) | {"title": "New", "appeal_days": 3})
    made, form = Assignment.objects.get(), blank.context["form"]
    shown = {name: form.initial[name] for name in form.fields if name not in NOT_SETTINGS and name in form.initial}
    assert stored(made).items() >= (shown | {"title": "New", "appeal_days": 3}).items()
    before = stored(made), AuditEntry.objects.count()
    assert post_changed(teacher, cast.url("assignment_settings", made)).status_code == 302
    assert (stored(made), AuditEntry.objects.count()) == before


def test_one_save_stores_everything_or_nothing(cast, teacher):
    assignment = new_plan(cast).assignment
    url, before = cast.url("assignment_settings", assignment), stored(assignment)
    changes = IN_EACH_TABLE | {"reviews_each": 5, "c0__title": "Argument"}
    # Only the domain refuses this, after the rubric and the plan have been written.
    refused = post_changed(teacher, url, **changes | {"min_ratings": 6})
    assert "Reviews per student is set to 5" in refused.text
    assert (stored(assignment), assignment.criteria.filter(title="Argument").exists()) == (before, False)
    assert open_folds(refused) == ["grading", "late", "teams", "appeals"]
    teacher.post(url, as_shown(refused) | {"min_ratings": 1})
    assert stored(assignment) == before | IN_EACH_TABLE | {"reviews_each": 5}
    assert assignment.criteria.get().title == "Argument"


def test_a_link_opens_its_fold(cast, teacher):
    assert open_folds(teacher.get(cast.url("assignment_settings", cast.empty()), {"open": "late"})) == ["late"]


def test_a_second_tab_saves_only_what_was_touched_in_it(cast, teacher):
    assignment = new_plan(cast, instructions="Two\nlines").assignment
    url = cast.url("assignment_settings", assignment)
    stale = as_shown(teacher.get(url)) | {"instructions": "Two\r\nlines"}
    others = {"instructions": "New", "self_assessment": "on", "accepts_late_work": "", "c0__title": "Argument"}
    post_changed(teacher, url, closes_at=f"{in_days(40):%Y-%m-%dT%H:%M}", **IN_EACH_TABLE, **others)
    before = stored(assignment)
    refused = teacher.post(url, stale | {"max_gain": 99})
    assert teacher.post(url, as_shown(refused) | {"max_gain": 5}).status_code == 302
    assert (stored(assignment), assignment.criteria.get().title) == (before | {"max_gain": 5}, "Argument")


def test_two_changes_to_one_setting_need_a_second_save_unless_they_agree(cast, teacher):
    assignment = new_plan(cast).assignment
    url = cast.url("assignment_settings", assignment)
    stale = as_shown(teacher.get(url))
    post_changed(teacher, url, title="Renamed", appeal_days=3)
    refused = teacher.post(url, stale | {"title": "Renamed", "appeal_days": 5})
    assert (list(refused.context["form"].errors), open_folds(refused)) == (["appeal_days"], ["appeals"])
    assert stored(assignment)["appeal_days"] == 3
    teacher.post(url, as_shown(refused))
    assert stored(assignment)["appeal_days"] == 5


def test_two_changes_to_the_rubric_need_a_second_save(cast, teacher):
    assignment = new_plan(cast).assignment
    url = cast.url("assignment_settings", assignment)
    stale = as_shown(teacher.get(url))
    post_changed(teacher, url, c0__description="Theirs")
    refused = teacher.post(url, stale | {"c0-high": 20})
    assert "changed elsewhere" in refused.text
    assert assignment.criteria.values_list("description", "high").get() == ("Theirs", 10)
    teacher.post(url, as_shown(refused))
    assert assignment.criteria.values_list("description", "high").get() == ("", 20)


def test_a_rubric_that_the_page_cannot_show_whole_is_left_alone(cast, teacher):
    line = Criterion(key="a", title="A", low=0, high=10, weight=1 / 3, levels=[{"points": 4, "label": "Fair"}])
    assignment = cast.empty("Lab", [line])
    assert post_changed(teacher, cast.url("assignment_settings", assignment), title="Renamed").status_code == 302
    assert assignment.criteria.values_list("low", "high", "weight").get() == (0, 10, 1 / 3)


def test_a_page_from_before_a_close_or_a_reopening_does_not_misstate_the_close(cast, teacher):
    assignment = cast.rated()
    url = cast.url("assignment_settings", assignment)
    while_open = as_shown(teacher.get(url))
    close_assignment(assignment, by=cast.by)
    run_jobs()
    assert "closed while you were editing" in teacher.post(url, while_open | {"closes_at": "2099-01-01T10:00"}).text
    while_closed = as_shown(teacher.get(url))
    reopen_assignment(assignment, by=cast.by)
    update_assignment(assignment, by=cast.by, closes_at=in_days(3))
    assert teacher.post(url, while_closed | {"title": "Renamed"}).status_code == 302
    assert stored(assignment)["closes_at"] == assignment.closes_at


def test_switching_the_automatic_release_off_comes_before_a_rule_that_would_release(cast):
    plan = reviewing(cast)
    assignment = plan.assignment
    do_reviews(plan, cast.students)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    Assignment.objects.update(auto_release=True)
    save_settings(assignment, {"percent_per_day": 10, "auto_release": False}, by=cast.by)
    assert Plan.objects.get().assignment.released_at is None
